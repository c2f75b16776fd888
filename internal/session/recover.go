package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

const recalledActions = 5

// An attempt is the latest action of the agent or an operation, and how far it got.
type attempt struct {
	action surface.Action
	plan   surface.Plan
	played int // steps of the operation that have run, this one included

	ran, broke bool // its input was given; and failed
	wrote      bool // the gate caught a write
	lostPage   bool // the page was replaced by an error
	byPage     bool // the gate refused what the page did by itself
}

// begin notes an action as it is refused, or starts to run. Facts are its record.
func (s *session) begin(a surface.Action, plan surface.Plan, facts audit.Fields, runs bool) {
	if facts["by"] == byInterlock {
		s.attempt = attempt{}
		return
	}
	s.attempt = attempt{action: a, plan: plan, ran: runs, played: s.attempt.played}
	if runs && s.playing != "" {
		s.attempt.played++
	}
	s.recalled = append(s.recalled[max(0, len(s.recalled)+1-recalledActions):], audit.Fields{"action": facts["action"], "element": plan.Element, "ran": runs})
	s.track(a, plan.Element)
}

// notFailures stop a batch without anything having gone wrong on the page.
var notFailures = []fault.Code{fault.SessionEnded, fault.SwitchedOff, fault.NeedsPerson, fault.EffectPending, fault.LimitReached, fault.Unavailable}

// recoverFrom keeps the evidence of a failed action, then tries one remedy. If that fails, the session waits for a person.
func (s *session) recoverFrom(ctx context.Context, cause error) {
	failure, failed := fault.From(cause).Scrubbed(s.broker.Redact), s.attempt
	if ctx.Err() != nil || slices.Contains(notFailures, failure.Code) {
		return
	}
	defer func() { s.attempt.byPage = failed.byPage }()
	if !s.trail.current {
		s.picture(ctx)
	}
	s.note("action.failed", audit.Fields{
		"screenshot": s.trail.latest, "last_actions": slices.Clone(s.recalled), "url": s.shownPage(),
		"expected": s.broker.Redact(failed.expectation()), "actual": failure,
	})
	if len(s.held) > 0 { // the page waits for its write
		return
	}
	deed, remedy := s.remedyFor(ctx, failed)
	if remedy == nil {
		return
	}
	s.gate.EndAct() // so that whatever the page writes in answer is dropped
	err := s.record(ctx, "recovery", audit.Fields{"remedy": deed})
	if err == nil {
		err = remedy(ctx)
	}
	if err == nil {
		s.tell(fault.Notice{Code: "recovered", Message: "after the error, Interlock chose to " + deed + ", and did; the action was not tried again"})
	} else if !slices.Contains(notFailures, fault.From(err).Code) {
		s.tell(fault.From(s.pause(ctx, "error", fmt.Sprintf("after an error, Interlock could not %s: %v", deed, err))).Notice())
	}
}

func (a attempt) expectation() string {
	on := a.plan.Element
	switch {
	case a.action.Kind == "":
		return "the action is allowed, and runs"
	case a.action.Kind == "navigate":
		return fault.Clip(a.action.URL, 200) + " opens"
	case a.action.Kind == "wait":
		return "what is waited for appears"
	case on.Role == "" && a.action.Step != nil:
		on.Role, on.Name = a.action.Step.Role, a.action.Step.Name
	case on.Role == "":
		return a.action.Kind + " takes effect"
	}
	return fmt.Sprintf("%s %q takes the %s", on.Role, on.Name, a.action.Kind)
}

// remedyFor returns nil where the page is as good as it was.
func (s *session) remedyFor(ctx context.Context, failed attempt) (deed string, remedy func(context.Context) error) {
	question, noDialog := s.surface.Plan(ctx, surface.Action{Kind: "dialog", Accept: new(false)})
	if noDialog != nil && failed.broke && failed.plan.Undo != nil { // a page cannot be read behind a dialog
		if undo, err := failed.plan.Undo(ctx); undo != nil || err != nil {
			return fmt.Sprintf("put back what %s %q held", failed.plan.Element.Role, failed.plan.Element.Name), func(ctx context.Context) error {
				if err != nil {
					return err
				}
				return s.runRemedy(ctx, undo)
			}
		}
	}
	reachedEnd := failed.wrote || failed.action.ExpectWrite
	switch {
	case noDialog == nil && failed.ran && failed.action.Kind != "wait":
		return "close the dialog", func(ctx context.Context) error { return s.runRemedy(ctx, question.Run) }
	case failed.lostPage, failed.played > 0 && !reachedEnd:
		return "go to the start page", func(ctx context.Context) error { return s.restart(ctx, failed.lostPage) }
	}
	return "", nil
}

func (s *session) runRemedy(ctx context.Context, run func(context.Context) error) error {
	s.trail.acted("recovery")
	if err := run(ctx); err != nil {
		return err
	}
	return s.surface.Settle(ctx, surface.Rendering)
}

func (s *session) restart(ctx context.Context, lost bool) error {
	start := cmp.Or(s.target.Home(s.scope.Resource), s.page())
	if address, _ := wire.Resolve(s.target.Base(), start); lost && address == s.page() {
		return fault.New(fault.Unreachable, "that is the page that failed")
	}
	if err := s.goTo(ctx, start); err != nil {
		return err
	}
	// A half-filled form asks before it is left.
	if question, noDialog := s.surface.Plan(ctx, surface.Action{Kind: "dialog", Accept: new(true)}); noDialog == nil && question.Dialog.Kind == "beforeunload" {
		if err := s.runRemedy(ctx, question.Run); err != nil {
			return err
		}
		return s.outcomeAtGate()
	}
	return nil
}
