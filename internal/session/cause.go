package session

import (
	"context"
	"fmt"
	"slices"

	"interlock/internal/change"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
	"interlock/internal/surface"
)

func (s *session) actOf(a surface.Action, plan surface.Plan) policy.Act {
	page, _ := s.surface.Location()
	on, around := plan.Element, plan.Surroundings
	return policy.Act{
		Kind: a.Kind, Text: a.Typed(), Key: a.Key, URL: a.URL, Values: a.Values, Page: page,
		Role: on.Role, Name: on.Name, Icon: around.Icon, Prompt: around.Prompt, InDialog: around.InDialog, Button: around.Button,
		Credential: on.Credential, Challenge: on.Challenge, Autocomplete: on.Autocomplete, Form: s.form, Argv: a.Argv, Submits: on.Submits,
	}
}

// edits are the actions whose result a page may save some time later.
var edits = []string{"fill", "type", "paste", "select", "check", "drag", "upload"}

// causeOf tells the gate what an action is, so that it can tell which requests follow from it.
func (s *session) causeOf(a surface.Action, plan surface.Plan) gate.Cause {
	switch d := plan.Dialog; {
	case d == nil:
		s.mark = s.actOf(a, plan).Mark()
	case signs.IsDestructiveText(d.Text) && d.Kind != "beforeunload":
		s.mark = signs.Destroys
	case d.Kind == "confirm" && *a.Accept: // whatever it asked, and in whatever language
		s.mark = max(s.mark, signs.Changes)
	}
	controls := plan.Controls
	if entersData(a.Kind) || a.Kind == "type" || a.Kind == "paste" { // they were read before it changed them
		controls = slices.Clone(controls)
		for i := range controls {
			controls[i].Showing = nil
		}
	}
	control, clicks := signs.Control{Name: plan.Element.Name}, a.Kind == "click"
	return gate.Cause{
		Controls: controls, Page: s.page(), Mark: s.mark, Agrees: clicks && control.Agrees(), Declines: clicks && control.Declines(),
		Edits: slices.Contains(edits, a.Kind) && !isSearch(plan.Element) || slices.Contains([]string{"checkbox", "radio", "switch"}, plan.Element.Role),
		Waits: a.Kind == "wait", Unseen: s.unseen,
	}
}

func isSearch(field surface.Element) bool {
	return field.Role == "searchbox" || signs.IsSearchField(signs.Field{Label: field.Name})
}

// entriesOf returns what the planned actions put into fields or files.
func (s *session) entriesOf(group []surface.Action, plans []surface.Plan) (entries []gate.Entry) {
	for i, plan := range plans {
		switch a, on := group[i], plan.Element; {
		case a.Kind == "write" || a.Kind == "edit" || a.Kind == "delete":
			entries = append(entries, gate.Entry{Field: a.Path})
		case s.target.Surface == policy.Browser && slices.Contains(edits, a.Kind) && a.Kind != "drag":
			entries = append(entries, gate.Entry{Field: fmt.Sprintf("%s %q", on.Role, fault.Clip(on.Name, 60)), Text: a.Typed(), Search: isSearch(on)})
		}
	}
	return entries
}

// learnTokens tells the broker what the page has in its storage, and what is no secret since the agent saw or typed it.
func (s *session) learnTokens(a surface.Action, plan surface.Plan) {
	s.broker.Page.NoteShown(s.lastView.Text(), a.Typed())
	for _, stored := range plan.Surroundings.Stored {
		s.broker.Page.Learn(stored.Name, stored.Value, signs.FromPage)
	}
}

// reportBounces holds, from now on, the links that led straight back to their page and left it changed.
func (s *session) reportBounces(ctx context.Context, pageChanged bool) error {
	for _, bounce := range s.gate.TakeBounces() {
		if !pageChanged {
			continue
		}
		en, link := s.host.engine, fault.Clip(s.broker.RedactURL(bounce.Link.String()), 300)
		rule, held := s.target.HoldRuleFor(bounce.Link, bounce.Page)
		rule.Match = change.TokenMask.ReplaceAllString(s.broker.RedactURL(rule.Match), "*")
		if err := en.DB.Write(ctx, s.tenant(), func(tx *store.Tx) (err error) {
			if held {
				held, err = en.Authority.AddHoldRule(tx, s.scope.Target, rule)
			}
			if err == nil {
				_, err = en.Log.Append(tx, audit.Entry{Session: s.scope.Session, Kind: "security.unapproved_write", Content: audit.Fields{"url": link, "held_from_now_on": held}})
			}
			return err
		}); err != nil {
			return err
		}
		message := "GET " + link + " passed as a read, but it led back to this page and the page changed, so it may have written with no approval. Tell the user"
		if held {
			message += "; such links are held from now on"
		}
		s.tell(fault.Notice{Code: "unapproved_write", Message: message})
		en.Tell(effect.Alert{Kind: "security", Tenant: s.tenant(), Text: "A link on " + s.scope.Target + " may have written with no approval", URL: en.ConsoleURL + "/sessions/" + s.scope.Session})
	}
	return nil
}
