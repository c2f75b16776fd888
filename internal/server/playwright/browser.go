package playwright

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"sync"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/server/toolset"
)

// Connect returns a caller of Set's tools. Like Playwright MCP, it has one browser, which opens on first use.
// Target may be empty if there is only one.
func Connect(call toolset.Caller, target string) toolset.Caller {
	b := &browser{call: call, target: target}
	return b.run
}

// A browser remembers what Playwright's tools leave unsaid.
type browser struct {
	call   toolset.Caller
	target string

	mu          sync.Mutex
	session     string
	observation int    // of the last view that was returned
	effect      string // the last write
	clicked     string // the ref of the last action, if that was a click
	unasked     bool   // it opened for an action, and the calls behind that one may have been chosen as blindly
}

func (b *browser) run(ctx context.Context, name string, args json.RawMessage) *api.Result {
	i := slices.IndexFunc(tools(), func(t tool) bool { return t.Name == name })
	if isOwn := slices.ContainsFunc(toolset.Own().Tools, func(t toolset.Tool) bool { return t.Name == name }); i < 0 && isOwn {
		return invalid("there is no tool %q", name)
	} else if i < 0 { // an operation's
		return b.call(ctx, name, args)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return tools()[i].run(b, ctx, args)
}

func (b *browser) note(r *api.Result) *api.Result {
	if r.Effect != nil {
		b.effect = r.Effect.ID
	}
	switch {
	case r.Session != "" && r.Session != b.session: // an earlier session's effect
	case r.Ended != nil || r.Error != nil && r.Error.Code == fault.SessionEnded:
		b.forget()
	default:
		b.observation = max(b.observation, r.Observation)
	}
	return r
}

func (b *browser) forget() { b.session, b.observation, b.clicked, b.unasked = "", 0, "", false }

// open returns the result of opening the browser, which is empty if it was open.
func (b *browser) open(ctx context.Context, blank bool) *api.Result {
	if b.session != "" {
		return &api.Result{}
	}
	r := b.call.With(ctx, api.ToolOpen, api.OpenArgs{Target: b.target, Blank: blank})
	b.session = r.Session
	return b.note(r)
}

func (b *browser) observe(ctx context.Context, args api.ObserveArgs) *api.Result {
	if failed := checkRefs(args.Ref); failed != nil {
		return failed
	}
	opened := b.open(ctx, false)
	if opened.Error != nil {
		return opened
	}
	args.Session, b.unasked = b.session, false
	r := b.call.With(ctx, api.ToolObserve, args)
	r.Notices = append(opened.Notices, r.Notices...)
	return b.note(r)
}

// stage runs actions on the last view that was returned, and asks for approval of the write that they cause.
func (b *browser) stage(ctx context.Context, actions ...api.Action) *api.Result {
	for _, a := range actions {
		if failed := checkRefs(a.Ref, a.To); failed != nil {
			return failed
		}
	}
	navigates := len(actions) == 1 && actions[0].Kind == "navigate"
	opened := b.open(ctx, navigates)
	if opened.Error != nil {
		return opened
	}
	if b.unasked = !navigates && (b.unasked || opened.Session != ""); b.unasked {
		r := toolset.Unseen(opened)
		r.Error = r.Error.Next("Nothing was done. Call browser_snapshot, and choose from that.")
		return r
	}
	args := api.StageArgs{InSession: api.InSession{Session: b.session}, Actions: actions}
	if !navigates {
		args.Observation = &b.observation
	}
	r := b.call.With(ctx, api.ToolStage, args)
	r.Notices = append(opened.Notices, r.Notices...)
	b.call.Submit(ctx, r)
	b.clicked = ""
	return b.note(r)
}

var refShape = regexp.MustCompile(`^([a-z]\d+)*$`)

// checkRefs tells a selector from a ref, since a session would count one as an attempt on something unseen.
func checkRefs(targets ...string) *api.Result {
	for _, target := range targets {
		if !refShape.MatchString(target) {
			return unsupported("a target must be a ref, not a selector", "Take one from a snapshot: for [ref=e5], give e5.")
		}
	}
	return nil
}

func (b *browser) close(ctx context.Context, _ struct{}) *api.Result {
	if b.session == "" {
		return &api.Result{}
	}
	r := b.call.With(ctx, api.ToolClose, api.InSession{Session: b.session})
	if r.Error == nil {
		b.forget()
	}
	return r
}

type outcomeArgs struct {
	Effect   string   `json:"effect,omitempty" jsonschema:"By default, the last write"`
	Wait     *float64 `json:"wait,omitempty" jsonschema:"Seconds to wait, 45 at most; 20 by default"`
	Cursor   string   `json:"cursor,omitempty" jsonschema:"Do not wait, but page through the fields of a write that was cut short; 0 is the first page"`
	Withdraw bool     `json:"withdraw,omitempty" jsonschema:"Give the write up, if it is still unsent"`
}

func (b *browser) outcome(ctx context.Context, args outcomeArgs) *api.Result {
	id := cmp.Or(args.Effect, b.effect)
	if id == "" {
		return &api.Result{Error: fault.New(fault.NotFound, "no write has been held").Next("Submit a form first. To wait for the page, use browser_wait_for.")}
	}
	if args.Withdraw {
		return b.stage(ctx, api.Action{Kind: "discard", Effect: id})
	}
	b.mu.Unlock() // looking and closing need not wait for a person
	r := b.call.With(ctx, api.ToolReadback, api.ReadbackArgs{Effect: id, Wait: args.Wait, Cursor: args.Cursor})
	b.mu.Lock()
	if args.Cursor == "" && r.Effect != nil && r.Effect.Approval == api.ApprovalRequired { // it came late, or was one of several
		b.call.Submit(ctx, r)
	}
	return b.note(r)
}
