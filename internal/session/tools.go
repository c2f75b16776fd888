package session

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"interlock/internal/audit"
	"interlock/internal/effect"
	"interlock/internal/fault"
	"interlock/internal/identity"
	"interlock/internal/surface"
	"interlock/internal/telemetry"
)

// MaxCall is the largest call, in bytes, by any way in.
const MaxCall = 8 << 20

// The tools' names.
const (
	ToolOpen     = "open_session"
	ToolObserve  = "observe_interface"
	ToolPrepare  = "prepare_interface_action"
	ToolStage    = "stage_interface_action"
	ToolCommit   = "commit_interface_action"
	ToolReadback = "readback_target_state"
	ToolClose    = "close_session"
)

// OpenArgs are the arguments of open_session.
type OpenArgs struct {
	Target   string `json:"target,omitempty" jsonschema:"A target's name; may be left out if there is one"`
	Task     string `json:"task,omitempty" jsonschema:"What you are asked to do; the approver reads it"`
	Resource string `json:"resource,omitempty" jsonschema:"A path to start at and stay under"`
	User     string `json:"user,omitempty" jsonschema:"The person that you act for, if your key acts for several"`
	Account  string `json:"account,omitempty" jsonschema:"The account that you expect to work as; any other is refused"`
	Blank    bool   `json:"blank,omitempty" jsonschema:"Do not load the start page"`
}

// InSession is the argument that all other tools take.
type InSession struct {
	Session string `json:"session,omitempty" jsonschema:"From open_session; may be left out on stdio"`
}

// ObserveArgs are the arguments of observe_interface.
type ObserveArgs struct {
	InSession
	Find       string `json:"find,omitempty" jsonschema:"Show only the lines with this text, from anywhere on the page"`
	Ref        string `json:"ref,omitempty" jsonschema:"Show only this element, in full"`
	Cursor     string `json:"cursor,omitempty" jsonschema:"Carry on from an earlier view"`
	Path       string `json:"path,omitempty" jsonschema:"In a workspace: a file to read, or a folder to list or find in"`
	Screenshot bool   `json:"screenshot,omitempty"`
	Numbered   bool   `json:"numbered,omitempty" jsonschema:"Take a screenshot with the refs drawn on it"`
}

// PrepareArgs are the arguments of prepare_interface_action.
type PrepareArgs struct {
	InSession
	Operation   string         `json:"operation"`
	OperationID string         `json:"operation_id" jsonschema:"Your stable name for this one change; it is sent at most once"`
	Params      map[string]any `json:"params"`
	Ahead       bool           `json:"ahead,omitempty" jsonschema:"Ask a person to approve the params now, for any later session; prepare again once they have"`
}

// StageArgs are the arguments of stage_interface_action.
type StageArgs struct {
	InSession
	Observation *int             `json:"observation,omitempty" jsonschema:"The number of the latest view; not needed for a lone navigate or launch"`
	Actions     []surface.Action `json:"actions"`
}

// CommitArgs are the arguments of commit_interface_action.
type CommitArgs struct {
	InSession
	Effect string `json:"effect"`
}

// ReadbackArgs are the arguments of readback_target_state.
type ReadbackArgs struct {
	CommitArgs
	Wait *float64 `json:"wait,omitempty" jsonschema:"Seconds to wait, 45 at most; 20 by default"`
}

// CloseArgs are the arguments of close_session.
type CloseArgs struct {
	InSession
	Tokens uint32 `json:"tokens,omitempty" jsonschema:"The model tokens that this session cost, if you know"`
}

// A Tool is one of the calls that an agent can make.
type Tool struct {
	Name, Description string
	Args              reflect.Type
	// ReadOnly tools change nothing. Sends is set for the one that can change the target.
	ReadOnly, Sends bool
	call            func(*Host, context.Context, identity.Actor, json.RawMessage, *Result) error
}

func tool[A any](t Tool, call func(*Host, context.Context, identity.Actor, A, *Result) error) Tool {
	t.Args = reflect.TypeFor[A]()
	t.call = func(h *Host, ctx context.Context, actor identity.Actor, raw json.RawMessage, r *Result) error {
		var args A
		if err := Decode(raw, &args); err != nil {
			return fault.New(fault.InvalidAction, "the arguments of %s are wrong: %v", t.Name, err).Next("Nothing was done. See the tool's schema.")
		}
		return call(h, ctx, actor, args, r)
	}
	return t
}

var jsonKinds = map[reflect.Kind]string{
	reflect.Slice: "a list", reflect.String: "a string", reflect.Bool: "true or false", reflect.Struct: "an object", reflect.Map: "an object",
}

// Decode reads a call's arguments strictly, with faults in plain words.
func Decode(raw json.RawMessage, into any) error {
	if len(bytes.TrimSpace(raw)) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := cmp.Or(wrong.Field[strings.LastIndex(wrong.Field, ".")+1:], "the whole")
		return errors.New(field + " must be " + cmp.Or(jsonKinds[wrong.Type.Kind()], "a number") + ", not a JSON " + wrong.Value)
	} else if err != nil {
		return errors.New(fault.Clip(strings.TrimPrefix(err.Error(), "json: "), 200))
	}
	return nil
}

// Tools lists the tools in the order that they are used.
var Tools = []Tool{
	tool(Tool{
		Name:        ToolOpen,
		Description: "Opens a sealed browser, workspace, terminal or desktop on a target, signs in if a login is declared, and returns the first view and the target's declared operations.",
	}, (*Host).open),
	tool(Tool{
		Name: ToolObserve, ReadOnly: true,
		Description: `Returns a numbered view of the page, one control a line: textbox "Email" [ref=e5]. ` +
			"A long page is cut short: use find, ref or cursor for the rest. Actions return a view too, so you rarely need this after one.",
	}, (*Host).observe),
	tool(Tool{
		Name: ToolPrepare,
		Description: "Only for targets that declare operations, where it must come before each write. Validates the params and returns the effect. " +
			"Then play the effect, or fill in the form with exactly those values. An id that is live or spent returns its effect.",
	}, (*Host).prepare),
	tool(Tool{
		Name: ToolStage,
		Description: "Runs actions in order and returns the new view, or what changed. It stops at a failure or a write. " +
			"A write (Save, Submit, Delete) is held, not sent: it comes back as an effect, which you must commit before your next action. " +
			"Kinds: navigate{url}, back, click{ref|x,y,button?,count?,modifiers?}, fill{ref,text}, type{text,ref?}, press{key,ref?}, select{ref,values}, check{ref,checked}, hover{ref}, " +
			"scroll{ref?,direction|dx,dy}, drag{ref|x,y,to|to_x,to_y}, tab{tab,close?}, upload{ref,paths}, copy{ref?}, paste{ref?}, " +
			"wait{text?,seconds?}, dialog{accept,text?}, play{effect}, discard{effect}, ask_person{text} (pauses until a person answers, signs in or solves a CAPTCHA). " +
			"fill takes dates as 2031-03-28, times as 16:30 and colours as #ff8800. " +
			"Workspace: write{path,text}, edit{path,old,text}, delete{path}, run{argv}. Terminal and desktop: launch{app}, then type, press and the rest; a key that submits is held. " +
			"Files change only in a copy: propose tests the changes and holds them as a patch; propose{effect} reverses one.",
	}, (*Host).stage),
	tool(Tool{
		Name: ToolCommit, Sends: true,
		Description: "Asks for a held write to be sent, once. If approval is pending, show the user approval_url and wait with readback_target_state. Safe to repeat.",
	}, (*Host).commit),
	tool(Tool{
		Name: ToolReadback, ReadOnly: true,
		Description: "Waits for an effect's approval, send and readback, then returns it with a fresh view. Call it again while approval is pending. " +
			"Only the state verified means done. effect_unknown means sent but not confirmed: say so, and never send it again.",
	}, (*Host).readback),
	tool(Tool{Name: ToolClose, Description: "Ends the session. Writes that are still held are dropped."}, (*Host).close),
}

// Call runs a tool for an agent. Its failure is in the result.
func (h *Host) Call(ctx context.Context, actor identity.Actor, name string, args json.RawMessage) *Result {
	r := &Result{}
	ctx, end := telemetry.Span(ctx, "tool", "tenant", actor.Tenant)
	err := actor.Require(identity.Agent)
	if i := slices.IndexFunc(Tools, func(t Tool) bool { return t.Name == name }); err == nil && i >= 0 {
		telemetry.Note(ctx, "tool", name)
		err = Tools[i].call(h, ctx, actor, args, r)
	} else if err == nil {
		err = fault.New(fault.NotFound, "there is no tool %q", fault.Clip(name, 60)).Next("The tools are listed in /openapi.json.")
	}
	telemetry.Note(ctx, "session", r.Session)
	end(err)
	if r.Error = fault.From(err); err != nil {
		said := r.Error.Notice()
		r.Notices = slices.DeleteFunc(r.Notices, func(n fault.Notice) bool { return strings.HasSuffix(said.Message, n.Message) })
	}
	return r
}

func (h *Host) observe(ctx context.Context, actor identity.Actor, args ObserveArgs, r *Result) error {
	return h.within(ctx, actor, args.Session, r, func(ctx context.Context, s *session) error {
		late := s.collect(ctx, r)
		return cmp.Or(s.observe(ctx, surface.Query{Find: args.Find, Ref: args.Ref, Cursor: args.Cursor, Path: args.Path, Screenshot: args.Screenshot || args.Numbered, Numbered: args.Numbered}, false, r), late)
	})
}

func (h *Host) prepare(ctx context.Context, actor identity.Actor, args PrepareArgs, r *Result) error {
	return h.within(ctx, actor, args.Session, r, func(ctx context.Context, s *session) error { return s.countDenial(s.prepare(ctx, args, r)) })
}

func (h *Host) stage(ctx context.Context, actor identity.Actor, args StageArgs, r *Result) error {
	return h.within(ctx, actor, args.Session, r, func(ctx context.Context, s *session) error { return s.countDenial(s.stage(ctx, args, r)) })
}

// commit needs no live session, so that it can be repeated after a restart.
func (h *Host) commit(ctx context.Context, actor identity.Actor, args CommitArgs, r *Result) error {
	e, err := h.engine.Commit(ctx, actor, args.Effect)
	if e != nil {
		r.Session, r.Effect = e.SessionID, new(forAgent(h.engine, e))
	}
	return err
}

func (h *Host) readback(ctx context.Context, actor identity.Actor, args ReadbackArgs, r *Result) error {
	const usual, longest = 20.0, 45.0
	seconds := min(*cmp.Or(args.Wait, new(usual)), longest)
	e, err := h.engine.Get(ctx, actor, args.Effect)
	if err == nil {
		e, err = h.engine.Await(ctx, e, time.Duration(seconds*float64(time.Second)), (*effect.Effect).Settled)
	}
	if err != nil {
		return err
	}
	if e.Rows != nil { // a table has no page
		r.Effect = new(forAgent(h.engine, e))
		return nil
	}
	err = h.within(ctx, actor, e.SessionID, r, func(ctx context.Context, s *session) error {
		if e.Sent != effect.SentNo && !e.Awaiting() {
			if err := s.surface.Settle(ctx, surface.Rendering); err != nil {
				return err
			}
		}
		if err := s.collect(ctx, r); err != nil {
			s.tell(fault.From(err).Notice())
		}
		return s.observe(ctx, surface.Query{}, false, r)
	})
	// The answer is the effect that was asked about, whatever became of its page.
	if err != nil {
		r.Notices = append(r.Notices, fault.From(err).Notice())
	}
	if r.Effects == nil && r.Effect != nil && r.Effect.ID != e.ID {
		r.Effects = []effect.View{*r.Effect}
	}
	r.Session, r.Effect = e.SessionID, new(forAgent(h.engine, e))
	return nil
}

func (h *Host) close(ctx context.Context, actor identity.Actor, args CloseArgs, r *Result) error {
	err := h.within(ctx, actor, args.Session, r, func(ctx context.Context, s *session) (err error) {
		if args.Tokens > 0 {
			err = h.engine.Log.Record(ctx, actor.Tenant, audit.Entry{
				Session: args.Session, Kind: "session.cost", Content: audit.Fields{"tokens": args.Tokens}, Counts: map[string]int64{"tokens": int64(args.Tokens)},
			})
		}
		s.stop("done", "the agent closed it")
		return err
	})
	if fault.Is(err, fault.SessionEnded) {
		r.Session = args.Session
		return nil
	}
	return err
}
