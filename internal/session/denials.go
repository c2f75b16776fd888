package session

import (
	"fmt"
	"slices"

	"interlock/internal/fault"
)

const maxDenials = 20

var denialCodes = []fault.Code{fault.LevelDenied, fault.Prohibited, fault.DestinationDenied, fault.ForbiddenTarget}

// countDenial ends a session whose agent keeps trying what it may not do. It returns err.
func (s *session) countDenial(err error) error {
	byPage := s.attempt.byPage
	s.attempt.byPage = false
	if err == nil || byPage || !slices.Contains(denialCodes, fault.From(err).Code) {
		return err
	}
	switch s.denials++; s.denials {
	case maxDenials:
		s.stop("violation", fmt.Sprintf("the agent was denied %d times, the last with %s", maxDenials, fault.From(err).Code))
	case maxDenials / 2:
		s.tell(fault.Notice{Code: "denials", Message: fmt.Sprintf("you have been denied %d times; at %d the session ends", s.denials, maxDenials)})
	}
	return err
}

// causedByPage reports whether the gate refused something that the page did by itself during the attempt.
func (a attempt) causedByPage(navigation bool) bool {
	if navigation {
		return a.action.Kind == "wait"
	}
	return a.action.Kind != "press" && a.action.Kind != "dialog" && (a.action.Kind != "click" || a.plan.Element.Role != "button")
}
