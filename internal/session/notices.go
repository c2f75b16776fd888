package session

import (
	"slices"

	"interlock/internal/fault"
)

const maxNotices = 12

func (s *session) tell(n fault.Notice) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.notices) < maxNotices && !slices.Contains(s.notices, n) {
		s.notices = append(s.notices, n)
	}
}

func (s *session) takeNotices() []fault.Notice {
	for _, n := range s.surface.Notices() {
		s.tell(n)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	notices := s.notices
	s.notices = nil
	for i := range notices {
		notices[i].Message = s.broker.Scrubber().String(notices[i].Message)
	}
	return notices
}
