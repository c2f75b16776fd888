package session

import (
	"cmp"
	"context"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/report/timeline"
	"interlock/internal/surface"
)

// Rewind opens a fresh session for the same agent, and replays an earlier one up to the end of an action, with every write dropped.
// If the app asks for a sign-in, it returns the session paused, and carries on once a person has signed in.
func (h *Host) Rewind(ctx context.Context, person identity.Actor, id string, seq int64) (fresh string, err error) {
	if err := h.core.Authority.Check(ctx, person, authority.Command{Needs: identity.Administer, Class: authority.Stops, Sessions: []string{id}}); err != nil {
		return "", err
	}
	plan, err := planRewind(ctx, h.core, person, id, seq)
	if err != nil {
		return "", err
	}
	was := plan.past.Scope
	agent, err := h.core.Authority.Current(ctx, was.Actor)
	if err != nil {
		return "", fault.New(fault.Conflict, "%v", err).Next("Only that agent could use the new session.")
	}
	opened := &result{}
	if err := h.open(ctx, agent, api.OpenArgs{Target: was.Target, Task: was.Task, Resource: was.Resource, User: was.Who().User, Blank: true}, opened); err != nil {
		return "", err
	}
	s := h.live.find(person.Tenant, opened.Session)
	if s == nil {
		return "", ErrElsewhere
	}
	if err := h.finishRewind(ctx, s, plan); err != nil {
		return "", err
	}
	return opened.Session, nil
}

// finishRewind plays the way back, and then hands the old session's work to the fresh one.
func (h *Host) finishRewind(ctx context.Context, s *session, plan *rewind) error {
	paused, err := h.replayIn(ctx, s, func(ctx context.Context) error { return plan.run(ctx, s) })
	if paused {
		go func() {
			defer s.stopOnPanic()
			err := h.awaitResume(s.life.ctx, s)
			if err == nil {
				err = h.finishRewind(s.life.ctx, s, plan)
			}
			if err != nil {
				slog.Warn("a replay did not arrive", "session", s.scope.Session, "error", err)
				s.life.stop("error", "its replay did not arrive: "+err.Error())
			}
		}()
		return nil
	}
	if err != nil {
		s.life.stop("error", "its replay did not arrive: "+err.Error())
		return err
	}
	id, fresh := plan.past.Scope.Session, s.scope.Session
	point, _ := time.Parse(time.RFC3339, plan.steps[len(plan.steps)-1].Time) // Interlock wrote it
	if err := h.core.Oversight.Abandon(ctx, plan.by, id, fresh, point); err != nil {
		return err
	}
	if old := h.live.find(s.tenant(), id); old != nil {
		old.tell("rewound", "a person has returned to an earlier step; carry on in session "+fresh)
		_, _ = h.core.Oversight.Pause(ctx, plan.by, id, "its work goes on in session "+fresh) // it may just have ended
	}
	return nil
}

// A rewind is the way back to one point of an earlier session.
type rewind struct {
	by   identity.Actor
	past *timeline.Timeline
	// start is the address to open. Steps begins with the action that led there, and ends with the point.
	start string
	steps []*timeline.Action
}

// planRewind finds the way to the end of the action numbered seq. It refuses to cross a write that still stands.
func planRewind(ctx context.Context, c *core.Core, person identity.Actor, session string, seq int64) (*rewind, error) {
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
	return &rewind{person, past, start, past.Actions[first : at+1]}, nil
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
func (rw *rewind) run(ctx context.Context, s *session) error {
	point := rw.steps[len(rw.steps)-1]
	if err := s.recorder.record(ctx, registry.Live, registry.Rewound{By: rw.by, From: rw.past.Scope.Session, To: point.Seq}); err != nil {
		return err
	}
	if was := rw.past.Scope.Terms; was != s.scope.Terms && was != s.target.Format1Terms() { // the steps were judged under those
		return fault.New(fault.Conflict, "the policy of %s has changed since that session", s.scope.Target).Next("Have the agent do the steps again.")
	}
	steps, err := stepsOf(rw.steps[1:])
	if err == nil {
		err = s.replayer.open(ctx, rw.start, rw.steps[0].By == string(byInterlock) || rw.steps[0].By == string(byOperation) && !rw.steps[0].Sent)
	}
	if err == nil {
		err = s.replayer.pass(ctx, steps)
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
	} else if len(point.State) == stateLength && stateOf(s.viewer.last, true) != point.State {
		differences = append(differences, fault.Difference{Kind: fault.OfForm, Expected: "as it was then", Seen: "showing other controls or values"})
	}
	if differences == nil {
		return nil
	}
	if s.atSignIn(ctx) {
		return errSignedOut
	}
	return fault.From(fault.Drifted("the replay did not arrive", differences...)).Next("The app has changed since. Return to an earlier step, or have the agent start again.")
}

// stepsOf returns the agent's actions as steps. It leaves out a person's sign-in, which the replay asks for if it needs one.
func stepsOf(actions []*timeline.Action) (steps []step, err error) {
	for _, a := range actions {
		if a.Status == timeline.Failed && a.Effect == "" || a.Kind == "propose" || a.Kind == "ask_person" || a.Input.Kind == "" {
			continue
		}
		s, why := stepOf(a.Recorded)
		if a.By == string(byInterlock) {
			why = "it was a step of signing in"
		}
		if why != "" {
			return nil, fault.New(fault.Conflict, "the %s of record %d cannot be replayed: %s", a.Kind, a.Seq, why).Next("Return to a step before it, or after the next navigation.")
		}
		s.Wrote = a.Effect != "" && !entersData(a.Kind)
		steps = append(steps, s)
	}
	return steps, nil
}

func withoutTokens(address string) string { return change.TokenMask.ReplaceAllString(address, "") }

// volatile is what differs between two loads of the same page.
var volatile = regexp.MustCompile(` \[ref=\w+\]| focused`)

// tableLine is the line of a table or a list, which has a ref and is no control.
var tableLine = regexp.MustCompile(`(?m)^( *(?:table|grid|treegrid|list)(?: ".*")?) \[ref=\w+\]$`)

// stateLength tells a digest from the shorter ones of format 1, which covered links too and cannot be compared.
const stateLength = 20

// stateOf is a digest of a whole view's controls and their values, by which a replay knows that it has arrived.
// Links are left out, since they tell of times and counts.
func stateOf(view surface.View, whole bool) string {
	if !whole || view.Repeated {
		return ""
	}
	lines := slices.DeleteFunc(slices.Clone(view.Lines), func(line surface.Line) bool { return line.Ref == "" || tableLine.MatchString(line.Text) })
	if len(lines) == 0 { // text is all that it has
		return change.Hash(tableLine.ReplaceAllString(view.Text(), "$1"))[:stateLength]
	}
	var controls []string
	for _, line := range lines {
		if !strings.HasPrefix(strings.TrimLeft(line.Text, " -"), "link ") {
			controls = append(controls, volatile.ReplaceAllString(line.Text, ""))
		}
	}
	return change.Hash(controls...)[:stateLength]
}
