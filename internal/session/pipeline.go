package session

import (
	"cmp"
	"context"
	"slices"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/core/authority"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
	"interlock/internal/report/event"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

// An author is who chose an input.
type author string

const (
	byAgent     author = "agent"
	byOperation author = "operation" // a step that the agent had played
	byReplay    author = "replay"    // a step of the agent's, done again
	byInterlock author = "interlock" // the login, the start page and a readback
	byPerson    author = "person"
	byRecovery  author = "recovery"
	bySignOut   author = "sign-out"
)

// isAgents reports whether the policy judges the author's actions, and they count as the agent's.
func (by author) isAgents() bool { return by == byAgent || by == byOperation || by == byReplay }

// mayWrite reports whether a write that follows the author's input is held. Any other is dropped.
func (by author) mayWrite() bool { return by.isAgents() || by == byPerson }

// An input is an action that is ready to run, and the record that must be stored first.
type input struct {
	action surface.Action
	plan   surface.Plan
	record audit.Content
	// unsettled is set if its giver waits for the interface, and not the pipeline.
	unsettled bool
}

// The pipeline is the only way for input to reach a surface.
type pipeline struct {
	*env
	camera    *camera
	viewer    *viewer
	operation *operation
	progress  *progress
	teller    *teller

	form []change.Control // around the element of the action under way
	mark signs.Mark       // of the last control that was used
	last attempt
}

// give records inputs, runs them in order, and waits for the interface to settle. It returns how many it tried.
// The inputs share one flush to disk, and each checks its element again as it runs.
func (p *pipeline) give(ctx context.Context, by author, inputs ...input) (tried int, err error) {
	//without:recording-first _ = inputs[0].plan.Run(ctx)
	if err := p.record(ctx, by, inputs); err != nil {
		return 1, err
	}
	first := inputs[0].action
	if by == byPerson && surface.Glides(first.Kind) {
		return 1, inputs[0].plan.Run(ctx)
	}
	if first.Kind == "navigate" && (by == byOperation || by == byInterlock) {
		p.gate.Choose(first.URL)
	}
	if by.mayWrite() && (first.Kind != "wait" || first.ExpectWrite) {
		defer p.gate.Act(p.causeOf(by, inputs))()
	}
	p.camera.acted(first.Kind)
	for ; tried < len(inputs) && err == nil && (tried == 0 || !p.gate.HasCaught()); tried++ {
		if p.begin(by, inputs[tried], true); by.mayWrite() {
			p.teller.enter(inputs[tried])
		}
		p.teller.follow(by, inputs[tried])
		if err = inputs[tried].plan.Run(ctx); err != nil && by.isAgents() && !p.gate.HasCaught() {
			p.teller.route.undo()
		}
		if p.last.broke = err != nil; err == nil && tried < len(inputs)-1 {
			if err = p.surface.Settle(ctx, surface.Requests); err == nil {
				err = p.recorder.permit(ctx, authority.Need{Read: true})
			}
		}
	}
	if inputs[0].unsettled {
		return tried, err
	}
	if by == bySignOut { // no one will look, and the gate lets only the logout through
		return tried, cmp.Or(err, p.surface.Settle(ctx, surface.Requests))
	}
	settleErr := p.surface.Settle(ctx, p.operation.settleFor(by, first.Kind)) // even a failed action may have set something going
	p.last.wrote = p.gate.HasCaught()
	if !p.last.wrote {
		p.teller.noteAddress()
	}
	return tried, cmp.Or(p.refusalAtGate(), err, settleErr)
}

// record stores the inputs' records. Only a person may act in a paused session, and only signing out follows its end.
func (p *pipeline) record(ctx context.Context, by author, inputs []input) error {
	records := make([]audit.Content, len(inputs))
	for i, in := range inputs {
		records[i] = in.record
	}
	switch by {
	case bySignOut:
		return p.recorder.recordAfterEnd(ctx, records[0])
	case byPerson:
		return p.recorder.record(ctx, registry.Live, records...)
	default:
		return p.recorder.record(ctx, registry.Running, records...)
	}
}

// perform checks a group of actions of the agent's, an operation's or Interlock's own, and gives them. It returns how many it tried.
func (p *pipeline) perform(ctx context.Context, by author, group ...surface.Action) (int, error) {
	p.tellRefusals(p.gate.Refusals())
	p.blockedAssets = nil
	var inputs []input
	for i, a := range group {
		if a.Follows = i > 0; i == 0 {
			for _, next := range group[1:] {
				a.Ahead = append(a.Ahead, next.Ref)
			}
		}
		plan, record, err := p.check(ctx, by, a)
		if err != nil && i > 0 {
			break // the actions before it may yet make it possible
		} else if err != nil {
			p.recorder.note(record)
			p.begin(by, input{action: a, plan: plan, record: record}, false)
			return 1, err
		}
		if i == 0 {
			record.BeforeOverlaps = p.camera.overlaps(a.Kind, plan.Element, p.operation.unseen)
		}
		inputs = append(inputs, input{action: group[i], plan: plan, record: record})
	}
	if err := p.operation.noteScreen(ctx, group[0], inputs[0].plan); err != nil {
		return 1, err
	}
	p.last.started = false
	tried, err := p.give(ctx, by, inputs...)
	if p.last.started && (err != nil || tried < len(inputs)) {
		p.recorder.note(event.ActionStopped{Error: p.redacted(err), NotRun: len(inputs) - tried})
	}
	return tried, err
}

// check plans an action and asks the policy about it. It returns what to record either way.
func (p *pipeline) check(ctx context.Context, by author, a surface.Action) (surface.Plan, event.Action, error) {
	if a.Kind == "wait" && a.Seconds == 0 {
		if a.Seconds = 1; a.Typed() != "" || a.ExpectWrite {
			a.Seconds = 10
		}
	}
	plan, err := p.surface.Plan(ctx, a)
	if !a.Follows {
		p.form = plan.Controls
	}
	p.learnTokens(a, plan)
	if err == nil && a.Secret && !plan.Element.Credential {
		err = fault.New(fault.LoginFailed, "the program is not asking for a password, so the secret was not typed").Next("Put a wait for its prompt before that step of the login.")
	}
	var decision policy.ActDecision
	if err == nil && by.isAgents() {
		decision, err = p.judge(ctx, a, plan)
	}
	return plan, event.Action{
		Action: p.asLogged(a, plan, err != nil), Element: plan.Element, Anchor: p.loggedAnchor(a, plan), By: string(by), Observation: p.viewer.number, Page: p.shownPage(),
		Before: p.camera.latest, Class: decision.Class, Rule: decision.Rule, Error: p.redacted(err),
	}, err
}

func (p *pipeline) judge(ctx context.Context, a surface.Action, plan surface.Plan) (decision policy.ActDecision, err error) {
	if plan.Element.BesideChallenge { // it may have come since the last look
		if err := p.viewer.pauseAtCaptcha(ctx); err != nil {
			return decision, err
		}
	}
	if decision = p.inApp.Load().DecideAct(p.actOf(a, plan)); decision.Fault != nil {
		return decision, decision.Fault
	}
	if decision.NeedsGrant {
		err = p.recorder.permit(ctx, authority.Need{Grant: true})
	}
	return decision, err
}

// asLogged masks an action. What a refused one would have typed may be a guess at a password.
func (p *pipeline) asLogged(a surface.Action, plan surface.Plan, refused bool) api.Action {
	if a.Text != nil && (refused || plan.Element.Masked || plan.Dialog != nil) {
		a.Text = new(change.Mask)
	} else if a.Text != nil {
		a.Text = new(signs.MaskCards(signs.Field{Label: plan.Element.Name, Value: *a.Text}))
	}
	if refused && a.Kind == "press" {
		a.Key = change.Mask
	}
	a.URL = p.broker.RedactURL(a.URL)
	return a.Action
}

// loggedAnchor masks the anchor of an action's element. An action that names none goes to whatever has the focus.
func (p *pipeline) loggedAnchor(a surface.Action, plan surface.Plan) *surface.Anchor {
	if plan.Anchor == nil || !a.HasElement() {
		return nil
	}
	anchor := *plan.Anchor
	anchor.Link, anchor.RowLink, anchor.Row = p.broker.RedactURL(anchor.Link), p.broker.RedactURL(anchor.RowLink), slices.Clone(anchor.Row)
	for _, text := range []*string{&anchor.Field, &anchor.ID, &anchor.Value, &anchor.RowIDs, &anchor.Under} {
		*text = p.redactText("", *text)
	}
	for i, cell := range anchor.Row {
		anchor.Row[i] = p.redactText("", cell)
	}
	return &anchor
}

// learnTokens tells the broker what the page has in its storage, and what is no secret since the agent saw or typed it.
func (p *pipeline) learnTokens(a surface.Action, plan surface.Plan) {
	p.broker.Page.NoteShown(p.viewer.last.Text(), a.Typed())
	p.noteKept(plan.Surroundings)
}

// refusalAtGate returns the refusal that made the input fail, if any. The others become notices.
func (p *pipeline) refusalAtGate() error {
	refusals := p.gate.Refusals()
	shown, requested := p.surface.Location()
	page, _ := wire.ParseURL(requested)
	i := slices.IndexFunc(refusals, func(r gate.Refusal) bool {
		return r.Fault.Code != policy.Dropped && r.Fault.Code != policy.Incomplete && r.Fault.Code != policy.AssetDenied && (r.URL == page.String() || r.Write && r.Fault.Code != fault.DestinationDenied)
	})
	p.tellRefusals(refusals)
	if i < 0 {
		return nil
	}
	navigation := refusals[i].URL == page.String()
	p.last.byPage = p.last.causedByPage(navigation)
	p.last.lostPage = navigation && shown == requested && refusals[i].Fault.Code == fault.Unreachable
	return refusals[i].Fault
}

// goTo opens a page or an app that the policy chose, so no level limits it and no write follows from it.
func (p *pipeline) goTo(ctx context.Context, address string) (err error) {
	step := p.target.Entry(address)
	a := surface.Action{Action: api.Action{Kind: step.Kind, App: step.App}, Step: &surface.Locator{}}
	if step.URL != "" {
		if a.URL, err = wire.Resolve(p.target.Base(), step.URL); err != nil {
			return fault.New(fault.InvalidAction, "%q cannot be opened: %v", address, err).Next("Give the target an origin with no wildcard.")
		}
	}
	_, err = p.perform(ctx, byInterlock, a)
	return err
}

// leavePage opens a blank page. From a page of the same app, an address with a fragment might only scroll.
func (p *pipeline) leavePage(ctx context.Context) error {
	_, err := p.perform(ctx, byInterlock, surface.Action{Action: api.Action{Kind: "navigate", URL: "about:blank"}, Step: &surface.Locator{}})
	return err
}

// waitFor waits until the interface shows a text.
func (p *pipeline) waitFor(ctx context.Context, text string, seconds float64) error {
	_, err := p.perform(ctx, byInterlock, surface.Action{Action: api.Action{Kind: "wait", Text: &text, Seconds: seconds}})
	return err
}

// planAnswer plans an answer to the dialog that is open, and reports whether one is.
func (p *pipeline) planAnswer(ctx context.Context, accept bool) (in input, open bool) {
	in.action = surface.Action{Action: api.Action{Kind: "dialog", Accept: &accept}}
	plan, err := p.surface.Plan(ctx, in.action)
	in.plan = plan
	return in, err == nil
}
