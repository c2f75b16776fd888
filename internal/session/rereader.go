package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"interlock/internal/change/reread"
	"interlock/internal/change/story"
	"interlock/internal/change/wire"
	"interlock/internal/gate"
	"interlock/internal/gate/broker"
	"interlock/internal/lib/background"
	"interlock/internal/policy"
	"interlock/internal/surface"
)

// rereadHeight is that of the reader's window. Many lists draw only the rows in view, or load more when their end is.
const rereadHeight = 2160

const (
	// beginTimeout bounds the reading before a send, and turnTimeout the wait for another write to the same pages.
	beginTimeout, turnTimeout = 25 * time.Second, 15 * time.Second
	// rereaderIdle is how long its browser, and so its cache of scripts, is kept for the next write.
	rereaderIdle = 2 * time.Minute
)

// A rereader is a second sealed browser, in which a session's writes are checked. It has the session's sign-in and
// nothing else of it, takes no input, and so can send no write. Any goroutine may use it.
type rereader struct {
	session *env
	host    *Host
	// turn holds a token while a write is being reread. It guards the rest.
	turn chan struct{}
	web  surface.Web
	gate *gate.Gate
	// broker has a copy of the session's secrets.
	broker *broker.Broker
	idle   *time.Timer
	// failures are those of the last reading.
	failures []string
}

func newRereader(h *Host, e *env) *rereader {
	return &rereader{session: e, host: h, turn: make(chan struct{}, 1)}
}

// take waits for the reader and for these pages, and returns the function that frees them, or nil.
func (r *rereader) take(ctx context.Context, pages []string) (free func()) {
	ctx, cancel := context.WithTimeout(ctx, turnTimeout)
	defer cancel()
	select {
	case r.turn <- struct{}{}:
	case <-ctx.Done():
		return nil
	}
	leave, err := r.host.pageLocks.takeAll(ctx, r.session.tenant(), pages)
	if err != nil {
		<-r.turn
		return nil
	}
	if r.idle != nil {
		r.idle.Stop()
	}
	return func() {
		leave()
		r.idle = time.AfterFunc(rereaderIdle, r.close)
		<-r.turn
	}
}

// warm starts the browser while a person decides, so that the send need not wait for it.
func (r *rereader) warm() {
	select {
	case r.turn <- struct{}{}:
	default:
		return
	}
	go func() {
		defer func() { <-r.turn }()
		if r.web == nil && background.Recover(func() error { return r.start(r.session.life.ctx) }) == nil { // or the reread tries again, and says why
			r.idle = time.AfterFunc(rereaderIdle, r.close)
		}
	}()
}

// close ends the browser, once the write that it is checking is done.
func (r *rereader) close() {
	r.turn <- struct{}{}
	defer func() { <-r.turn }()
	if r.idle != nil {
		r.idle.Stop()
	}
	r.stop()
}

func (r *rereader) stop() {
	if r.web != nil {
		r.gate.Close()
		r.web.Close()
		r.broker.Forget()
		r.web = nil
	}
}

func (r *rereader) start(ctx context.Context) (err error) {
	if r.web != nil && r.web.Err() == nil {
		return nil
	}
	r.stop()
	s := r.session
	if err := s.life.ctx.Err(); err != nil {
		return err
	}
	target, ready := s.target.For(s.scope.Who(), policy.Navigate), r.host.spares.take(s.target.Surface)
	r.broker = broker.New(target)
	if r.gate, err = gate.New(gate.Config{
		Target: target, Broker: r.broker, Network: r.host.network, Resource: s.scope.Resource, Like: ready.closedGate, Rereads: true, Violation: s.violated,
		Current: func(ctx context.Context) (*policy.Target, error) {
			return r.host.core.Authority.Additions().Extend(ctx, target)
		},
		Avoid: func(u wire.URL) bool { return !s.gate.MayReload(u) },
		Record: func(ctx context.Context, e gate.Event) error {
			e.Reread, e.Security = true, false
			return s.recorder.recordRequest(ctx, e)
		},
	}); err != nil {
		return err
	}
	settings := browserSettings(target)
	settings.Height = rereadHeight
	started, err := ready.open(ctx, r.host.surfaces[target.Surface], surface.Config{
		Exit: r.gate, Mask: target.Mask, Browser: settings, Dialog: func(d surface.Dialog) surface.Answer {
			if d.Kind == "beforeunload" {
				return surface.Accept
			}
			return surface.Cancel
		},
	})
	if err != nil {
		r.gate.Close()
		return err
	}
	r.web = started.(surface.Web)
	return nil
}

// signIn gives the reader the session's sign-in as it is now. An item of storage that has one of the values may be a draft, and is left out.
// With live, so are the cookies that scripts made, by which an editor would take the reader for the same window.
func (r *rereader) signIn(ctx context.Context, values []story.Value, live bool) error {
	s := r.session
	cookies, err := s.surface.(surface.Web).Cookies(ctx)
	if err != nil {
		return err
	}
	if live {
		cookies = slices.DeleteFunc(cookies, func(c surface.Cookie) bool { return !s.broker.WasSet(fmt.Sprint(c["name"])) })
	}
	r.broker.CopyFrom(s.broker)
	return r.web.Restore(ctx, cookies, s.storage.of(s.target, func(item string) bool {
		const telling = 5
		return slices.ContainsFunc(values, func(v story.Value) bool { return len(v.After) >= telling && strings.Contains(item, v.After) })
	}))
}

// loader returns the way to read pages, with the JSON that they load from one address.
func (r *rereader) loader(ctx context.Context, document string) reread.Loader {
	return func(address string) (reread.Page, bool) {
		r.gate.ForgetDocuments()
		r.gate.TakeRequests()
		page, err := r.web.Load(ctx, address)
		page.Document = r.gate.Document(document)
		r.gate.Refusals()
		page.Requests = r.gate.TakeRequests()
		page.FailsAsBefore, r.failures = slices.Equal(page.Unanswered(), r.failures), page.Unanswered()
		return page, err == nil
	}
}
