package session

import (
	"context"
	"encoding/json"
	"reflect"

	"interlock/api"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

// A Tool is one of the calls that an agent can make.
type Tool struct {
	Name, Description string
	Args              reflect.Type
	// ReadOnly tools change nothing. Sends is set for the one that can change the target.
	ReadOnly, Sends bool
	call            func(*Host, context.Context, identity.Actor, json.RawMessage, *result) error
}

func tool[A any](t Tool, call func(*Host, context.Context, identity.Actor, A, *result) error) Tool {
	t.Args = reflect.TypeFor[A]()
	t.call = func(h *Host, ctx context.Context, actor identity.Actor, raw json.RawMessage, r *result) error {
		var args A
		if err := Decode(raw, &args); err != nil {
			return fault.New(fault.InvalidAction, "the arguments of %s are wrong: %v", t.Name, err).Next("Nothing was done. See the tool's schema.")
		}
		return call(h, ctx, actor, args, r)
	}
	return t
}

// Tools lists the tools in the order that they are used.
var Tools = []Tool{
	tool(Tool{
		Name:        api.ToolOpen,
		Description: "Opens a browser, workspace, terminal or desktop on a target, signs in if a login is declared, and returns the first view and the target's declared operations.",
	}, (*Host).open),
	tool(Tool{
		Name: api.ToolObserve, ReadOnly: true,
		Description: `Returns a numbered view of the page, one control a line: textbox "Email" [ref=e5]. ` +
			"A long page is cut short: use find, ref or cursor for the rest. Actions return a view too, so you rarely need this after one.",
	}, (*Host).observe),
	tool(Tool{
		Name: api.ToolPrepare,
		Description: "Begins an operation. On a target whose policy declares any, it must come before each write. Validates the params and returns the effect. " +
			"Then play the effect, or fill in the form with exactly those values. An id that is live or spent returns its effect.",
	}, (*Host).prepare),
	tool(Tool{
		Name: api.ToolStage,
		Description: "Runs actions in order and returns the new view, or what changed. It stops at a failure or a write. " +
			"A write (Save, Submit, Delete) is held, not sent: it comes back as an effect, which you must commit before your next action. " +
			"A link that changes data and shows no sign of it is not held, so follow none just to see what it does. " +
			"Kinds: navigate{url}, back, click{ref|x,y,button?,count?,modifiers?}, fill{ref,text}, type{text,ref?}, press{key,ref?}, select{ref,values}, check{ref,checked}, hover{ref}, " +
			"scroll{ref?,direction|dx,dy}, drag{ref|x,y,to|to_x,to_y}, tab{tab,close?}, upload{ref,paths}, copy{ref?}, paste{ref?}, " +
			"extract{ref,next?} (a whole table or list, over all its pages, as a CSV download), " +
			"wait{text?,seconds?}, dialog{accept,text?}, play{effect}, discard{effect}, ask_person{text} (pauses until a person answers, signs in or solves a CAPTCHA). " +
			"fill takes dates as 2031-03-28, times as 16:30 and colours as #ff8800. " +
			"Workspace: write{path,text}, edit{path,old,text}, delete{path}, run{argv}. Terminal and desktop: launch{app}, then type, press and the rest; a key that submits, such as Enter, is held, but a program may act on any key. " +
			"Files change only in a copy: propose tests the changes and holds them as a patch; propose{effect} reverses one.",
	}, (*Host).stage),
	tool(Tool{
		Name: api.ToolCommit, Sends: true,
		Description: "Asks for a held write to be sent, once; say why in purpose. If approval is pending, show the user approval_url and wait with readback_target_state. " +
			"With later, it is queued and you can go on, as for many changes or a user who is away; the app will not show it yet. Safe to repeat.",
	}, (*Host).commit),
	tool(Tool{
		Name: api.ToolReadback, ReadOnly: true,
		Description: "Waits for an effect's approval, send and readback, then returns it with a fresh view. Call it again while approval is pending. " +
			"Only the state verified means done. effect_unknown means that it may have been sent: say so, and never send it again.",
	}, (*Host).readback),
	tool(Tool{Name: api.ToolClose, Description: "Ends the session. Committed writes that wait for approval join the queue; other held writes are dropped."}, (*Host).closeSession),
}
