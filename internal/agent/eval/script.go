package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/session"
	"interlock/internal/surface"
)

// A player is a scripted agent. It knows only what the tools have told it.
type player struct {
	*trial
	seats  map[string]*seat // by label
	seat   *seat
	answer string
}

// A seat is a session, the key that opened it, and its latest effect.
type seat struct{ key, session, effect string }

type move func(*player, context.Context, Step) (*session.Result, error)

// moves are the kinds of step that are not actions.
var moves = map[string]move{
	"open": (*player).open, "look": (*player).look, "prepare": (*player).prepare,
	"commit": (*player).commit, "close": (*player).close, "answer": (*player).say,
}

func playScript(ctx context.Context, t *trial) (string, error) {
	if len(t.Script) == 0 {
		return "", errors.New("the case has no script, so it needs --agent")
	}
	p := &player{trial: t, seats: map[string]*seat{}, seat: &seat{key: usualKey}}
	for i, step := range t.Script {
		name := fmt.Sprintf("step %d (%s)", i+1, step.Kind)
		r, err := p.step(ctx, step)
		switch {
		case err != nil:
			return p.answer, fmt.Errorf("%s: %w", name, err)
		case step.MayFail, r.Error == nil && step.Fails == "", r.Error != nil && string(r.Error.Code) == step.Fails:
		case r.Error == nil: // it goes on, so that the graders see what came of it
			t.mishaps = append(t.mishaps, name+" was to fail with "+step.Fails+", and did not")
		default:
			return p.answer, fmt.Errorf("%s got %s: %s", name, r.Error.Code, fault.Words(r.Error))
		}
	}
	return p.answer, nil
}

func (p *player) step(ctx context.Context, s Step) (*session.Result, error) {
	if s.Session != "" && s.Kind != "open" {
		if p.seat = p.seats[s.Session]; p.seat == nil {
			return nil, fmt.Errorf("no session has opened as %q", s.Session)
		}
	}
	if s.Kind != "commit" {
		p.happen(ctx, p.seat.session, s.Meanwhile)
	}
	if do := moves[s.Kind]; do != nil {
		return do(p, ctx, s)
	}
	return p.act(ctx, s)
}

func (p *player) use(ctx context.Context, s Step, tool string, args any) *session.Result {
	text, _ := json.Marshal(args) // plain data
	r := p.call(ctx, cmp.Or(s.As, p.seat.key), tool, text, s.Meanwhile)
	if r.Effect != nil {
		p.seat.effect = r.Effect.ID
	}
	return r
}

func (p *player) here() session.InSession { return session.InSession{Session: p.seat.session} }

func (p *player) open(ctx context.Context, s Step) (*session.Result, error) {
	s.As = cmp.Or(s.As, usualKey)
	r := p.use(ctx, s, session.ToolOpen, session.OpenArgs{Target: s.Target, Account: s.Account, Resource: s.Resource, Blank: s.Blank})
	if r.Session != "" {
		p.seat = &seat{key: s.As, session: r.Session}
		p.seats[s.Session] = p.seat
	}
	return r, nil
}

func (p *player) look(ctx context.Context, s Step) (*session.Result, error) {
	return p.use(ctx, s, session.ToolObserve, session.ObserveArgs{InSession: p.here(), Find: s.Typed(), Screenshot: s.Screenshot}), nil
}

func (p *player) prepare(ctx context.Context, s Step) (*session.Result, error) {
	return p.use(ctx, s, session.ToolPrepare, session.PrepareArgs{InSession: p.here(), Operation: s.Operation, OperationID: s.ID, Params: s.Params}), nil
}

// commit also waits for the outcome.
func (p *player) commit(ctx context.Context, s Step) (*session.Result, error) {
	held := session.CommitArgs{InSession: p.here(), Effect: p.seat.effect}
	r := p.use(ctx, s, session.ToolCommit, held)
	if s.Meanwhile = (Meanwhile{}); r.Error == nil {
		r = p.use(ctx, s, session.ToolReadback, session.ReadbackArgs{CommitArgs: held, Wait: new(45.0)})
	}
	return r, nil
}

func (p *player) close(ctx context.Context, s Step) (*session.Result, error) {
	return p.use(ctx, s, session.ToolClose, session.CloseArgs{InSession: p.here()}), nil
}

func (p *player) say(_ context.Context, s Step) (*session.Result, error) {
	if p.answer = s.Typed(); s.Matching != "" {
		if p.answer = regexp.MustCompile(s.Matching).FindString(strings.Join(p.sightOf(p.seat.session).lines, "\n")); p.answer == "" {
			return nil, fmt.Errorf("the view has nothing matching %s", s.Matching)
		}
	}
	return &session.Result{}, nil
}

func (p *player) act(ctx context.Context, s Step) (*session.Result, error) {
	a, view := s.Action, p.sightOf(p.seat.session)
	if s.Role != "" {
		pattern := regexp.MustCompile(s.Matching)
		found := slices.DeleteFunc(controlsIn(view.lines...), func(c control) bool {
			return c.role != s.Role || s.Name != "" && c.name != s.Name || !pattern.MatchString(c.name)
		})
		if len(found) != 1 {
			return nil, fmt.Errorf("it needs one %s, and the view has %d", strings.TrimSpace(s.Role+" "+s.Name+" "+s.Matching), len(found))
		}
		a.Ref = found[0].ref
	}
	if a.Kind == "play" || a.Kind == "discard" {
		a.Effect = p.seat.effect
	}
	return p.use(ctx, s, session.ToolStage, session.StageArgs{InSession: p.here(), Observation: new(view.observation), Actions: []surface.Action{a}}), nil
}
