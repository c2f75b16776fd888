package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/authority"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/report/event"
	"interlock/internal/surface"
)

// batchTime ends a batch before clients give up on it.
const batchTime = 40 * time.Second

// actions runs the agent's batches of actions.
type actions struct {
	*env
	sessions  *registry.Sessions
	additions authority.Additions

	pipeline  *pipeline
	writes    *writes
	viewer    *viewer
	camera    *camera
	operation *operation
	progress  *progress
	dialogs   *dialogs
	takeOver  *takeOver
	recovery  *recovery
	downloads *downloads
	files     *fileReader
}

// stage is stage_interface_action: it runs a batch, and puts the view after it in r.
func (as *actions) stage(ctx context.Context, args api.StageArgs, r *api.Result) error {
	viewBefore := hashView(as.viewer.last)
	err := as.sessions.Check(ctx, as.tenant(), as.scope.Session, registry.Running)
	if err == nil {
		err = as.admit(args)
	}
	switch refusal := (event.BatchRefused{Actions: len(args.Actions), Error: fault.From(err)}); {
	case err == nil:
		err = as.runAndRecover(ctx, args.Actions, r)
	case fault.Is(err, fault.StaleObservation):
		as.recorder.note(refusal)
	default: // the agent's view is still good
		r.Observation = as.viewer.number
		defer as.progress.countDenial(err)
		return cmp.Or(as.recorder.record(ctx, registry.Live, refusal), err)
	}
	if fault.Is(err, fault.SessionEnded) {
		return err
	}
	// A stale agent needs the whole view, not its changes.
	lookErr := as.viewer.observe(ctx, surface.Query{}, !fault.Is(err, fault.StaleObservation), r)
	seen := hashView(as.viewer.last)
	if lookErr == nil {
		lookErr = as.reportBounces(ctx, seen != viewBefore)
	}
	if lookErr == nil {
		lookErr = as.progress.endCall(ctx, seen, r)
	}
	if !as.pipeline.last.byPage {
		as.progress.countDenial(err)
	}
	if err != nil && lookErr != nil && !fault.Is(lookErr, fault.SessionEnded) { // why the action failed matters more
		as.notices.add(fault.From(lookErr).Notice())
		return err
	}
	return cmp.Or(lookErr, err)
}

// admit refuses a batch whole, so that a mistake late in it leaves nothing half done.
func (as *actions) admit(args api.StageArgs) error {
	if len(args.Actions) == 0 || len(args.Actions) > maxBatch {
		return fault.New(fault.InvalidAction, "actions must list 1 to %d actions", maxBatch).Next(`One is, for example, {"kind": "click", "ref": "e5"}.`)
	}
	for i, a := range args.Actions {
		if err := cmp.Or(as.inApp.Load().AllowAction(a.Kind), validate(surface.Action{Action: a})); err != nil {
			return numbered(err, i, len(args.Actions))
		}
		if (a.X != nil || a.ToX != nil) && !as.viewer.hasImage {
			return fault.New(fault.StaleObservation, "a point means something only in a screenshot, and the latest observation has none").
				Next("Observe with screenshot, then act on that observation.")
		}
	}
	needsNoView := len(args.Actions) == 1 && slices.Contains([]string{"navigate", "launch", "discard", "ask_person"}, args.Actions[0].Kind)
	switch {
	case needsNoView && (args.Observation == nil || *args.Observation == 0): // some models give every option a value
	case args.Observation == nil:
		return fault.New(fault.InvalidAction, "observation is missing").Next("Pass the number of the view that you are acting on.")
	case *args.Observation != as.viewer.number:
		return fault.New(fault.StaleObservation, "observation %d is not the latest", *args.Observation).Next("Nothing was done. Choose again from this view.")
	}
	return nil
}

// numbered says in an error which action of a batch it is about.
func numbered(err error, i, size int) error {
	if size == 1 {
		return err
	}
	f := *fault.From(err)
	f.Message = fmt.Sprintf("action %d of %d: %s", i+1, size, f.Message)
	return &f
}

func (as *actions) runAndRecover(ctx context.Context, given []api.Action, r *api.Result) error {
	batch := make([]surface.Action, len(given))
	for i, a := range given {
		batch[i].Action = a
	}
	err := as.run(ctx, batch, r)
	if failed := as.pipeline.last; err != nil {
		as.recovery.after(ctx, failed, err, as.progress.recent)
		as.pipeline.last = failed
	}
	return err
}

// run stops at the first failure, or once a write is held.
func (as *actions) run(ctx context.Context, batch []surface.Action, r *api.Result) error {
	started := time.Now()
	as.camera.midBatch = false
	for i := 0; i < len(batch); {
		var err error
		done := 1
		as.pipeline.last = attempt{}
		switch a := batch[i]; {
		case time.Since(started) > batchTime:
			err = fault.New(fault.LimitReached, "the batch has run for %s", batchTime).Next("Those before this one were done. Send the rest again.")
		case a.Kind == "discard":
			err = as.writes.discard(ctx, a.Effect, r)
		case a.Kind == "ask_person":
			err = as.askPerson(ctx, a)
		case a.Kind == "play":
			err = as.play(ctx, a, r)
		case a.Kind == "extract":
			err = as.extract(ctx, a, started.Add(batchTime), r)
		default:
			done, err = as.act(ctx, byAgent, batch[i:], r)
		}
		if i += done; err != nil {
			r.Ran = i - 1
			return numbered(err, r.Ran, len(batch))
		}
		r.Ran = i
		if hasHeldWrite(r) && i < len(batch) {
			as.tell("batch_stopped", fmt.Sprintf("a write is held, so the actions after number %d were not run", i))
			break
		}
	}
	return nil
}

func (as *actions) askPerson(ctx context.Context, a surface.Action) error {
	record := event.Action{Action: a.Action, By: string(byAgent), Observation: as.viewer.number, Before: as.camera.latest, Class: policy.Reversible}
	if err := as.recorder.record(ctx, registry.Running, record); err != nil {
		return err
	}
	as.takeOver.asked = true
	return as.pause(ctx, "question", "the agent asks: "+a.Typed())
}

// act runs the first of the actions or, if that is a fill, the run of fills that it begins. It returns how many it tried.
// It stops a prepared operation whose app has gone somewhere that it does not declare.
func (as *actions) act(ctx context.Context, by author, next []surface.Action, r *api.Result) (int, error) {
	from := as.path()
	tried, err := as.actAndCollect(ctx, by, next, r)
	if err != nil || as.operation.active == nil || as.hasWritten(r) {
		return tried, err
	}
	asked := ""
	if by == byOperation && next[0].Kind == "navigate" {
		asked = pathOf(next[0].URL)
	}
	if err = as.operation.checkPlace(ctx, from, asked); err != nil && by == byAgent { // play denies its own
		err = as.writes.deny(ctx, as.operation.active, r, err)
	}
	return tried, err
}

// actAndCollect clears away earlier writes, performs the action, and puts the writes that it makes in r.
func (as *actions) actAndCollect(ctx context.Context, by author, next []surface.Action, r *api.Result) (int, error) {
	if limit := as.target.Limits.Actions; as.progress.actions >= limit {
		as.life.stop("actions", fmt.Sprintf("it reached its limit of %d actions", limit))
		return 1, context.Cause(as.life.ctx)
	}
	if err := as.writes.dropUncommitted(ctx); err != nil {
		return 1, err
	}
	a := next[0]
	// A write that came after the last result is what a wait is waiting for. To any other action it is stale.
	if a.Kind != "wait" {
		as.writes.dropLate()
	} else if err := as.writes.collect(ctx, r); err != nil || as.hasWritten(r) {
		return 1, err
	}
	if err := as.askConsent(ctx, a, r); err != nil {
		return 1, err
	}
	group, err := as.groupOf(ctx, by, next)
	if err != nil {
		return 1, err
	}
	as.camera.takeBefore(ctx, by, a.Kind)
	tried, err := as.pipeline.perform(ctx, by, group...)
	as.progress.actions += tried
	if err = cmp.Or(as.writes.collect(ctx, r), err); hasHeldWrite(r) && r.Effect.Operation == "" && r.Effect.Likely != api.LikelyRead && entersData(a.Kind) {
		as.tell("side_write", "this write came from a "+a.Kind+" and not from submitting, so it may only refresh the form. "+
			"If so, do not commit it: carry on, which drops it. If it is how the page saves, commit it")
	}
	return tried, err
}

// groupOf returns the actions to perform together, with their addresses resolved and their files read.
func (as *actions) groupOf(ctx context.Context, by author, next []surface.Action) (group []surface.Action, err error) {
	a := next[0]
	switch a.Kind {
	case "navigate":
		shown, _ := as.surface.Location()
		a.URL, err = as.resolve(ctx, shown, a.URL)
	case "upload":
		a.Files, err = readUploads(as.target, a.Paths)
	case "propose":
		if a.Effect != "" {
			a.Undo, err = as.writes.proposals.UndoCheck(ctx, as.scope, a.Effect)
		}
	case "fill":
		// A step's element may be yet to appear, and planning it early would wait for that.
		size, room := 1, min(len(next), as.target.Limits.Actions-as.progress.actions)
		for size < room && next[size].Kind == "fill" && by == byAgent && !as.target.Strict() {
			size++
		}
		return next[:size], nil
	}
	return []surface.Action{a}, err
}

// askConsent turns the agent's wish to accept a cancelled dialog into an effect for a person. It returns nil for any other action.
func (as *actions) askConsent(ctx context.Context, a surface.Action, r *api.Result) error {
	d := as.dialogs.takeCancelled()
	if d == nil || a.Kind != "dialog" || !*a.Accept {
		return nil
	}
	if as.target.Level < policy.Write {
		return fault.New(fault.LevelDenied, "accepting a destructive dialog needs level 2").Next("Only the user can raise it, in the policy.")
	}
	if err := as.writes.propose(ctx, nil, consent{dialogs: as.dialogs, dialog: *d, page: as.broker.RedactURL(d.Page)}); err != nil {
		return err
	}
	if err := as.writes.collect(ctx, r); err != nil {
		return err
	}
	return fault.New(fault.NeedsPerson, "only a person can accept %q", d.Text).
		Next("Commit this effect. Once it is approved, repeat the action that opened the dialog; its write is then held as usual.")
}

// reportBounces holds, from now on, the links that led straight back to their page and left it changed.
func (as *actions) reportBounces(ctx context.Context, pageChanged bool) (err error) {
	for _, bounce := range as.gate.TakeBounces() {
		if !pageChanged {
			continue
		}
		link := fault.Clip(as.broker.RedactURL(bounce.Link.String()), 300)
		rule, held := as.target.HoldRuleFor(bounce.Link, bounce.Page)
		if rule.Match = change.TokenMask.ReplaceAllString(as.broker.RedactURL(rule.Match), "*"); held {
			if held, err = as.additions.AddHoldRule(ctx, as.scope, rule); err != nil {
				return err
			}
		}
		if err := as.recorder.recordNow(ctx, event.UnapprovedWrite{URL: link, Held: held}, nil); err != nil {
			return err
		}
		message := "GET " + link + " passed as a read, but it led back to this page and the page changed, so it may have written with no approval. Tell the user"
		if held {
			message += "; such links are held from now on"
		}
		as.tell("unapproved_write", message)
		as.recorder.journal.Alert(as.scope, "security", "A link on "+as.scope.Target+" may have written with no approval")
	}
	return nil
}
