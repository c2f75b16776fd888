package session

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"interlock/api"
	"interlock/internal/core/approval"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/lib/telemetry"
	"interlock/internal/policy"
	"interlock/internal/report/event"
	"interlock/internal/session/fit"
	"interlock/internal/surface"
)

// A result is a tool's result before it is cut to size.
type result struct {
	api.Result
	viewFrom *fit.ViewCursor // set if the same call can be repeated for the rest of the view
	fits     bool            // it is a page of fields, which is cut already
}

// Call runs a tool for an agent. Its failure is in the result.
func (h *Host) Call(ctx context.Context, agent identity.Actor, name string, args json.RawMessage) *api.Result {
	r := &result{}
	ctx, end := telemetry.Span(ctx, "tool", "tenant", agent.Tenant)
	err := agent.Require(identity.UseTools)
	if i := slices.IndexFunc(Tools, func(t Tool) bool { return t.Name == name }); err == nil && i >= 0 {
		telemetry.Note(ctx, "tool", name)
		err = Tools[i].call(h, ctx, agent, args, r)
	} else if err == nil {
		err = h.callOperation(ctx, agent, name, args, r)
	}
	telemetry.Note(ctx, "session", r.Session)
	end(err)
	if r.Error = fault.From(err); err != nil {
		said := r.Error.Notice()
		r.Notices = slices.DeleteFunc(r.Notices, func(n fault.Notice) bool { return strings.HasSuffix(said.Message, n.Message) })
	}
	if !r.fits {
		fit.Result(&r.Result, r.viewFrom)
	}
	return &r.Result
}

func (h *Host) observe(ctx context.Context, agent identity.Actor, args api.ObserveArgs, r *result) error {
	return h.within(ctx, agent, args.Session, &r.Result, func(ctx context.Context, s *session) error {
		late := s.writes.collect(ctx, &r.Result)
		from := fit.ParseViewCursor(args.Cursor)
		query := surface.Query{Find: args.Find, Regex: args.Regex, Ref: args.Ref, Cursor: from.Surface, Path: args.Path, Screenshot: args.Screenshot || args.Numbered, Numbered: args.Numbered, Problems: args.Problems}
		var err error
		switch {
		case args.Regex && args.Find != "" && s.target.Surface != policy.Workspace:
			err = fault.New(fault.UnsupportedAction, "only a workspace is searched by regular expression").Next("Leave regex out, and find plain text.")
		case args.Problems && s.target.Surface != policy.Browser:
			err = fault.New(fault.UnsupportedAction, "only a browser has problems to list").Next("Observe without it.")
		case args.Download != "":
			r.Observation, err = s.viewer.number, s.files.observe(ctx, args.Download, query, &r.Result)
		default:
			err = s.viewer.observe(ctx, query, false, &r.Result)
		}
		r.View, r.viewFrom = from.Rest(r.View), &from
		return cmp.Or(err, late)
	})
}

func (h *Host) prepare(ctx context.Context, agent identity.Actor, args api.PrepareArgs, r *result) error {
	return h.within(ctx, agent, args.Session, &r.Result, func(ctx context.Context, s *session) error {
		table, err := s.writes.prepare(ctx, args, &r.Result)
		if table != nil {
			s.progress.clock.setTable(table.ID)
		}
		if s.progress.countDenial(err); err == nil {
			r.Observation = s.viewer.number
		}
		return err
	})
}

func (h *Host) stage(ctx context.Context, agent identity.Actor, args api.StageArgs, r *result) error {
	dropFillers(args.Actions)
	return h.within(ctx, agent, args.Session, &r.Result, func(ctx context.Context, s *session) error { return s.actions.stage(ctx, args, &r.Result) })
}

// commit needs no live session, so that it can be repeated after a restart.
func (h *Host) commit(ctx context.Context, agent identity.Actor, args api.CommitArgs, r *result) error {
	commit := h.core.Proposals.Commit
	if args.Later {
		commit = h.core.Proposals.CommitLater
	}
	e, err := commit(ctx, agent, args.Effect, args.Purpose)
	if e != nil {
		r.Session, r.Effect = e.SessionID, new(forAgent(h.core.Effects.View(e)))
		if s := h.live.find(agent.Tenant, e.SessionID); s != nil && s.target.Surface == policy.Browser && awaitsReread(r.Effect) {
			s.rereader.warm()
		}
		if err == nil && e.Approval == api.ApprovalPending && e.NoReplay != "" && !e.LikelyReads() {
			r.Notices = append(r.Notices, fault.Notice{Code: api.NoticeNoQueue, Message: "this write is lost if the session ends before a person decides, since " + e.NoReplay})
		}
	} else if fault.Is(err, fault.NotFound) {
		return h.commitTable(ctx, agent, args.Effect, r)
	}
	return err
}

// awaitsReread reports whether a write waits for a person, and will be checked by rereading once it is sent.
func awaitsReread(e *api.Effect) bool {
	return e.State == api.Staged && e.Approval == api.ApprovalPending && e.Operation == "" && e.Likely != api.LikelyRead && len(e.Changes) > 0
}

// commitTable only says how a table stands, since preparing it has asked a person already.
func (h *Host) commitTable(ctx context.Context, agent identity.Actor, id string, r *result) error {
	table, err := h.core.Tables.Get(ctx, agent, id)
	if err != nil {
		return err
	}
	if r.Effect = new(h.core.Tables.View(table)); !table.Standing() {
		return approval.NotSent(id, table.State, table.Reason, table.Explanation)
	}
	return nil
}

// awaitTable puts a table in r, once a person has decided on it or the time is up.
func (h *Host) awaitTable(ctx context.Context, agent identity.Actor, id string, timeout time.Duration, r *result) error {
	table, err := h.core.Tables.Get(ctx, agent, id)
	if err == nil {
		table, err = h.core.Tables.Await(ctx, agent.Tenant, table, timeout)
	}
	if err == nil {
		r.Effect = new(h.core.Tables.View(table))
	}
	return err
}

func (h *Host) readback(ctx context.Context, agent identity.Actor, args api.ReadbackArgs, r *result) error {
	const usual, longest = 20.0, 45.0
	timeout := time.Duration(min(*cmp.Or(args.Wait, new(usual)), longest) * float64(time.Second))
	effects := h.core.Effects
	if args.Effect == "" {
		return h.listQueue(ctx, agent, r)
	}
	e, err := effects.Get(ctx, agent, args.Effect)
	switch {
	case fault.Is(err, fault.NotFound):
		return h.awaitTable(ctx, agent, args.Effect, timeout, r)
	case err != nil:
		return err
	case args.Cursor != "":
		if e, err = effects.GetWhole(ctx, agent, args.Effect); err != nil {
			return err
		}
		r.fits = true
		return fit.PageOfFields(&r.Result, forAgent(effects.View(e)), args.Cursor)
	}
	if e, err = effects.Await(ctx, e, timeout, (*effect.Effect).Settled); err != nil {
		return err
	}
	if e.WasQueued() { // no page is behind it
		if r.Effect = new(forAgent(effects.View(e))); e.IsCall() {
			r.Effect = new(briefly(*r.Effect))
		}
		return nil
	}
	// The answer is the effect that was asked about, whatever became of its page.
	if err := h.within(ctx, agent, e.SessionID, &r.Result, func(ctx context.Context, s *session) error { return s.observeAfter(ctx, e, &r.Result) }); err != nil {
		r.Notices = append(r.Notices, fault.From(err).Notice())
	}
	if r.Effects == nil && r.Effect != nil && r.Effect.ID != e.ID {
		r.Effects = []api.Effect{*r.Effect}
	}
	r.Session, r.Effect = e.SessionID, new(forAgent(effects.View(e)))
	return nil
}

// listQueue puts in r the agent's queued writes, and what has become of them.
func (h *Host) listQueue(ctx context.Context, agent identity.Actor, r *result) error {
	outcomes, err := h.core.Effects.Outcomes(ctx, agent)
	if err == nil {
		fit.Outcomes(&r.Result, outcomes)
	}
	return err
}

// observeAfter puts in r the page as an effect has left it, and any write that followed.
func (s *session) observeAfter(ctx context.Context, e *effect.Effect, r *api.Result) error {
	if e.Sent != api.SentNo && !e.Awaiting() {
		if err := s.surface.Settle(ctx, surface.Rendering); err != nil {
			return err
		}
	}
	if err := s.writes.collect(ctx, r); err != nil {
		s.notices.add(fault.From(err).Notice())
	}
	return s.viewer.observe(ctx, surface.Query{}, false, r)
}

func (h *Host) closeSession(ctx context.Context, agent identity.Actor, args api.CloseArgs, r *result) error {
	err := h.within(ctx, agent, args.Session, &r.Result, func(ctx context.Context, s *session) (err error) {
		if err = s.writes.tellLosses(ctx); err == nil && args.Tokens > 0 {
			err = s.recorder.recordNow(ctx, event.Cost{Tokens: args.Tokens}, map[string]int64{"tokens": int64(args.Tokens)})
		}
		s.life.stop("done", "the agent closed it")
		return err
	})
	if fault.Is(err, fault.SessionEnded) {
		r.Session = args.Session
		return nil
	}
	return err
}
