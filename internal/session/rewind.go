package session

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
	"interlock/internal/report/timeline"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

var passing = regexp.MustCompile(` \[ref=\w+\]| focused`)

// stateOf is a digest of a whole view's controls and their values, by which a replay knows that it has arrived.
func stateOf(view surface.View, whole bool) string {
	if !whole || view.Repeated {
		return ""
	}
	var controls []string
	for _, line := range view.Lines {
		if line.Ref != "" {
			controls = append(controls, passing.ReplaceAllString(line.Text, ""))
		}
	}
	if controls == nil { // text is all that it has
		controls = []string{view.Text()}
	}
	return change.Hash(controls...)[:16]
}

// Rewind opens a fresh session for the same agent, and replays an earlier one up to the end of an action, with every write dropped.
func (h *Host) Rewind(ctx context.Context, person identity.Actor, id string, seq int64) (fresh string, err error) {
	if err := person.Require(identity.Admin); err != nil {
		return "", err
	}
	if err := h.engine.Authority.CheckPerson(h.engine.DB.Read(ctx, person.Tenant), person); err != nil {
		return "", err
	}
	past, err := timeline.Read(ctx, h.engine, person, id)
	if err != nil {
		return "", err
	}
	start, steps, err := h.wayTo(ctx, person, past, seq)
	if err != nil {
		return "", err
	}
	was := past.Scope
	agent, err := identity.Current(h.engine.DB.Read(ctx, person.Tenant), was.Actor)
	if err != nil {
		return "", fault.New(fault.Conflict, "%v", err).Next("Only that agent could use the new session.")
	}
	opened := &Result{}
	if err := h.open(ctx, agent, OpenArgs{Target: was.Target, Task: was.Task, Resource: was.Resource, User: was.Who().User, Blank: true}, opened); err != nil {
		return "", err
	}
	err = h.within(ctx, agent, opened.Session, &Result{}, func(ctx context.Context, s *session) error {
		return s.replay(ctx, person, past, start, steps)
	})
	if s := h.find(person.Tenant, opened.Session); err != nil && s != nil {
		s.stop("error", "its replay did not arrive: "+err.Error())
		return "", err
	}
	if err == nil {
		err = h.engine.VoidUnsent(ctx, person.Tenant, id, "A person returned to an earlier step, so the work goes on in session "+opened.Session+".")
	}
	if old := h.find(person.Tenant, id); err == nil && old != nil {
		old.tell(fault.Notice{Code: "rewound", Message: "a person has returned to an earlier step; carry on in session " + opened.Session})
		_, _ = h.engine.Pause(ctx, person, id, "its work goes on in session "+opened.Session) // it may just have ended
	}
	return opened.Session, err
}

// wayTo returns the address to start at, and the actions from there up to the one numbered seq, which is last.
func (h *Host) wayTo(ctx context.Context, person identity.Actor, past *timeline.Timeline, seq int64) (start string, steps []*timeline.Action, err error) {
	at := slices.IndexFunc(past.Actions, func(a *timeline.Action) bool { return a.Seq == seq })
	if at < 0 || !past.Actions[at].IsPoint() {
		return "", nil, fault.New(fault.InvalidInput, "record %d is not a finished step of the agent's", seq).Next("Choose one from the session's timeline.")
	}
	for _, later := range slices.Backward(past.Actions[at+1:]) {
		if later.Sent {
			if err := h.checkUndone(ctx, person, later.Effect); err != nil {
				return "", nil, err
			}
		}
	}
	first := at
	for first > 0 && !past.Actions[first].Sent && !past.Actions[first].OnlyNavigated() {
		first--
	}
	start = past.Actions[first].Led
	if past.Actions[first].OnlyNavigated() {
		start = cmp.Or(past.Actions[first].Input.URL, past.Actions[first].Input.App)
	}
	if change.TokenMask.MatchString(start) {
		return "", nil, fault.New(fault.Conflict, "the replay would start at an address with a token, which the trail does not keep").Next("Return to a step after the next navigation.")
	}
	if past.HeldRead(start) {
		return "", nil, fault.New(fault.Conflict, "the replay would start at an address that writes when it is opened").Next("Return to a step after the next navigation.")
	}
	return start, past.Actions[first : at+1], nil
}

func (h *Host) checkUndone(ctx context.Context, person identity.Actor, id string) error {
	e, err := h.engine.Get(ctx, person, id)
	if err != nil || e.State == effect.Compensated || e.State == effect.Denied {
		return err
	}
	crossed := fault.New(fault.Conflict, "effect %s was sent after that step, and a replay cannot take it back", id)
	switch v := h.engine.View(e); {
	case v.Compensation != nil && v.Compensation.Action != nil:
		return crossed.Next("Undo it first: have the agent stage the action propose, with that effect.")
	case v.Compensation != nil:
		return crossed.Next("Undo it first: `interlock run %s %s --id %q`, or have the agent prepare that.", v.Target, v.Compensation.Operation, v.OperationID)
	case e.State == effect.Committing || e.State == effect.Unknown:
		return crossed.Next("Its outcome is not known yet, so it cannot be undone. Reconcile it first.")
	}
	return crossed.Next("No operation is declared to compensate for it, so only the target itself can undo it. Return to a later step.")
}

// mayWriteByReading reports whether a step's write could be a GET, which a replay, having no window, would take for a read.
func mayWriteByReading(step *timeline.Action) bool {
	return step.Reversibility == string(policy.Irreversible) || (policy.Act{Kind: step.Kind, Key: step.Input.Key, Role: step.Role, Name: step.Name}).Mark() >= signs.Changes && step.Role == "link" || step.Effect != "" && !entersData(step.Kind)
}

func (s *session) replay(ctx context.Context, person identity.Actor, past *timeline.Timeline, start string, steps []*timeline.Action) error {
	point := steps[len(steps)-1]
	if err := s.record(ctx, effect.SessionRewound, audit.Fields{"by": person, "from": past.Scope.Session, "to": point.Seq}); err != nil {
		return err
	}
	if was := past.Scope.Terms; was != s.scope.Terms && was != s.target.Format1Terms() { // the steps were judged under those
		return fault.New(fault.Conflict, "the policy of %s has changed since that session", s.scope.Target).Next("Have the agent do the steps again.")
	}
	err := s.goTo(ctx, start)
	for _, step := range steps[1:] {
		if err != nil || step.Status == timeline.Failed && step.Effect == "" || mayWriteByReading(step) || step.Kind == "propose" || step.Kind == "ask_person" {
			continue
		}
		a := step.Input
		if !step.IsReplayable() {
			return fault.New(fault.Conflict, "the %s of record %d cannot be replayed: it was a person's, masked, or named no element", step.Kind, step.Seq).Next("Return to a step before it, or after the next navigation.")
		}
		a.Ref, a.X, a.Y, a.Step = "", nil, nil, &surface.Locator{Role: step.Role, Name: step.Name}
		if a.Kind == "upload" {
			a.Files, err = readUploads(s.target, a.Paths)
		}
		if err == nil {
			_, err = s.perform(ctx, byInterlock, a) // which opens no window, so each write is dropped
			s.dropUnreported()
		}
	}
	if err != nil {
		return err
	}
	if err := s.observe(ctx, surface.Query{}, false, &Result{}); err != nil {
		return err
	}
	var differences []fault.Difference
	if led, _, _ := strings.Cut(point.Led, "#"); led != "" && withoutTokens(s.shownPage()) != withoutTokens(led) {
		differences = append(differences, fault.Difference{Kind: fault.OfPage, Expected: led, Seen: fault.Clip(s.shownPage(), 200)})
	} else if point.State != "" && stateOf(s.lastView, true) != point.State {
		differences = append(differences, fault.Difference{Kind: fault.OfForm, Expected: "as it was then", Seen: "showing other controls or values"})
	}
	return fault.Drifted("the replay did not arrive", differences...)
}

func withoutTokens(address string) string { return change.TokenMask.ReplaceAllString(address, "") }
