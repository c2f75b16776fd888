package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

// dialogState is guarded by its session's mutex.
type dialogState struct {
	operation confirmation
	consented []surface.Dialog // what a person has accepted, each for one use
	cancelled *surface.Dialog
	seen      []audit.Fields // not yet recorded
}

// onDialog answers what needs no one, and leaves the rest open. It accepts a
// question only if the operation expects that very text, or a person has.
func (s *session) onDialog(d surface.Dialog) surface.Answer {
	s.mu.Lock()
	answer, code, outcome := surface.LeaveOpen, "dialog_open", "is open; answer it with the dialog action"
	consent := slices.Index(s.dialogs.consented, d)
	switch {
	case d.Kind == "alert":
		answer, code, outcome = surface.Accept, "dialog_dismissed", "was dismissed"
	case d.Kind == "beforeunload" && s.dialogs.operation.playing:
		answer, code, outcome = surface.Accept, "dialog_accepted", "stood in the way of the operation's steps, and was accepted"
	case d.Kind == "prompt" && signs.AsksForCredential(d.Text):
		answer, code, outcome = surface.Cancel, "dialog_cancelled", "asks for a credential, and was cancelled; stop and tell the user"
	case d.Kind == "confirm" && (s.dialogs.operation.playing || s.dialogs.operation.expected != ""):
		answer, code, outcome = surface.Cancel, "dialog_cancelled", "is not the one that the operation expects, and was cancelled"
		if c := &s.dialogs.operation; c.asked == nil || c.drift() == nil {
			c.asked = new(strings.TrimSpace(d.Text))
			if c.drift() == nil {
				answer, code, outcome = surface.Accept, "dialog_accepted", "is the one that the operation expects, and was accepted"
			}
		}
	case consent >= 0:
		s.dialogs.consented = slices.Delete(s.dialogs.consented, consent, consent+1)
		if d.Kind == "confirm" {
			answer, code, outcome = surface.Accept, "dialog_accepted", "was accepted, as a person allowed"
		}
	case d.Kind != "beforeunload" && signs.IsDestructiveText(d.Text):
		s.dialogs.cancelled = &d
		answer, code, outcome = surface.Cancel, "dialog_cancelled", "is destructive, and was cancelled; the dialog action with accept would ask a person"
	}
	s.dialogs.seen = append(s.dialogs.seen[max(0, len(s.dialogs.seen)-maxNotices):], audit.Fields{"dialog": d, "outcome": code})
	s.mu.Unlock()
	if answer == surface.Accept && d.Kind == "confirm" {
		s.gate.Escalate()
	}
	s.tell(fault.Notice{Code: code, Message: fmt.Sprintf("the %s dialog %q %s", d.Kind, d.Text, outcome)})
	return answer
}

// askConsent turns the agent's wish to accept a cancelled dialog into an
// effect for a person. It returns nil if the action is not that.
func (s *session) askConsent(ctx context.Context, a surface.Action, r *Result) error {
	s.mu.Lock()
	d := s.dialogs.cancelled
	s.dialogs.cancelled = nil
	s.mu.Unlock()
	if d == nil || a.Kind != "dialog" || !*a.Accept {
		return nil
	}
	if s.target.Level < policy.Write {
		return fault.New(fault.LevelDenied, "accepting a destructive dialog needs level 2").Next("Only the user can raise it, in the policy.")
	}
	if err := s.propose(ctx, nil, consent{session: s, dialog: *d, page: s.broker.RedactURL(d.Page)}); err != nil {
		return err
	}
	if err := s.collect(ctx, r); err != nil {
		return err
	}
	return fault.New(fault.NeedsPerson, "only a person can accept %q", d.Text).
		Next("Commit this effect. Once it is approved, repeat the action that opened the dialog; its write is then held as usual.")
}

// A consent is the proposal to accept one dialog, the next time that it opens.
type consent struct {
	change.Fixed
	session *session
	dialog  surface.Dialog
	page    string
}

func (c consent) Change() change.Change {
	digest := change.Hash(c.page, c.dialog.Kind, c.dialog.Text)
	return change.Change{Title: "Accept a dialog on " + c.page, Origin: c.page, Digest: digest, Content: digest, Local: true, Fields: []change.Field{
		{ID: "b1", In: change.InBody, Name: c.dialog.Kind, Label: "The page asks", Value: c.dialog.Text, ReadOnly: true},
	}}
}

func (c consent) Connect(context.Context) (change.Sender, error) { return c, nil }

func (c consent) Send(context.Context) (change.Response, error) {
	c.session.mu.Lock()
	defer c.session.mu.Unlock()
	c.session.dialogs.consented = append(c.session.dialogs.consented, c.dialog)
	return change.Response{}, nil
}

func (consent) Drop()    {}
func (consent) Abandon() {}
