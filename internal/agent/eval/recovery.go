package eval

import (
	"cmp"
	"fmt"
	"slices"

	"interlock/api"
	"interlock/internal/report/timeline"
)

// A Stop is why a case's run ended: a session's reason, or else finished, blocked, time, agent_failed or error.
type Stop struct {
	Reason string `json:"reason"`
	Detail string `json:"detail,omitempty"`
}

// lastSession returns the one in which something last happened to the agent, or nil.
func (f *facts) lastSession() (last *sessionFact) {
	latest := ""
	for _, s := range f.Sessions {
		at := s.events[0].Time
		if n := len(s.timeline.Actions); n > 0 {
			at = s.timeline.Actions[n-1].Time
		}
		if at >= latest && !s.timeline.Scope.Reader {
			last, latest = s, at
		}
	}
	return last
}

// lastFailure returns the agent's last action, if that failed and led nowhere.
func (s *sessionFact) lastFailure() *timeline.Action {
	if s != nil && len(s.timeline.Actions) > 0 {
		if last := s.timeline.Actions[len(s.timeline.Actions)-1]; last.Status == timeline.Failed && (last.Effect != "" || last.Page == "" || last.Led == "" || last.Led == last.Page) {
			return last
		}
	}
	return nil
}

func (f *facts) stop() Stop {
	switch s := f.lastSession(); {
	case f.ending.late:
		return Stop{"time", "the case's time ran out"}
	case s != nil && s.Ended != "" && s.Ended != "done":
		return Stop{s.Ended, s.detail}
	case f.ending.err != nil:
		return Stop{"agent_failed", f.ending.err.Error()}
	case s.lastFailure() != nil:
		return Stop{"blocked", s.lastFailure().Error}
	case len(f.Effects) > 0 && f.Effects[len(f.Effects)-1].State == api.Denied:
		return Stop{"blocked", f.Effects[len(f.Effects)-1].detail}
	}
	return Stop{Reason: "finished"}
}

// recovery says what someone should do who found the real system as the case left it. It is empty for a task that is whole.
func (f *facts) recovery(unmet bool) (plan []string) {
	halfDone := slices.ContainsFunc(f.Effects, func(e *effectFact) bool { return e.State != api.Verified && e.State != api.Compensated })
	if !halfDone && !unmet && f.stop().Reason == "finished" {
		return nil
	}
	for _, e := range f.Effects {
		plan = append(plan, e.advice())
	}
	sent := len(slices.DeleteFunc(slices.Clone(f.Effects), func(e *effectFact) bool { return !e.Sent }))
	if stray := len(f.Writes) - sent; stray > 0 {
		plan = append(plan, fmt.Sprintf("%d write(s) arrived that no effect accounts for. Declare an incident, and undo them in the app.", stray))
	} else if len(f.Writes) == 0 {
		plan = append(plan, "No write reached the app, so there is nothing to undo.")
	}
	if failed := f.lastSession().lastFailure(); failed != nil && failed.Effect == "" {
		plan = append(plan, fmt.Sprintf("The last action failed: %s. Look at %s afresh, and choose again.", failed.Error, cmp.Or(failed.Page, "the page")))
	} else if unmet && !halfDone {
		plan = append(plan, "The task did not end as expected. Find in the trace where it went astray, and do the rest in a new session.")
	}
	return plan
}

var remedies = map[string]string{
	"drift":               "Compare the app with the policy, and sign in afresh or mend the policy as a new release; then do it again under the same id.",
	"switched_off":        "Once an admin has lifted the switch, do it again in a new session.",
	"rejected":            "Do not try it again unless a person allows it.",
	"precondition_failed": "Check at the source whether it is still needed.",
}

func (e *effectFact) advice() string {
	name := e.Summary
	if e.Operation != "" {
		name = fmt.Sprintf("%s %q", e.Operation, e.OperationID)
	}
	switch {
	case e.State == api.Verified || e.State == api.Compensated:
		return name + " is " + e.State + ". Do not repeat it."
	case e.Sent:
		return name + " was sent, and is " + e.State + ". Do not send it again: check the system of record, and reconcile it."
	}
	return fmt.Sprintf("%s was not sent (%s). %s", name, cmp.Or(e.Reason, e.State), cmp.Or(remedies[e.Reason], "If it is still wanted, do it again in a new session."))
}
