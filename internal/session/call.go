package session

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/lib/telemetry"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

// MaxCall is the largest call, in bytes, by any way in.
const MaxCall = 8 << 20

// Call runs a tool for an agent. Its failure is in the result.
func (h *Host) Call(ctx context.Context, actor identity.Actor, name string, args json.RawMessage) *Result {
	r := &Result{}
	ctx, end := telemetry.Span(ctx, "tool", "tenant", actor.Tenant)
	err := actor.Require(identity.Agent)
	if i := slices.IndexFunc(Tools, func(t Tool) bool { return t.Name == name }); err == nil && i >= 0 {
		telemetry.Note(ctx, "tool", name)
		err = Tools[i].call(h, ctx, actor, args, r)
	} else if err == nil {
		err = fault.New(fault.NotFound, "there is no tool %q", fault.Clip(name, 60)).Next("The tools are listed in /openapi.json.")
	}
	telemetry.Note(ctx, "session", r.Session)
	end(err)
	r.Error = fault.From(err)
	if err != nil {
		said := r.Error.Notice()
		r.Notices = slices.DeleteFunc(r.Notices, func(n fault.Notice) bool { return strings.HasSuffix(said.Message, n.Message) })
	}
	r.Fit()
	return r
}

func (h *Host) observe(ctx context.Context, actor identity.Actor, args ObserveArgs, r *Result) error {
	return h.within(ctx, actor, args.Session, r, func(ctx context.Context, s *session) error {
		late := s.collect(ctx, r)
		from := parseViewCursor(args.Cursor)
		defer r.continueView(from)
		query := surface.Query{Find: args.Find, Ref: args.Ref, Cursor: from.surface, Path: args.Path, Screenshot: args.Screenshot || args.Numbered, Numbered: args.Numbered}
		if err := s.observe(ctx, query, false, r); err != nil {
			return err
		}
		return late
	})
}

func (h *Host) prepare(ctx context.Context, actor identity.Actor, args PrepareArgs, r *Result) error {
	return h.within(ctx, actor, args.Session, r, func(ctx context.Context, s *session) error { return s.countDenial(s.prepare(ctx, args, r)) })
}

func (h *Host) stage(ctx context.Context, actor identity.Actor, args StageArgs, r *Result) error {
	return h.within(ctx, actor, args.Session, r, func(ctx context.Context, s *session) error { return s.countDenial(s.stage(ctx, args, r)) })
}

// commit needs no live session, so that it can be repeated after a restart.
func (h *Host) commit(ctx context.Context, actor identity.Actor, args CommitArgs, r *Result) error {
	e, err := h.engine.Commit(ctx, actor, args.Effect)
	if e != nil {
		r.Session, r.Effect = e.SessionID, new(forAgent(h.engine, e))
	}
	return err
}

func (h *Host) readback(ctx context.Context, actor identity.Actor, args ReadbackArgs, r *Result) error {
	const usual, longest = 20.0, 45.0
	seconds := min(*cmp.Or(args.Wait, new(usual)), longest)
	e, err := h.engine.Get(ctx, actor, args.Effect)
	if err == nil && args.Cursor != "" {
		if e, err = h.engine.GetWhole(ctx, actor, args.Effect); err != nil {
			return err
		}
		return r.pageOfFields(forAgent(h.engine, e), args.Cursor)
	}
	if err == nil {
		e, err = h.engine.Await(ctx, e, time.Duration(seconds*float64(time.Second)), (*effect.Effect).Settled)
	}
	if err != nil {
		return err
	}
	if e.Rows != nil { // a table has no page
		r.Effect = new(forAgent(h.engine, e))
		return nil
	}
	err = h.within(ctx, actor, e.SessionID, r, func(ctx context.Context, s *session) error {
		if e.Sent != effect.SentNo && !e.Awaiting() {
			if err := s.surface.Settle(ctx, surface.Rendering); err != nil {
				return err
			}
		}
		if err := s.collect(ctx, r); err != nil {
			s.tell(fault.From(err).Notice())
		}
		return s.observe(ctx, surface.Query{}, false, r)
	})
	// The answer is the effect that was asked about, whatever became of its page.
	if err != nil {
		r.Notices = append(r.Notices, fault.From(err).Notice())
	}
	if r.Effects == nil && r.Effect != nil && r.Effect.ID != e.ID {
		r.Effects = []effect.View{*r.Effect}
	}
	r.Session, r.Effect = e.SessionID, new(forAgent(h.engine, e))
	return nil
}

func (h *Host) close(ctx context.Context, actor identity.Actor, args CloseArgs, r *Result) error {
	err := h.within(ctx, actor, args.Session, r, func(ctx context.Context, s *session) (err error) {
		if err = s.tellLosses(ctx); err == nil && args.Tokens > 0 {
			err = h.engine.Log.Record(ctx, actor.Tenant, audit.Entry{
				Session: args.Session, Kind: "session.cost", Content: audit.Fields{"tokens": args.Tokens}, Counts: map[string]int64{"tokens": int64(args.Tokens)},
			})
		}
		s.stop("done", "the agent closed it")
		return err
	})
	if fault.Is(err, fault.SessionEnded) {
		r.Session = args.Session
		return nil
	}
	return err
}
