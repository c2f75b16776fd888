package mcp

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"interlock/api"
	"interlock/internal/server/toolset"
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

func (c *connection) run(ctx context.Context, tool string, raw json.RawMessage) *api.Result {
	var args map[string]json.RawMessage
	var named struct {
		Session     string
		Observation int
		Actions     []surface.Action
	}
	malformed := len(raw) > 0 && json.Unmarshal(raw, &args) != nil
	_ = json.Unmarshal(raw, &named) // the tool reports what is wrong
	needsSession := slices.Contains([]string{api.ToolObserve, api.ToolPrepare, api.ToolStage, api.ToolClose}, tool)
	opened := &api.Result{}
	if needsSession && named.Session == "" && !malformed {
		navigates := len(named.Actions) > 0 && named.Actions[0].Kind == "navigate"
		var id string
		id, opened = c.ownSession(ctx, tool, navigates)
		switch {
		case id == "" || opened.Error != nil:
			return opened
		case opened.Session != "" && tool == api.ToolStage && named.Observation > 0 && !navigates:
			return toolset.Unseen(opened)
		}
		if args == nil {
			args = map[string]json.RawMessage{}
		}
		args["session"], _ = json.Marshal(id)
		raw, _ = json.Marshal(args) // both came from JSON
	}
	result := c.call(ctx, tool, raw)
	result.Notices = append(opened.Notices, result.Notices...)
	if opened.Session != "" && result.View == "" && result.Observation <= opened.Observation { // its refs can be acted on, so they must be seen
		result.Observation, result.URL, result.View, result.Cursor = opened.Observation, opened.URL, opened.View, opened.Cursor
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if tool == api.ToolOpen && result.Session != "" {
		c.own = result.Session
	} else if tool == api.ToolClose && result.Session == c.own {
		c.own = ""
	}
	return result
}

// ownSession returns the connection's session and the result of opening it, which is empty if none was opened.
func (c *connection) ownSession(ctx context.Context, tool string, blank bool) (id string, opened *api.Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.own != "" || tool == api.ToolClose {
		return c.own, &api.Result{}
	}
	opened = c.call.With(ctx, api.ToolOpen, api.OpenArgs{Blank: blank})
	c.own = opened.Session
	return c.own, opened
}
