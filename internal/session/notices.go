package session

import (
	"fmt"
	"slices"

	"interlock/internal/fault"
)

const maxNotices = 12

func (s *session) tell(n fault.Notice) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sameKind := slices.DeleteFunc(slices.Clone(s.notices), func(earlier fault.Notice) bool { return earlier.Code != n.Code })
	switch {
	case slices.Contains(sameKind, n):
	case len(s.notices) < maxNotices || len(sameKind) == 0: // many of one kind must not crowd out another
		s.notices = append(s.notices, n)
	default:
		s.untold++
	}
}

func (s *session) takeNotices() []fault.Notice {
	for _, n := range s.surface.Notices() {
		s.tell(n)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	notices := s.notices
	if s.untold > 0 {
		notices = append(notices, fault.Notice{Code: "more_notices", Message: fmt.Sprintf("there were %d more notices like these; the session's trail has their requests", s.untold)})
	}
	s.notices, s.untold = nil, 0
	for i := range notices {
		notices[i].Message = s.broker.Redact(notices[i].Message)
	}
	return notices
}
