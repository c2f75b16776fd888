package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

// batchTime ends a batch before clients give up on it.
const batchTime = 40 * time.Second

// An author is who chose an action.
type author string

const (
	byAgent     author = "agent"
	byOperation author = "operation" // a step that the agent had played
	byInterlock author = "interlock" // the login and the start page
)

func (s *session) stage(ctx context.Context, args StageArgs, r *Result) error {
	en := s.host.engine
	viewBefore := digestOf(s.lastView)
	err := en.CheckActive(en.DB.Read(ctx, s.tenant()), s.scope.Session)
	if err == nil {
		err = s.admitBatch(args)
	}
	if err == nil {
		if err = s.runBatch(ctx, args.Actions, r); err != nil {
			s.recoverFrom(ctx, err)
		}
	} else {
		refusal := audit.Fields{"actions": len(args.Actions), "error": fault.From(err)}
		if !fault.Is(err, fault.StaleObservation) { // the agent's view is still good
			r.Observation = s.observation
			return cmp.Or(s.record(ctx, "action.refused", refusal), err)
		}
		s.note("action.refused", refusal)
	}
	if fault.Is(err, fault.SessionEnded) {
		return err
	}
	defer s.trail.awaitFirst()
	// A stale agent needs the whole view, not its changes.
	lookErr := s.observe(ctx, surface.Query{}, !fault.Is(err, fault.StaleObservation), r)
	if lookErr == nil {
		lookErr = s.closeCall(ctx, viewBefore, r)
	}
	if err != nil && lookErr != nil && !fault.Is(lookErr, fault.SessionEnded) { // why the action failed matters more
		s.tell(fault.From(lookErr).Notice())
		return err
	}
	return cmp.Or(lookErr, err)
}

// admitBatch refuses a batch whole, so that a mistake late in it leaves nothing half done.
func (s *session) admitBatch(args StageArgs) error {
	if len(args.Actions) == 0 || len(args.Actions) > maxBatch {
		return fault.New(fault.InvalidAction, "actions must list 1 to %d actions", maxBatch).Next(`One is, for example, {"kind": "click", "ref": "e5"}.`)
	}
	for i, a := range args.Actions {
		if err := cmp.Or(s.target.AllowAction(a.Kind), validate(a)); err != nil {
			return numbered(err, i, args.Actions)
		}
		if (a.X != nil || a.ToX != nil) && !s.pointable {
			return fault.New(fault.StaleObservation, "a point means something only in a screenshot, and the latest observation has none").
				Next("Observe with screenshot, then act on that observation.")
		}
	}
	needsNoView := len(args.Actions) == 1 && slices.Contains([]string{"navigate", "launch", "discard", "ask_person"}, args.Actions[0].Kind)
	switch {
	case needsNoView && (args.Observation == nil || *args.Observation == 0): // some models give every option a value
	case args.Observation == nil:
		return fault.New(fault.InvalidAction, "observation is missing").Next("Pass the number of the view that you are acting on.")
	case *args.Observation != s.observation:
		return fault.New(fault.StaleObservation, "observation %d is not the latest", *args.Observation).Next("Nothing was done. Choose again from this view.")
	}
	return nil
}

func numbered(err error, i int, batch []surface.Action) error {
	if len(batch) == 1 {
		return err
	}
	f := *fault.From(err)
	f.Message = fmt.Sprintf("action %d of %d: %s", i+1, len(batch), f.Message)
	return &f
}

func (s *session) runBatch(ctx context.Context, batch []surface.Action, r *Result) error {
	started := time.Now()
	s.trail.midBatch = false
	for i := 0; i < len(batch); {
		var err error
		done := 1
		s.attempt = attempt{}
		switch a := batch[i]; {
		case time.Since(started) > batchTime:
			err = fault.New(fault.LimitReached, "the batch has run for %s", batchTime).Next("Those before this one were done. Send the rest again.")
		case a.Kind == "discard":
			err = s.discard(ctx, a.Effect, r)
		case a.Kind == "ask_person":
			if err = s.record(ctx, "action", audit.Fields{"action": a, "by": byAgent, "observation": s.observation, "before": s.trail.latest, "class": policy.Reversible}); err == nil {
				err = s.askPerson(ctx, a)
			}
		case a.Kind == "play":
			err = s.play(ctx, a, r)
		default:
			done, err = s.actOnCourse(ctx, batch[i:], byAgent, r)
		}
		if i += done; err != nil {
			r.Ran = i - 1
			return numbered(err, r.Ran, batch)
		}
		r.Ran = i
		if r.hasHeldWrite() && i < len(batch) {
			s.tell(fault.Notice{Code: "batch_stopped", Message: fmt.Sprintf("a write is held, so the actions after number %d were not run", i)})
			break
		}
	}
	return nil
}

// act runs the first of the actions or, if that is a fill, the run of fills
// that it begins. It returns how many it tried, and puts their writes in r.
func (s *session) act(ctx context.Context, actions []surface.Action, by author, r *Result) (int, error) {
	if s.actions >= s.target.Limits.Actions {
		s.stop("actions", fmt.Sprintf("it reached its limit of %d actions", s.target.Limits.Actions))
		return 1, context.Cause(s.life)
	}
	if err := s.dropHeld(ctx); err != nil {
		return 1, err
	}
	a := actions[0]
	// A write that came after the last result is what a wait is waiting for. To any other action it is stale.
	if a.Kind != "wait" {
		s.dropUnreported()
	} else if err := s.collect(ctx, r); err != nil || r.hasHeldWrite() {
		return 1, err
	}
	err := s.askConsent(ctx, a, r)
	group := []surface.Action{a}
	switch shown, _ := s.surface.Location(); a.Kind {
	case "navigate":
		group[0].URL, err = s.resolve(ctx, shown, a.URL)
	case "upload":
		group[0].Files, err = readUploads(s.target, a.Paths)
	case "propose":
		if a.Effect != "" {
			group[0].Undo, err = s.host.engine.Reversible(ctx, s.scope, a.Effect)
		}
	case "fill":
		// A step's element may be yet to appear, and planning it early would wait for that.
		for n := 1; n < min(len(actions), s.target.Limits.Actions-s.actions) && actions[n].Kind == "fill" && by == byAgent && !s.target.Strict(); n++ {
			group = actions[:n+1]
		}
	}
	if err != nil {
		return 1, err
	}
	if s.keepPromise(ctx); s.trail.needsBefore(a.Kind, by) || s.target.Strict() && !s.trail.current {
		s.picture(ctx)
	}
	tried, err := s.perform(ctx, by, group...)
	s.actions += tried
	refusal := s.collect(ctx, r)
	if err = cmp.Or(refusal, err); r.hasHeldWrite() && r.Effect.Operation == "" && entersData(a.Kind) {
		s.tell(fault.Notice{Code: "side_write", Message: "this write came from a " + a.Kind + " and not from submitting, so it may only refresh the form. " +
			"If so, do not commit it: carry on, which drops it. If it is how the page saves, commit it"})
	}
	return tried, err
}

// resolve makes an address absolute, and keeps the browser from any scheme that the gate would not see.
func (s *session) resolve(ctx context.Context, shown, address string) (string, error) {
	if !strings.HasPrefix(shown, "http") {
		shown = s.target.Base()
	}
	if real, known := s.broker.Page.Unmask(address); known {
		address = real
	} else if change.TokenMask.MatchString(address) {
		return "", fault.New(fault.InvalidAction, "that address has a masked token, and is not one that this session showed").Next("Give it exactly as it was shown, or use the page's own links.")
	}
	url, err := wire.Resolve(shown, address)
	if err != nil {
		return "", fault.New(fault.InvalidAction, "%q cannot be opened: %v", fault.Clip(address, 100), err).Next("Give a whole address, with its scheme.")
	}
	if _, err := wire.ParseURL(url); err != nil {
		scheme, _, _ := strings.Cut(url, ":")
		denied := fault.New(fault.DestinationDenied, "that %s: address cannot be opened: %v", fault.Clip(scheme, 20), err).Next("Stay within %q.", s.target.Origins)
		return "", cmp.Or(s.recordRequest(ctx, gate.Event{Verdict: policy.Deny.String(), Rule: "scheme", URL: fault.Clip(scheme, 20) + ":", Security: true}), error(denied))
	}
	return url, nil
}
