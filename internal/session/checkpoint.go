package session

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
	"interlock/internal/surface"
)

const (
	checkpointEvery = 50
	// A loop is at most loopLength different calls, each made loopRounds times on average.
	loopLength, loopRounds = 6, 4
	// A session has left its operation after strayActions that had nothing to do with it, over strayPages.
	strayActions, strayPages = 40, 5
)

// A stretch is what a session has done since its last checkpoint.
type stretch struct {
	passed int // checkpoints
	sent   int // writes, at the last one

	doing    maphash.Hash // the actions of the call under way
	acted    bool         // they are more than waits
	calls    []uint64     // each call's actions and the view that they gave
	lastSeen uint64

	course     string // the prepared effect that the rest is about
	homePages  map[string]bool
	strayed    int
	strayPages map[string]bool
}

var viewSeed = maphash.MakeSeed()

// digestOf leaves out the refs, which are new each time that a page loads.
func digestOf(view surface.View) uint64 {
	var h maphash.Hash
	h.SetSeed(viewSeed)
	for _, line := range view.Lines {
		before, after, _ := strings.Cut(line.Text, "[ref="+line.Ref+"]")
		_, _ = h.WriteString(before)
		_, _ = h.WriteString(after)
	}
	return h.Sum64()
}

// track adds an action to the stretch.
func (s *session) track(a surface.Action, on surface.Element) {
	t := &s.stretch
	_, _ = fmt.Fprintln(&t.doing, a.Kind, on.Role, on.Name, a.Typed(), a.URL, a.Key, a.Values, a.Direction, a.Old, s.playing)
	if a.X != nil && a.Y != nil {
		_, _ = fmt.Fprintln(&t.doing, *a.X, *a.Y)
	}
	t.acted = t.acted || a.Kind != "wait"
	if s.course == nil {
		return
	}
	if t.course != s.course.ID {
		t.course, t.homePages, t.strayPages, t.strayed = s.course.ID, map[string]bool{}, map[string]bool{}, 0
	}
	path, op := s.path(), s.target.Operations[s.course.Operation]
	if s.playing != "" || s.course.Params.Mention(append([]string{a.Typed()}, a.Values...)) || op.Concerns(path, s.course.Params) {
		t.homePages[path] = true
	}
	if t.homePages[path] {
		t.strayed = 0
		clear(t.strayPages)
		return
	}
	t.strayed, t.strayPages[path] = t.strayed+1, true
}

// closeCall follows a call's actions and its view.
func (s *session) closeCall(ctx context.Context, viewBefore uint64, r *Result) error {
	t, seen := &s.stretch, digestOf(s.lastView)
	if err := s.reportBounces(ctx, seen != viewBefore); err != nil {
		return err
	}
	if t.acted {
		call := t.doing.Sum64() ^ seen
		if seen != t.lastSeen && !slices.Contains(t.calls, call) || r.hasHeldWrite() {
			s.markProgress()
		}
		t.calls = append(t.calls, call)
	} else if seen != t.lastSeen {
		s.markProgress()
	}
	t.doing.Reset()
	t.acted, t.lastSeen = false, seen
	s.mu.Lock()
	s.pace.actions = s.actions
	s.mu.Unlock()
	if s.actions/checkpointEvery == t.passed {
		return nil
	}
	return s.checkpoint(ctx, r)
}

// checkpoint saves the session's state, reports its progress, and pauses it if it is getting nowhere.
func (s *session) checkpoint(ctx context.Context, r *Result) error {
	effects, err := s.host.engine.DB.Read(ctx, s.tenant()).Effects(store.EffectFilter{Session: s.scope.Session, OldestFirst: true})
	if err != nil {
		return err
	}
	sent, open := 0, map[string]string{}
	for _, e := range effects {
		if e.Sent != effect.SentNo {
			sent++
		}
		if slices.Contains([]effect.State{effect.Prepared, effect.Staged, effect.Committing, effect.Unknown, effect.Escalated}, e.State) {
			open[e.ID] = e.State
		}
	}
	t := &s.stretch
	different := len(slices.Compact(slices.Sorted(slices.Values(t.calls))))
	loops := sent == t.sent && !r.hasHeldWrite() && different > 0 && different <= loopLength && len(t.calls) >= loopRounds*different
	t.passed, t.sent, t.calls = s.actions/checkpointEvery, sent, nil
	if err := s.record(ctx, "session.checkpoint", audit.Fields{"actions": s.actions, "url": r.URL, "screenshot": s.trail.latest, "sent": sent, "open_effects": open}); err != nil {
		return err
	}
	s.tell(fault.Notice{Code: "checkpoint", Message: fmt.Sprintf("%d of %d actions used; writes sent: %d; effects open: %d", s.actions, s.target.Limits.Actions, sent, len(open))})
	switch {
	case loops:
		err = s.pause(ctx, "loop", "the same few actions keep giving the same views, and nothing was sent")
	case s.course != nil && s.course.ID == t.course && t.strayed >= strayActions && len(t.strayPages) >= strayPages:
		err = s.pause(ctx, "off_course", fmt.Sprintf("the last %d actions had nothing to do with %s, which is prepared", t.strayed, s.course.Operation))
		t.strayed = 0
	}
	if fault.Is(err, fault.NeedsPerson) { // this call's actions did run
		return nil
	}
	return err
}
