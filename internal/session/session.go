package session

import (
	"context"
	"strings"
	"sync"
	"time"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/gate/broker"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/evidence"
	"interlock/internal/surface"
)

type session struct {
	host    *Host
	scope   effect.Scope
	target  *policy.Target
	broker  *broker.Broker
	gate    *gate.Gate
	surface surface.Surface
	placed  bool // it has one of its node's places

	life    context.Context
	cancel  context.CancelCauseFunc
	stopped chan struct{}
	turn    chan struct{} // holds a token while a call runs

	// These belong to whoever has the turn.
	observation   int
	lastView      surface.View
	actions       int
	operation     string
	course        *effect.Effect // the prepared effect that actions are held to
	sight         policy.Sight
	mark          signs.Mark                 // of the last action's control
	held          map[string]change.Proposal // by effect
	unseen        bool                       // no one will look at the page that answers the write being played
	playing       string                     // the effect whose steps are running
	trail         trail
	patience      surface.Patience // for the action under way
	pointable     bool             // the latest observation had a screenshot
	blockedAssets []string         // origins that the agent has been told of since its last action
	unwritten     []audit.Entry
	form          []change.Control // around the element of the action under way
	attempt       attempt
	recalled      []audit.Fields // the last few actions
	stretch       stretch
	warnings      signLog
	denials       int
	person        *identity.Actor // who has taken over
	typing        personTyping
	watchers      map[string]time.Time // when each person's watching was last recorded
	asked         bool                 // the agent waits for a person's answer

	mu        sync.Mutex
	lastCall  time.Time
	pace      pace
	notices   []fault.Notice
	untold    int // notices past maxNotices
	downloads []evidence.Item
	dialogs   dialogState
}

func (s *session) tenant() string { return s.scope.Actor.Tenant }

func (s *session) page() string {
	shown, _ := s.surface.Location()
	page, _, _ := strings.Cut(shown, "#")
	return page
}

func (s *session) path() string {
	shown, _ := s.surface.Location()
	return pathOf(shown)
}

func pathOf(address string) string {
	u, _ := wire.ParseURL(address) // a blank page has none
	return u.Path
}
