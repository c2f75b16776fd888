package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/core/authority"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
	"interlock/internal/storage/audit"
	"interlock/internal/surface"
)

// perform is the path of every input to the surface: check, record, act, settle.
// The actions of a group share one flush to disk, and each checks its target
// again as it runs. It returns how many it tried.
func (s *session) perform(ctx context.Context, by author, group ...surface.Action) (int, error) {
	s.tellRefusals(s.gate.Refusals())
	s.blockedAssets = nil
	var plans []surface.Plan
	var records []any
	for i, a := range group {
		if a.Follows = i > 0; i == 0 {
			for _, next := range group[1:] {
				a.Ahead = append(a.Ahead, next.Ref)
			}
		}
		plan, facts, err := s.check(ctx, a, by)
		if err != nil && i > 0 {
			break // the actions before it may yet make it possible
		} else if err != nil {
			s.note("action.refused", facts)
			s.begin(a, plan, facts, false)
			return 1, err
		}
		plans, records = append(plans, plan), append(records, facts)
	}
	if s.trail.midBatch = s.trail.midBatch && !s.unseen || s.target.Strict(); s.trail.overlaps(group[0].Kind, plans[0].Element) {
		records[0].(audit.Fields)["before_overlaps"] = true
	}
	if err := s.see(ctx, group[0], plans[0]); err != nil {
		return 1, err
	}
	if err := s.record(ctx, "action", records...); err != nil {
		return 1, err
	}
	if a := group[0]; by != byAgent && a.Kind == "navigate" {
		s.gate.Choose(a.URL)
	}
	if a := group[0]; by != byInterlock && (a.Kind != "wait" || a.ExpectWrite) {
		cause := s.causeOf(a, plans[0])
		if cause.Entries = s.entriesOf(group, plans); by == byOperation && cause.Mark < signs.Destroys {
			cause.Mark = signs.Unmarked // the operation's author has said which request is its write
		}
		defer s.gate.Act(cause)()
	}
	s.trail.acted(group[0].Kind)
	var err error
	tried := 0
	for ; tried < len(plans) && err == nil && (tried == 0 || !s.gate.HasCaught()); tried++ {
		s.begin(group[tried], plans[tried], records[tried].(audit.Fields), true)
		err = plans[tried].Run(ctx)
		if s.attempt.broke = err != nil; err == nil && tried < len(plans)-1 {
			if err = s.surface.Settle(ctx, surface.Requests); err == nil {
				err = s.permit(s.host.engine.DB.Read(ctx, s.tenant()), authority.Need{Read: true})
			}
		}
	}
	settleErr := s.surface.Settle(ctx, s.patience) // even a failed action may have set something going
	s.attempt.wrote = s.gate.HasCaught()
	refusal := s.outcomeAtGate()
	if err = cmp.Or(refusal, err, settleErr); err != nil || tried < len(plans) {
		s.note("action.stopped", audit.Fields{"error": s.redacted(err), "not_run": len(plans) - tried})
	}
	return tried, err
}

// check plans an action, and returns what to record of it.
func (s *session) check(ctx context.Context, a surface.Action, by author) (surface.Plan, audit.Fields, error) {
	if a.Kind == "wait" && a.Seconds == 0 {
		if a.Seconds = 1; a.Typed() != "" || a.ExpectWrite {
			a.Seconds = 10
		}
	}
	plan, err := s.surface.Plan(ctx, a)
	if !a.Follows {
		s.form = plan.Controls
	}
	s.learnTokens(a, plan)
	if err == nil && by != byInterlock && plan.Element.BesideChallenge { // it may have come since the last look
		err = s.meetChallenge(ctx)
	}
	if err == nil && a.Secret && !plan.Element.Credential {
		err = fault.New(fault.LoginFailed, "the program is not asking for a password, so the secret was not typed").Next("Put a wait for its prompt before that step of the login.")
	}
	var decision policy.ActDecision
	if err == nil && by != byInterlock {
		if decision = s.target.DecideAct(s.actOf(a, plan)); decision.Fault != nil {
			err = decision.Fault
		} else if decision.NeedsGrant {
			err = s.permit(s.host.engine.DB.Read(ctx, s.tenant()), authority.Need{Grant: true})
		}
	}
	// What a refused action would have typed may be a guess at a password.
	if a.Text != nil && (err != nil || plan.Element.Masked || plan.Dialog != nil) {
		a.Text = new(change.Mask)
	} else if a.Text != nil {
		a.Text = new(signs.MaskCards(signs.Field{Label: plan.Element.Name, Value: *a.Text}))
	}
	a.URL = s.broker.RedactURL(a.URL)
	if err != nil && a.Kind == "press" {
		a.Key = change.Mask
	}
	facts := audit.Fields{"action": a, "element": plan.Element, "by": by, "observation": s.observation, "before": s.trail.latest, "class": decision.Class, "rule": decision.Rule, "page": s.shownPage()}
	if err != nil {
		facts["error"] = s.redacted(err)
	}
	return plan, facts, err
}

// outcomeAtGate returns the refusal that made the action fail, if any. The others become notices.
func (s *session) outcomeAtGate() error {
	refusals := s.gate.Refusals()
	shown, requested := s.surface.Location()
	page, _ := wire.ParseURL(requested)
	i := slices.IndexFunc(refusals, func(r gate.Refusal) bool {
		return r.Fault.Code != policy.Dropped && r.Fault.Code != policy.AssetDenied && (r.URL == page.String() || r.Write && r.Fault.Code != fault.DestinationDenied)
	})
	s.tellRefusals(refusals)
	if i < 0 {
		return nil
	}
	navigation := refusals[i].URL == page.String()
	s.attempt.byPage = s.attempt.causedByPage(navigation)
	s.attempt.lostPage = navigation && shown == requested && refusals[i].Fault.Code == fault.Unreachable
	return refusals[i].Fault
}

// tellRefusals gives all newly blocked asset origins one notice.
func (s *session) tellRefusals(refusals []gate.Refusal) {
	told := len(s.blockedAssets)
	for _, r := range refusals {
		if r.Fault.Code != policy.AssetDenied {
			s.tell(r.Fault.Notice())
		} else if !slices.Contains(s.blockedAssets, r.Fault.Message) {
			s.blockedAssets = append(s.blockedAssets, r.Fault.Message)
		}
	}
	if origins := s.blockedAssets[told:]; len(origins) > 0 {
		s.tell(fault.New(fault.DestinationDenied, "the page was refused files from other origins").
			Next("`assets: [%s]` in the policy, or --allow-assets, would admit them.", fault.Clip(strings.Join(origins, ", "), 400)).Notice())
	}
}
