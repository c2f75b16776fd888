package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"interlock/internal/fault"
	"interlock/internal/session"
	"interlock/internal/surface"
)

// WithOwnSession lets a client on stdio leave out session: it then means the
// one that was opened last, and one is opened if there is none.
func WithOwnSession(call Caller) Caller {
	c := &connection{call: call}
	return c.run
}

type connection struct {
	call Caller
	mu   sync.Mutex
	own  string
}

func (c *connection) run(ctx context.Context, tool string, raw json.RawMessage) *session.Result {
	var args map[string]json.RawMessage
	var named struct {
		Session string
		Actions []surface.Action
	}
	malformed := len(raw) > 0 && json.Unmarshal(raw, &args) != nil
	_ = json.Unmarshal(raw, &named) // the tool reports what is wrong
	needsSession := tool != session.ToolOpen && tool != session.ToolCommit && tool != session.ToolReadback
	if needsSession && named.Session == "" && !malformed {
		navigates := len(named.Actions) > 0 && named.Actions[0].Kind == "navigate"
		id, instead := c.ownSession(ctx, tool, navigates)
		if instead != nil {
			return instead
		}
		if args == nil {
			args = map[string]json.RawMessage{}
		}
		args["session"], _ = json.Marshal(id)
		raw, _ = json.Marshal(args) // both came from JSON
	}
	result := c.call(ctx, tool, raw)
	c.mu.Lock()
	defer c.mu.Unlock()
	if tool == session.ToolOpen && result.Session != "" {
		c.own = result.Session
	} else if tool == session.ToolClose && result.Session == c.own {
		c.own = ""
	}
	return result
}

// ownSession returns the connection's session, or else the result to give in place of the call.
func (c *connection) ownSession(ctx context.Context, tool string, blank bool) (string, *session.Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.own == "" && tool == session.ToolClose {
		return "", &session.Result{}
	}
	if c.own == "" {
		args, _ := json.Marshal(session.OpenArgs{Blank: blank}) // plain data
		opened := c.call(ctx, session.ToolOpen, args)
		if c.own = opened.Session; opened.Error != nil {
			return "", opened
		}
	}
	return c.own, nil
}

// Remote calls the tools of the Interlock at server, with an agent's key.
func Remote(server, key string) Caller {
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	post := func(ctx context.Context, tool string, args json.RawMessage, into *session.Result) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(server, "/")+"/v1/tools/"+tool, bytes.NewReader(args))
		if err != nil {
			return err
		}
		request.Header.Set("Authorization", "Bearer "+key)
		request.Header.Set("Content-Type", "application/json")
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		if json.NewDecoder(io.LimitReader(response.Body, 64<<20)).Decode(into) != nil || response.StatusCode != http.StatusOK && into.Error == nil {
			return fmt.Errorf("it answered %s, and not as Interlock does", response.Status)
		}
		return nil
	}
	return func(ctx context.Context, tool string, args json.RawMessage) *session.Result {
		var result session.Result
		if err := post(ctx, tool, args, &result); err != nil {
			result.Error = fault.New(fault.Unavailable, "cannot reach Interlock at %s: %v", server, err).
				Next("Check --server, and that `interlock serve` is running there.")
		}
		return &result
	}
}

// Closing remembers the sessions that call opens. CloseAll ends them, so that a
// client which hangs up leaves no browser running on the server.
func Closing(call Caller) (_ Caller, closeAll func()) {
	var opened sync.Map
	remembering := func(ctx context.Context, tool string, args json.RawMessage) *session.Result {
		result := call(ctx, tool, args)
		if tool == session.ToolOpen && result.Session != "" {
			opened.Store(result.Session, true)
		}
		return result
	}
	return remembering, sync.OnceFunc(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		for id := range opened.Range {
			args, _ := json.Marshal(session.InSession{Session: id.(string)}) // plain data
			call(ctx, session.ToolClose, args)
		}
	})
}
