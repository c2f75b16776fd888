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

	"interlock/api"
	"interlock/internal/agent/driver"
	"interlock/internal/fault"
)

// A player is a scripted agent. It knows only what the tools have told it.
type player struct {
	*trial
	seats   map[string]*driver.Driver // by label, one for each session
	seat    *driver.Driver
	current Step
	answer  string
}

type move func(*player, context.Context, Step) (*api.Result, error)

// moves are the kinds of step that are not actions.
var moves = map[string]move{
	"open": (*player).open, "look": (*player).look, "prepare": (*player).prepare,
	"commit": (*player).commit, "close": (*player).close, "answer": (*player).say,
}

func playScript(ctx context.Context, t *trial) (string, error) {
	if len(t.Script) == 0 {
		return "", errors.New("the case has no script, so it needs --agent")
	}
	p := &player{trial: t, seats: map[string]*driver.Driver{}}
	p.seat = p.newSeat(usualKey)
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

func (p *player) step(ctx context.Context, s Step) (*api.Result, error) {
	if p.current = s; s.Session != "" && s.Kind != "open" {
		if p.seat = p.seats[s.Session]; p.seat == nil {
			return nil, fmt.Errorf("no session has opened as %q", s.Session)
		}
	}
	if s.Kind != "commit" {
		p.happen(ctx, p.seat.Session, s.Meanwhile)
	}
	if do := moves[s.Kind]; do != nil {
		return do(p, ctx, s)
	}
	return p.act(ctx, s)
}

func (p *player) newSeat(key string) *driver.Driver {
	return driver.New(func(ctx context.Context, tool string, args json.RawMessage) *api.Result {
		return p.call(ctx, cmp.Or(p.current.As, key), tool, args, p.current.Meanwhile)
	})
}

// answered keeps a tool's error in its result, where the script's expectations are checked.
func answered(r *api.Result, _ error) (*api.Result, error) { return r, nil }

func (p *player) open(ctx context.Context, s Step) (*api.Result, error) {
	fresh := p.newSeat(cmp.Or(s.As, usualKey))
	r, _ := fresh.Open(ctx, api.OpenArgs{Target: s.Target, Account: s.Account, Resource: s.Resource, Blank: s.Blank})
	if r.Session != "" {
		p.seat, p.seats[s.Session] = fresh, fresh
	}
	return r, nil
}

func (p *player) look(ctx context.Context, s Step) (*api.Result, error) {
	return answered(p.seat.Observe(ctx, api.ObserveArgs{Find: s.Typed(), Screenshot: s.Screenshot}))
}

func (p *player) prepare(ctx context.Context, s Step) (*api.Result, error) {
	return answered(p.seat.Prepare(ctx, s.Operation, api.Row{ID: s.ID, Params: s.Params}))
}

// commit also waits for the outcome.
func (p *player) commit(ctx context.Context, _ Step) (*api.Result, error) {
	if r, err := p.seat.Commit(ctx); err != nil {
		return answered(r, err)
	}
	p.current.Meanwhile = Meanwhile{}
	return answered(p.seat.Readback(ctx))
}

func (p *player) close(ctx context.Context, _ Step) (*api.Result, error) {
	return answered(p.seat.Close(ctx))
}

func (p *player) say(_ context.Context, s Step) (*api.Result, error) {
	if p.answer = s.Typed(); s.Matching != "" {
		if p.answer = regexp.MustCompile(s.Matching).FindString(strings.Join(p.seat.View.Lines, "\n")); p.answer == "" {
			return nil, fmt.Errorf("the view has nothing matching %s", s.Matching)
		}
	}
	return &api.Result{}, nil
}

func (p *player) act(ctx context.Context, s Step) (*api.Result, error) {
	a, view := s.Action, p.seat.View
	if s.Role != "" {
		pattern := regexp.MustCompile(s.Matching)
		found := slices.DeleteFunc(driver.ControlsIn(view.Lines...), func(c driver.Control) bool {
			return c.Role != s.Role || s.Name != "" && c.Name != s.Name || !pattern.MatchString(c.Name)
		})
		if len(found) != 1 {
			return nil, fmt.Errorf("it needs one %s, and the view has %d", strings.TrimSpace(s.Role+" "+s.Name+" "+s.Matching), len(found))
		}
		a.Ref = found[0].Ref
	}
	if a.Kind == "play" || a.Kind == "discard" {
		a.Effect = p.seat.Effect
	}
	return answered(p.seat.Stage(ctx, a))
}
