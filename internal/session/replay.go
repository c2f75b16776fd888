package session

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
	"interlock/internal/report/timeline"
	"interlock/internal/surface"
)

// A replay is the way back to one point of an earlier session.
type replay struct {
	by   identity.Actor
	past *timeline.Timeline
	// start is the address to open. Steps begins with the action that led there, and ends with the point.
	start string
	steps []*timeline.Action
}

// planReplay finds the way to the end of the action numbered seq. It refuses to cross a write that still stands.
func planReplay(ctx context.Context, c *core.Core, person identity.Actor, session string, seq int64) (*replay, error) {
	past, err := timeline.Read(ctx, c.Oversight, person, session)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(past.Actions, func(a *timeline.Action) bool { return a.Seq == seq })
	if at < 0 || !past.Actions[at].IsPoint() {
		return nil, fault.New(fault.InvalidInput, "record %d is not a finished step of the agent's", seq).Next("Choose one from the session's timeline.")
	}
	for _, later := range slices.Backward(past.Actions[at+1:]) {
		if later.Sent {
			if err := checkUndone(ctx, c.Effects, person, later.Effect); err != nil {
				return nil, err
			}
		}
	}
	first := at
	for first > 0 && !past.Actions[first].Sent && !past.Actions[first].OnlyNavigated() {
		first--
	}
	start := past.Actions[first].Led
	if past.Actions[first].OnlyNavigated() {
		start = cmp.Or(past.Actions[first].Input.URL, past.Actions[first].Input.App)
	}
	if change.TokenMask.MatchString(start) {
		return nil, fault.New(fault.Conflict, "the replay would start at an address with a token, which the trail does not keep").Next("Return to a step after the next navigation.")
	}
	if past.HeldRead(start) {
		return nil, fault.New(fault.Conflict, "the replay would start at an address that writes when it is opened").Next("Return to a step after the next navigation.")
	}
	return &replay{person, past, start, past.Actions[first : at+1]}, nil
}

func checkUndone(ctx context.Context, effects *effect.Reader, person identity.Actor, id string) error {
	e, err := effects.Get(ctx, person, id)
	if err != nil || e.State == api.Compensated || e.State == api.Denied {
		return err
	}
	crossed := fault.New(fault.Conflict, "effect %s was sent after that step, and a replay cannot take it back", id)
	switch v := effects.View(e); {
	case v.Compensation != nil && v.Compensation.Action != nil:
		return crossed.Next("Undo it first: have the agent stage the action propose, with that effect.")
	case v.Compensation != nil:
		return crossed.Next("Undo it first: `interlock run %s %s --id %q`, or have the agent prepare that.", v.Target, v.Compensation.Operation, v.OperationID)
	case e.State == api.Committing || e.State == api.Unknown:
		return crossed.Next("Its outcome is not known yet, so it cannot be undone. Reconcile it first.")
	}
	return crossed.Next("No operation is declared to compensate for it, so only the target itself can undo it. Return to a later step.")
}

// run plays the steps in a fresh session, and checks that they arrive.
func (rp *replay) run(ctx context.Context, s *session) error {
	point := rp.steps[len(rp.steps)-1]
	if err := s.recorder.record(ctx, registry.Live, registry.Rewound{By: rp.by, From: rp.past.Scope.Session, To: point.Seq}); err != nil {
		return err
	}
	if was := rp.past.Scope.Terms; was != s.scope.Terms && was != s.target.Format1Terms() { // the steps were judged under those
		return fault.New(fault.Conflict, "the policy of %s has changed since that session", s.scope.Target).Next("Have the agent do the steps again.")
	}
	err := s.pipeline.goTo(ctx, rp.start)
	for i := 1; i < len(rp.steps) && err == nil; i++ {
		err = replayStep(ctx, s, rp.steps[i])
	}
	if err == nil {
		err = s.viewer.observe(ctx, surface.Query{}, false, &api.Result{})
	}
	if err != nil {
		return err
	}
	var differences []fault.Difference
	if led, _, _ := strings.Cut(point.Led, "#"); led != "" && withoutTokens(s.shownPage()) != withoutTokens(led) {
		differences = append(differences, fault.Difference{Kind: fault.OfPage, Expected: led, Seen: fault.Clip(s.shownPage(), 200)})
	} else if point.State != "" && stateOf(s.viewer.last, true) != point.State {
		differences = append(differences, fault.Difference{Kind: fault.OfForm, Expected: "as it was then", Seen: "showing other controls or values"})
	}
	return fault.Drifted("the replay did not arrive", differences...)
}

// replayStep does a step again as Interlock's own, so that any write of it is dropped.
func replayStep(ctx context.Context, s *session, step *timeline.Action) (err error) {
	if step.Status == timeline.Failed && step.Effect == "" || mayWriteByReading(step) || step.Kind == "propose" || step.Kind == "ask_person" {
		return nil
	}
	if !step.IsReplayable() {
		return fault.New(fault.Conflict, "the %s of record %d cannot be replayed: it was a person's, masked, or named no element", step.Kind, step.Seq).
			Next("Return to a step before it, or after the next navigation.")
	}
	a := surface.Action{Action: step.Input, Step: &surface.Locator{Role: step.Role, Name: step.Name}}
	if a.Ref, a.X, a.Y = "", nil, nil; a.Kind == "upload" {
		if a.Files, err = readUploads(s.target, a.Paths); err != nil {
			return err
		}
	}
	_, err = s.pipeline.perform(ctx, byInterlock, a)
	s.writes.dropLate()
	return err
}

// mayWriteByReading reports whether a step's write could be a GET, which a replay would take for a read.
func mayWriteByReading(step *timeline.Action) bool {
	return step.Reversibility == string(policy.Irreversible) || (policy.Act{Kind: step.Kind, Key: step.Input.Key, Role: step.Role, Name: step.Name}).Mark() >= signs.Changes && step.Role == "link" || step.Effect != "" && !entersData(step.Kind)
}

func withoutTokens(address string) string { return change.TokenMask.ReplaceAllString(address, "") }

// volatile is what differs between two loads of the same page.
var volatile = regexp.MustCompile(` \[ref=\w+\]| focused`)

// stateOf is a digest of a whole view's controls and their values, by which a replay knows that it has arrived.
func stateOf(view surface.View, whole bool) string {
	if !whole || view.Repeated {
		return ""
	}
	var controls []string
	for _, line := range view.Lines {
		if line.Ref != "" {
			controls = append(controls, volatile.ReplaceAllString(line.Text, ""))
		}
	}
	if controls == nil { // text is all that it has
		controls = []string{view.Text()}
	}
	return change.Hash(controls...)[:16]
}
