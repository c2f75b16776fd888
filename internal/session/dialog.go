package session

import (
	"fmt"
	"regexp"

	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/surface"
)

var asksForCredential = regexp.MustCompile(`(?i)pass(word|code|phrase|wort)|\bpin\b|secret|token|credential|api.?key|(verification|security|one.time|2fa) code`)

// onDialog answers what needs no one, and leaves the rest open. It never accepts a question.
func (s *session) onDialog(d surface.Dialog) surface.Answer {
	answer, code, outcome := surface.LeaveOpen, "dialog_open", "is open; answer it with the dialog action"
	switch {
	case d.Kind == "alert":
		answer, code, outcome = surface.Accept, "dialog_dismissed", "was dismissed"
	case s.allowAccepting(d) != nil:
		answer, code, outcome = surface.Cancel, "dialog_cancelled", "was cancelled: "+s.allowAccepting(d).Error()
	}
	s.tell(fault.Notice{Code: code, Message: fmt.Sprintf("the %s dialog %q %s", d.Kind, d.Text, outcome)})
	return answer
}

func (s *session) allowAccepting(d surface.Dialog) error {
	switch {
	case d.Kind == "prompt" && asksForCredential.MatchString(d.Text):
		return fault.New(fault.Prohibited, "it asks for a credential").Next("Tell the user.")
	case d.Kind != "beforeunload" && policy.IsDestructiveText(d.Text):
		return fault.New(fault.NeedsPerson, "it confirms something destructive").Next("Tell the user.")
	}
	return nil
}
