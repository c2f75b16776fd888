package session

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"interlock/internal/audit"
	"interlock/internal/authority"
	"interlock/internal/broker"
	"interlock/internal/change"
	"interlock/internal/effect"
	"interlock/internal/evidence"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/identity"
	"interlock/internal/policy"
	"interlock/internal/store"
	"interlock/internal/surface"
)

const (
	// checkInterval is how soon a session that is doing nothing learns that it must stop.
	checkInterval = 400 * time.Millisecond
	// lease is how long after its node's death a session is known to have ended.
	lease      = 12 * time.Second
	maxNotices = 12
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
	destructive   bool                       // the last action used a control such as "Delete"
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
	signs         signLog
	denials       int
	person        *identity.Actor      // who has taken over
	watchers      map[string]time.Time // when each person's watching was last recorded
	asked         bool                 // the agent waits for a person's answer

	mu        sync.Mutex
	lastCall  time.Time
	pace      pace
	notices   []fault.Notice
	downloads []evidence.Item
	dialogs   dialogState
}

func (s *session) tenant() string { return s.scope.Actor.Tenant }

func (s *session) leave() {
	s.mu.Lock()
	s.lastCall = time.Now()
	s.mu.Unlock()
	<-s.turn
}

type stopReason struct {
	effect.Ending
	violation *fault.Error
}

func (r stopReason) Error() string { return r.Detail }

// stop begins the session's end. The first reason stands.
func (s *session) stop(reason, detail string) {
	s.cancel(stopReason{Ending: effect.Ending{Reason: reason, Detail: detail}})
}

// supervise keeps the session's lease and limits, and takes it down when it stops.
func (s *session) supervise() {
	defer close(s.stopped)
	defer s.host.forget(s)
	tick := time.NewTicker(checkInterval)
	defer tick.Stop()
	for s.life.Err() == nil {
		select {
		case <-s.life.Done():
		case <-s.surface.Done():
			s.stop("error", s.surface.Err().Error())
		case <-tick.C:
			s.obey(s.life)
			if err := s.checkLimits(s.life); err != nil && s.life.Err() == nil {
				slog.Warn("a session could not be renewed", "error", err)
			}
		}
	}
	s.gate.Halt()
	s.turn <- struct{}{} // for good, so that no call starts another screenshot
	s.finishPictures()
	defer s.revoke() // once the end is recorded, since a logout takes time
	why, _ := errors.AsType[stopReason](context.Cause(s.life))
	if err := s.host.engine.EndSession(s.life, s.tenant(), s.scope.Session, why.Ending); err != nil {
		slog.Warn("a session's end could not be recorded", "error", err)
	}
}

func (s *session) checkLimits(ctx context.Context) error {
	db, now := s.host.engine.DB, time.Now()
	row, err := db.Read(ctx, s.tenant()).Session(s.scope.Session)
	lifetime, _, _ := s.target.Limits.Durations()
	switch {
	case now.After(s.scope.Expires):
		s.stop("duration", "it reached its limit of "+lifetime.String())
	case err != nil:
		return err
	case row.EndReason != "":
		s.stop(row.EndReason, "it was ended elsewhere")
	case time.UnixMilli(row.LeaseUntil).Sub(now) < lease*3/4:
		err = db.Write(ctx, s.tenant(), func(tx *store.Tx) error {
			_, err := tx.RenewSession(s.scope.Session, now.Add(lease).UnixMilli())
			return err
		})
	}
	if s.life.Err() != nil {
		return err
	}
	return cmp.Or(s.checkPace(ctx, row.Paused()), err)
}

// note keeps a record of something that has already happened, to be written with the next.
// It is also counted under each of the tallies.
func (s *session) note(kind string, content any, tallies ...string) {
	entry := audit.Entry{Session: s.scope.Session, Kind: kind, Content: content, Counts: map[string]int64{}}
	for _, name := range tallies {
		entry.Counts[name] = 1
	}
	s.unwritten = append(s.unwritten, entry)
}

// record stores what is about to happen, provided that the session still lives and may look.
func (s *session) record(ctx context.Context, kind string, contents ...any) error {
	en := s.host.engine
	s.mu.Lock()
	for _, dialog := range s.dialogs.seen {
		if s.person == nil { // one that a person meets may show a recovery code
			s.note("dialog", dialog)
		}
	}
	s.dialogs.seen = nil
	s.mu.Unlock()
	entries := slices.Clone(s.unwritten)
	for _, content := range contents {
		entries = append(entries, audit.Entry{Session: s.scope.Session, Kind: kind, Content: content})
	}
	checkSession := en.CheckSession
	if kind == "action" || kind == "recovery" {
		checkSession = en.CheckActive
	}
	err := en.DB.Write(ctx, s.tenant(), func(tx *store.Tx) error {
		if err := cmp.Or(checkSession(tx, s.scope.Session), s.permit(tx, authority.Need{Read: true})); err != nil {
			return err
		}
		_, err := en.Log.Append(tx, entries...)
		return err
	})
	if err == nil {
		s.unwritten = nil
	}
	return err
}

func (s *session) tell(n fault.Notice) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.notices) < maxNotices && !slices.Contains(s.notices, n) {
		s.notices = append(s.notices, n)
	}
}

func (s *session) takeDownloads() (downloads []evidence.Item) {
	s.mu.Lock()
	defer s.mu.Unlock()
	downloads, s.downloads = s.downloads, nil
	return downloads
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
