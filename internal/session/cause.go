package session

import (
	"cmp"
	"fmt"
	"slices"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
	"interlock/internal/surface"
)

// actOf describes an action to the policy.
func (p *pipeline) actOf(a surface.Action, plan surface.Plan) policy.Act {
	page, _ := p.surface.Location()
	on, around := plan.Element, plan.Surroundings
	return policy.Act{
		Kind: a.Kind, Text: a.Typed(), Key: a.Key, URL: a.URL, Values: a.Values, Page: page,
		Role: on.Role, Name: on.Name, Icon: around.Icon, Prompt: around.Prompt, InDialog: around.InDialog, Button: around.Button,
		Credential: on.Credential, Challenge: on.Challenge, Autocomplete: on.Autocomplete, Form: p.form, Argv: a.Argv, Submits: on.Submits,
	}
}

// edits are the actions whose result a page may save some time later.
var edits = []string{"fill", "type", "paste", "select", "check", "drag", "upload"}

func entersData(kind string) bool { return kind == "fill" || kind == "select" || kind == "check" }

// causeOf describes inputs to the gate, so that it can tell which requests follow from them.
func (p *pipeline) causeOf(by author, inputs []input) gate.Cause {
	a, plan := inputs[0].action, inputs[0].plan
	switch d := plan.Dialog; {
	case d == nil:
		p.mark = p.actOf(a, plan).Mark()
	case signs.IsDestructiveText(d.Text) && d.Kind != "beforeunload":
		p.mark = signs.Destroys
	case d.Kind == "confirm" && *a.Accept: // whatever it asked, and in whatever language
		p.mark = max(p.mark, signs.Changes)
	}
	control, clicks := signs.Control{Name: plan.Element.Name}, a.Kind == "click"
	cause := gate.Cause{
		Controls: p.teller.look(inputs[0], p.mark), Control: cmp.Or(plan.Surroundings.Button, plan.Element.Name), Screen: p.viewer.last.Text(),
		Page: p.page(), Mark: p.mark, Agrees: clicks && control.Agrees(), Declines: clicks && control.Declines(),
		Edits: slices.Contains(edits, a.Kind) && !isSearch(plan.Element) || slices.Contains(boxes, plan.Element.Role),
		Waits: a.Kind == "wait", Unseen: p.operation.unseen,
	}
	cause.SignsIn = by == byPerson && (signs.NamesSigningIn(cause.Control) || slices.ContainsFunc(plan.Controls, func(c change.Control) bool { return c.Account && !c.Foreign }))
	if by.isAgents() { // what a person types is kept nowhere
		cause.Entries = p.entriesOf(inputs)
	}
	// An operation's author has said which request is its write. One that was taught may have guessed the address too narrowly.
	if o := p.operation; by == byOperation && cause.Mark < signs.Destroys && (o.active == nil || o.of(o.active).Reread == nil) {
		cause.Mark = signs.Unmarked
	}
	return cause
}

func isSearch(field surface.Element) bool {
	return field.Role == "searchbox" || signs.IsSearchField(signs.Field{Label: field.Name})
}

// entriesOf returns what the inputs put into fields or files.
func (p *pipeline) entriesOf(inputs []input) (entries []gate.Entry) {
	for _, in := range inputs {
		switch a, on := in.action, in.plan.Element; {
		case a.Kind == "write" || a.Kind == "edit" || a.Kind == "delete":
			entries = append(entries, gate.Entry{Field: a.Path})
		case p.target.Surface == policy.Browser && slices.Contains(edits, a.Kind) && a.Kind != "drag":
			entries = append(entries, gate.Entry{Field: fmt.Sprintf("%s %q", on.Role, fault.Clip(on.Name, 60)), Text: a.Typed(), Search: isSearch(on)})
		}
	}
	return entries
}
