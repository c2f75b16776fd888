package session

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"interlock/api"
	"interlock/internal/core"
	"interlock/internal/core/effect"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/report/event"
	"interlock/internal/surface"
)

const (
	checkpointEvery = 50
	// A loop is at most loopLength different calls, each made loopRounds times on average.
	loopLength, loopRounds = 6, 4
	// A session has left its operation after strayActions that had nothing to do with it, over strayPages.
	strayActions, strayPages = 40, 5
	recentActions            = 5
	maxDenials               = 20
)

// progress counts what an agent does, and stops one that loops, strays or keeps being denied.
type progress struct {
	*env
	proposals *effect.Proposals
	operation *operation
	camera    *camera
	clock     *clock

	actions int
	denials int
	recent  []event.Recent

	// Since the last checkpoint.
	checkpoints int
	sent        int      // writes, at the last one
	calls       []uint64 // each call's actions and the view that they gave

	// The call under way.
	doing    maphash.Hash
	acted    bool // its actions are more than waits
	lastSeen uint64

	stray straying
}

// straying is how far a session has wandered from one prepared effect.
type straying struct {
	effect  string
	home    map[string]bool // the paths that have to do with it
	actions int
	pages   map[string]bool
}

func newProgress(e *env, c *core.Core, o *operation, camera *camera) *progress {
	return &progress{env: e, proposals: c.Proposals, operation: o, camera: camera, clock: &clock{usedAt: time.Now(), progressAt: time.Now()}}
}

var viewSeed = maphash.MakeSeed()

// hashView leaves out the refs, which are new each time that a page loads.
func hashView(view surface.View) uint64 {
	var h maphash.Hash
	h.SetSeed(viewSeed)
	for _, line := range view.Lines {
		before, after, _ := strings.Cut(line.Text, "[ref="+line.Ref+"]")
		_, _ = h.WriteString(before)
		_, _ = h.WriteString(after)
	}
	return h.Sum64()
}

// track notes an action of the agent's, run or refused.
func (p *progress) track(a surface.Action, logged event.Recent) {
	p.recent = append(p.recent[max(0, len(p.recent)+1-recentActions):], logged)
	_, _ = fmt.Fprintln(&p.doing, a.Kind, logged.Element.Role, logged.Element.Name, a.Typed(), a.URL, a.Key, a.Values, a.Direction, a.Old, p.operation.playing)
	if a.X != nil && a.Y != nil {
		_, _ = fmt.Fprintln(&p.doing, *a.X, *a.Y)
	}
	p.acted = p.acted || a.Kind != "wait"
	e, s := p.operation.active, &p.stray
	if e == nil {
		return
	}
	if s.effect != e.ID {
		*s = straying{effect: e.ID, home: map[string]bool{}, pages: map[string]bool{}}
	}
	path := p.path()
	if p.operation.playing != "" || e.Params.Mention(append([]string{a.Typed()}, a.Values...)) || p.operation.of(e).Concerns(path, e.Params) {
		s.home[path] = true
	}
	if s.home[path] {
		s.actions = 0
		clear(s.pages)
		return
	}
	s.actions, s.pages[path] = s.actions+1, true
}

// endCall follows a call's actions. Seen is the digest of the view that they gave.
func (p *progress) endCall(ctx context.Context, seen uint64, r *api.Result) error {
	advanced := seen != p.lastSeen
	if p.acted {
		call := p.doing.Sum64() ^ seen
		advanced = advanced && !slices.Contains(p.calls, call) || hasHeldWrite(r)
		p.calls = append(p.calls, call)
	}
	p.doing.Reset()
	p.acted, p.lastSeen = false, seen
	p.clock.count(p.actions, advanced)
	if p.actions/checkpointEvery == p.checkpoints {
		return nil
	}
	return p.checkpoint(ctx, r)
}

// checkpoint saves the session's state, reports its progress, and pauses it if it is getting nowhere.
func (p *progress) checkpoint(ctx context.Context, r *api.Result) error {
	effects, err := p.proposals.Rows(ctx, p.scope)
	if err != nil {
		return err
	}
	record := event.Checkpoint{Actions: p.actions, URL: r.URL, Screenshot: p.camera.latest, OpenEffects: map[string]string{}}
	for _, e := range effects {
		if e.Sent != api.SentNo {
			record.Sent++
		}
		if slices.Contains([]string{api.Prepared, api.Staged, api.Committing, api.Unknown, api.Escalated}, e.State) {
			record.OpenEffects[e.ID] = e.State
		}
	}
	different := len(slices.Compact(slices.Sorted(slices.Values(p.calls))))
	loops := record.Sent == p.sent && !hasHeldWrite(r) && different > 0 && different <= loopLength && len(p.calls) >= loopRounds*different
	p.checkpoints, p.sent, p.calls = p.actions/checkpointEvery, record.Sent, nil
	if err := p.recorder.record(ctx, registry.Live, record); err != nil {
		return err
	}
	p.tell("checkpoint", fmt.Sprintf("%d of %d actions used; writes sent: %d; effects open: %d", p.actions, p.target.Limits.Actions, record.Sent, len(record.OpenEffects)))
	switch e, s := p.operation.active, &p.stray; {
	case loops:
		err = p.pause(ctx, "loop", "the same few actions keep giving the same views, and nothing was sent")
	case e != nil && e.ID == s.effect && s.actions >= strayActions && len(s.pages) >= strayPages:
		err = p.pause(ctx, "off_course", fmt.Sprintf("the last %d actions had nothing to do with %s, which is prepared", s.actions, e.Operation))
		s.actions = 0
	}
	if fault.Is(err, fault.NeedsPerson) { // this call's actions did run
		return nil
	}
	return err
}

var denialCodes = []fault.Code{fault.LevelDenied, fault.Prohibited, fault.DestinationDenied, fault.ForbiddenTarget}

// countDenial ends a session whose agent keeps trying what it may not do.
func (p *progress) countDenial(err error) {
	if err == nil || !slices.Contains(denialCodes, fault.From(err).Code) {
		return
	}
	switch p.denials++; p.denials {
	case maxDenials:
		p.life.stop("violation", fmt.Sprintf("the agent was denied %d times, the last with %s", maxDenials, fault.From(err).Code))
	case maxDenials / 2:
		p.tell("denials", fmt.Sprintf("you have been denied %d times; at %d the session ends", p.denials, maxDenials))
	}
}
