// Package fleet lets any node take any call. It tries the call here and, if the
// session lives on another node, passes it there, where it meets the same checks.
// It decides nothing, and never passes a call on twice.
package fleet

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"interlock/api"
	"interlock/internal/core"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
	"interlock/internal/server/toolset"
	"interlock/internal/session"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// A Fleet is all the nodes on a store, as one of them sees it.
type Fleet struct {
	host      *session.Host
	sessions  *registry.Sessions
	authority *authority.Authority
	link      *link

	// Connect makes the caller of a set of tools that name no session. See CallOwn.
	Connect func(toolset.Caller) toolset.Caller
	clients sync.Map // an agent's id to its *client
}

// Join puts a host in the fleet. Other nodes will look for it at address, which must serve Route.
func Join(host *session.Host, c *core.Core, keys *keyring.Keyring, address string) *Fleet {
	return &Fleet{host: host, sessions: c.Registry, authority: c.Authority, link: newLink(keys, address)}
}

// A request is a call as it travels. Its caller was authenticated by the node that took it.
type request struct {
	Method string
	Actor  identity.Actor
	Reach  identity.Reach
	Tool   string
	Args   []byte
	Inputs []api.Action
	After  string // the tag of a frame
	From   string // the id of a person
	Note   string
	Keep   time.Duration
	Seq    int64
	Login  session.LoginChoice
}

type answer struct {
	Result *api.Result
	Frame  *session.Frame
	Person *identity.Actor
	ID     string
	Error  *fault.Error

	Recorded session.Recorded
	Login    session.LoginReview
}

// ServeHTTP runs another node's request.
func (f *Fleet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var req request
	if reply, ok := f.link.accept(w, r, &req); ok {
		req.Actor.Reach = req.Reach
		a, id := answer{Error: errGone}, r.PathValue("session")
		if f.host.Runs(req.Actor.Tenant, id) {
			a = f.run(r.Context(), id, req)
		}
		reply(a)
	}
}

var errGone = fault.New(fault.SessionEnded, "the Interlock process that ran the session has stopped").
	Next("Call open_session to start another. If that process still runs, give each node its own --advertise.")

// elsewhere returns a live session of another node.
func (f *Fleet) elsewhere(ctx context.Context, tenant, id string) (row store.Session, found bool) {
	if f.host.Runs(tenant, id) {
		return row, false
	}
	row, err := f.sessions.Row(ctx, tenant, id)
	return row, err == nil && row.EndReason == "" && row.Node != ""
}

// pass has a session's node run a request. The error says that no answer came.
func (f *Fleet) pass(ctx context.Context, row store.Session, req request) (a answer, err error) {
	if row.Node == f.link.address { // it was an earlier process
		return answer{Error: errGone}, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go f.awaitEnd(ctx, req.Actor.Tenant, row.ID, cancel)
	req.Reach = req.Actor.Reach
	if err = f.link.ask(ctx, req.Actor.Tenant, row, req, &a); err == nil {
		return a, nil
	}
	if !errors.Is(err, context.Canceled) {
		slog.Warn("a call could not be passed on; check that node and its --advertise", "session", row.ID, "node", row.Node, "error", err)
	}
	return a, fault.New(fault.Unavailable, "the node that runs the session did not answer, so the call may or may not have run").
		Next("Observe again. If that node has died, the session ends within 15 seconds; then open another, and read back any effect that you had committed.")
}

// awaitEnd gives up on a node that is frozen or cut off, once its session has been ended for it. A live one has answered by then.
func (f *Fleet) awaitEnd(ctx context.Context, tenant, id string, giveUp func()) {
	const interval, grace = time.Second, 10
	for ended := 0; ended < grace; {
		if !pulse.Sleep(ctx, interval) {
			return
		}
		if row, err := f.sessions.Row(ctx, tenant, id); err != nil || row.EndReason != "" {
			ended++
		}
	}
	giveUp()
}
