package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"interlock/internal/audit"
	"interlock/internal/authority"
	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/policy"
	"interlock/internal/surface"
	"interlock/internal/wire"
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
	if err := cmp.Or(s.see(ctx, group[0], plans[0]), s.record(ctx, "action", records...)); err != nil {
		return 1, err
	}
	if a := group[0]; by != byInterlock && (a.Kind != "wait" || a.ExpectWrite) {
		defer s.gate.Act(s.causeOf(a, plans[0]))()
	}
	s.trail.acted(group[0].Kind)
	var err error
	tried := 0
	for ; tried < len(plans) && err == nil && (tried == 0 || !s.gate.HasCaught()); tried++ {
		s.begin(group[tried], plans[tried], records[tried].(audit.Fields), true)
		err = plans[tried].Run(ctx)
		if s.attempt.broke = err != nil; err == nil && tried < len(plans)-1 {
			err = cmp.Or(s.surface.Settle(ctx, surface.Requests), s.permit(s.host.engine.DB.Read(ctx, s.tenant()), authority.Need{Read: true}))
		}
	}
	err = cmp.Or(err, s.surface.Settle(ctx, s.patience))
	s.attempt.wrote = s.gate.HasCaught()
	if err = cmp.Or(s.outcomeAtGate(), err); err != nil || tried < len(plans) {
		s.note("action.stopped", audit.Fields{"error": fault.From(err), "not_run": len(plans) - tried})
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
	}
	if err != nil && a.Kind == "press" {
		a.Key = change.Mask
	}
	facts := audit.Fields{"action": a, "element": plan.Element, "by": by, "observation": s.observation, "before": s.trail.latest, "class": decision.Class, "rule": decision.Rule, "page": s.broker.Scrubber().String(fault.Clip(s.page(), 2000))}
	if err != nil {
		facts["error"] = fault.From(err)
	}
	return plan, facts, err
}

func (s *session) causeOf(a surface.Action, plan surface.Plan) gate.Cause {
	if plan.Dialog != nil { // it carries on the action that opened the dialog
		s.destructive = s.destructive || policy.IsDestructiveText(plan.Dialog.Text)
	} else {
		s.destructive = s.actOf(a, plan).Class() == policy.Irreversible
	}
	controls := plan.Controls
	if entersData(a.Kind) || a.Kind == "type" || a.Kind == "paste" { // they were read before it changed them
		controls = slices.Clone(controls)
		for i := range controls {
			controls[i].Showing = nil
		}
	}
	return gate.Cause{Controls: controls, Destructive: s.destructive, Unseen: s.unseen}
}

func (s *session) actOf(a surface.Action, plan surface.Plan) policy.Act {
	page, _ := s.surface.Location()
	return policy.Act{
		Kind: a.Kind, Text: a.Typed(), Key: a.Key, URL: a.URL, Page: page,
		Role: plan.Element.Role, Name: plan.Element.Name, Credential: plan.Element.Credential,
		Challenge: plan.Element.Challenge, Autocomplete: plan.Element.Autocomplete, Form: s.form, Argv: a.Argv, Submits: plan.Element.Submits,
	}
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
