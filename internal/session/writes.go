package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/shape"
	"interlock/internal/change/story"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/policy"
	"interlock/internal/report/event"
	"interlock/internal/surface"
)

// writes hands what the gate has caught to package effect, which owns it from then on, and tells the agent.
type writes struct {
	*env
	proposals *effect.Proposals
	effects   *effect.Reader
	tables    *approval.Tables
	saved     authority.Operations
	operation *operation
	camera    *camera
	teller    *teller
	rereader  *rereader
	questions *questions
	// alone is set if the writes that were last caught have only one likely write among them.
	alone bool
	// proposed counts the writes since the agent's last action. While there are any, the page may be waiting for one.
	proposed int
	// latest is the effect of the last likely write.
	latest string
}

func hasHeldWrite(r *api.Result) bool { return r.Effect != nil && r.Effect.State == api.Staged }

// collect turns newly caught writes into effects, and lists all that are held in r.
func (w *writes) collect(ctx context.Context, r *api.Result) error {
	caught := w.gate.Take()
	if w.takeIn(ctx, caught); w.operation.sieve != nil {
		caught = w.sift(ctx, caught)
	}
	var refusals []error
	needsOperation := func(p change.Proposal) bool { return p.Change().Kind.Verified() != change.ByCheck }
	if (len(w.target.Operations) > 0 || w.operation.active != nil) && slices.ContainsFunc(caught, needsOperation) {
		refusals = w.matchDeclared(ctx, caught, r)
	} else {
		for _, p := range caught {
			refusals = append(refusals, w.propose(ctx, nil, p))
		}
	}
	if w.proposed > 0 {
		open, err := w.proposals.Open(ctx, w.scope)
		if err != nil {
			return err
		}
		w.report(r, slices.DeleteFunc(open, func(e *effect.Effect) bool { return e.State == api.Prepared })...)
	}
	var failure error
	for _, err := range refusals {
		if err == nil {
			continue
		}
		w.recorder.note(event.WriteDenied{Error: w.redacted(err)}, "refused."+string(fault.From(err).Code))
		if failure == nil && !hasHeldWrite(r) {
			failure = err
		} else { // beside a write that is held, one that was refused is only worth a notice
			w.notices.add(fault.From(err).Notice())
		}
	}
	if failure != nil {
		return cmp.Or(w.surface.Settle(ctx, surface.Rendering), failure)
	}
	return nil
}

// takeIn gets ready to tell of writes that were caught together.
func (w *writes) takeIn(ctx context.Context, caught []change.Proposal) {
	if caught != nil {
		w.teller.catchUp(ctx)
		w.alone = len(slices.DeleteFunc(slices.Clone(caught), func(p change.Proposal) bool { return p.Change().Likely == api.LikelyRead })) == 1
	}
}

// describe is caughtOf for all the writes of a replay.
func (w *writes) describe(ctx context.Context, proposals []change.Proposal) (all []effect.Caught) {
	w.takeIn(ctx, proposals)
	for _, p := range proposals {
		all = append(all, w.caughtOf(p))
	}
	return all
}

// caughtOf adds to a write where it came from, its story, and the way to make it again.
func (w *writes) caughtOf(p change.Proposal) effect.Caught {
	caught := effect.Caught{Proposal: p, From: w.operation.screen, Screenshot: w.camera.ofWrite(), ByHand: w.person, Account: w.gate.Account()}
	if held, isRequest := p.(*gate.Held); isRequest {
		f := follower{env: w.env, story: w.teller.tell(held, w.alone), fields: p.Change().Fields, pages: w.teller.pages(), madeOn: w.teller.page, document: held.DocumentKey(), isMessage: p.Change().IsMessage}
		if _, hasPages := w.surface.(surface.Web); hasPages {
			f.reader = w.rereader
		}
		caught.Told, caught.Follower = w.teller.told(f.story, p.Change()), f
		if w.operation.active != nil {
			caught.From.Names, caught.From.Boxes = story.Names(caught.Subject), w.teller.form.Boxes()
		}
		if caught.Steps, caught.NoReplay = w.teller.wayTo(p.Change()); w.target.Surface != policy.Browser {
			caught.NoReplay = "a program made it, and only a browser's steps are replayed"
		}
	}
	if w.target.Strict() {
		caught.NoReplay = "its target's profile has no queue"
	}
	return caught
}

func (w *writes) propose(ctx context.Context, prepared *effect.Effect, p change.Proposal) error {
	e, err := w.proposals.Propose(ctx, w.scope, prepared, w.caughtOf(p))
	if err != nil {
		return err
	}
	if !e.LikelyReads() {
		w.latest = e.ID
	}
	if w.proposed++; prepared != nil {
		w.operation.activate(nil)
	}
	return nil
}

// report puts effects in a result. The likeliest to be meant is the likely write with most changes, and then with most fields that the page showed.
func (w *writes) report(r *api.Result, effects ...*effect.Effect) {
	if len(effects) == 0 {
		return
	}
	views := make([]api.Effect, len(effects))
	for i, e := range effects {
		views[i] = forAgent(w.effects.View(e))
	}
	labelled := func(v api.Effect) int {
		return len(slices.DeleteFunc(slices.Clone(v.Fields), func(f change.Field) bool { return f.Label == "" }))
	}
	r.Effect, r.Effects = new(slices.MaxFunc(views, func(a, b api.Effect) int {
		return cmp.Or(strings.Compare(a.Likely, b.Likely), len(a.Changes)-len(b.Changes), labelled(a)-labelled(b)) // "write" sorts after "read"
	})), nil
	if len(views) > 1 {
		r.Effects = views
	}
}

// forAgent leaves out what policy keeps from the agent, and what only people need.
func forAgent(v api.Effect) api.Effect {
	v.Fields, v.Changes, v.Shapes = slices.Clone(v.Fields), story.ForAgent(v.Changes), nil
	for i := range v.Fields {
		f := &v.Fields[i]
		if f.Value, f.OnScreen, f.Initial, f.Options = change.ForAgent(*f), nil, "", nil; f.Private {
			f.Option = ""
		}
	}
	return v
}

// dropUncommitted gives up the writes that the agent saw and did not commit. It fails, and drops none, while one is on its way.
func (w *writes) dropUncommitted(ctx context.Context) error {
	if w.proposed == 0 {
		return nil
	}
	w.settleEntries(ctx)
	dropped, err := w.proposals.Supersede(ctx, w.scope)
	for _, e := range dropped {
		if e.Operation != "" {
			w.operation.activate(e)
		}
		if w.questions.askDropped(ctx, e.Write); e.LikelyReads() {
			w.notices.add(policy.IncompleteView(fault.Clip(e.Write.Line(), 200)).Notice())
			continue
		}
		w.tell("write_dropped", "effect "+e.ID+" was not committed, so its write was dropped: "+fault.Clip(e.Write.Summary, 200))
	}
	if err != nil {
		return err
	}
	w.proposed = 0
	return w.surface.Settle(ctx, surface.Requests)
}

// drop gives up a write that has no effect, and returns its summary.
func (w *writes) drop(p change.Proposal) string {
	p.Drop()
	summary := fault.Clip(p.Change().Summary(), 200)
	w.recorder.note(event.WriteDropped{Summary: summary})
	return summary
}

// dropLate gives up the writes that came after the agent's last result.
func (w *writes) dropLate() {
	for _, p := range w.gate.Take() {
		summary := w.drop(p)
		if c := p.Change(); c.Likely == api.LikelyRead {
			w.questions.ask(w.life.ctx, shape.Of(c).Seen(c.Likely, false))
			w.notices.add(policy.IncompleteView(summary).Notice())
			continue
		}
		w.tell("write_dropped", summary+" came late and was dropped; to catch it, follow its action with a wait")
	}
}

// discard withdraws one effect at the agent's wish.
func (w *writes) discard(ctx context.Context, id string, r *api.Result) error {
	e, err := w.proposals.Discard(ctx, w.scope, id)
	if err != nil {
		return err
	}
	if open, err := w.proposals.Open(ctx, w.scope); err == nil && !slices.ContainsFunc(open, func(e *effect.Effect) bool { return e.Write != nil }) {
		w.proposed = 0
	}
	if active := w.operation.active; active != nil && active.ID == id {
		w.operation.activate(nil)
	}
	w.report(r, e)
	return w.surface.Settle(ctx, surface.Rendering)
}

// voidAll denies every held write, committed or not.
func (w *writes) voidAll(ctx context.Context, cause *fault.Error) error {
	open, err := w.proposals.Open(ctx, w.scope)
	for _, e := range open {
		if err == nil && e.State == api.Staged {
			_, err = w.proposals.Deny(ctx, e, cause)
		}
	}
	if err != nil {
		return err
	}
	return w.dropUncommitted(ctx)
}

// settleEntries stops counting what the agent entered as unsent, once its write is bound for the queue.
// If a person found that it only read, its step stays on the way to the next write.
func (w *writes) settleEntries(ctx context.Context) {
	if w.proposed == 0 {
		return
	}
	switch e, err := w.effects.Get(ctx, w.scope.Actor, w.latest); {
	case err != nil:
	case e.WasQueued() || e.CanOutliveSession():
		w.gate.TakeUnsent()
	case e.State == api.Passed:
		w.teller.route.onlyRead()
		w.latest = ""
	}
}

// tellUnsent names what the agent entered and no request has carried.
func (w *writes) tellUnsent(when string) {
	if fields := w.gate.TakeUnsent(); len(fields) > 0 {
		w.tell("never_sent", when+", and these changes were never sent: "+fault.Clip(strings.Join(fields, ", "), 600))
	}
}

// tellLosses names all that will be lost when the session closes.
func (w *writes) tellLosses(ctx context.Context) error {
	w.settleEntries(ctx)
	w.tellRefusals(w.gate.Refusals())
	for _, p := range w.gate.Take() {
		p.Drop()
		w.tell("never_sent", fault.Clip(p.Change().Summary(), 200)+" was held when the session closed, and was never sent")
	}
	open, err := w.proposals.Open(ctx, w.scope)
	for _, e := range open {
		if e.CanOutliveSession() {
			w.tell(api.NoticeQueue, "effect "+e.ID+" has joined the queue, and is sent once a person approves it; the discard action withdraws it")
		} else if e.State == api.Staged {
			w.tell("never_sent", fmt.Sprintf("effect %s (%s) was held when the session closed, and was never sent", e.ID, fault.Clip(e.Write.Summary, 200)))
		}
	}
	if !slices.ContainsFunc(open, func(e *effect.Effect) bool { return e.State == api.Committing }) {
		w.tellUnsent("the session closed")
	}
	return err
}
