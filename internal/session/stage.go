package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"interlock/internal/audit"
	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/policy"
	"interlock/internal/surface"
	"interlock/internal/wire"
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
	err := s.admitBatch(args)
	if err == nil {
		err = s.runBatch(ctx, args.Actions, r)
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
	// A stale agent needs the whole view, not its changes.
	return cmp.Or(s.observe(ctx, surface.Query{}, !fault.Is(err, fault.StaleObservation), r), err)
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
	needsNoView := len(args.Actions) == 1 && slices.Contains([]string{"navigate", "discard"}, args.Actions[0].Kind)
	switch {
	case args.Observation == nil && needsNoView:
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
	for i, a := range batch {
		var err error
		isLast := i == len(batch)-1
		switch {
		case time.Since(started) > batchTime:
			err = fault.New(fault.LimitReached, "the batch has run for %s", batchTime).Next("Those before this one were done. Send the rest again.")
		case a.Kind == "discard":
			err = s.discard(ctx, a.Effect, r)
		case a.Kind == "play":
			err = s.play(ctx, a.Effect, r)
		default:
			err = s.act(ctx, a, byAgent, isLast || a.Kind != "fill", r)
		}
		if err != nil {
			return numbered(err, i, batch)
		}
		if r.hasHeldWrite() && !isLast {
			s.tell(fault.Notice{Code: "batch_stopped", Message: fmt.Sprintf("a write is held, so the actions after number %d were not run", i+1)})
			break
		}
	}
	return nil
}

// act runs one action for the agent, and puts the writes that it causes in r.
func (s *session) act(ctx context.Context, a surface.Action, by author, render bool, r *Result) error {
	if s.actions++; s.actions > maxActions {
		s.stop("actions", fmt.Sprintf("it reached its limit of %d actions", maxActions))
		return context.Cause(s.life)
	}
	if err := s.dropHeld(ctx); err != nil {
		return err
	}
	// A write that came after the last result is what a wait is waiting for. To any other action it is stale.
	if a.Kind != "wait" {
		s.dropUnreported()
	} else if err := s.collect(ctx, r); err != nil || r.hasHeldWrite() {
		return err
	}
	err := s.askConsent(ctx, a, r)
	switch shown, _ := s.surface.Location(); a.Kind {
	case "navigate":
		a.URL, err = s.resolve(ctx, shown, a.URL)
	case "upload":
		a.Files, err = s.readUploads(a.Paths)
	}
	if err != nil {
		return err
	}
	if !s.pictured && (a.Kind != "fill" || s.lastKind != "fill") { // a run of fills shares one pair of screenshots
		s.picture(ctx)
	}
	s.lastKind = a.Kind
	patience := surface.Requests
	if render {
		patience = surface.Rendering
	}
	err = s.perform(ctx, a, by, patience)
	return cmp.Or(s.collect(ctx, r), err)
}

// resolve makes an address absolute, and keeps the browser from any scheme that the gate would not see.
func (s *session) resolve(ctx context.Context, shown, address string) (string, error) {
	if !strings.HasPrefix(shown, "http") {
		shown = s.target.Base()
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

// perform is the path of every input to the surface: check, record, act, settle.
func (s *session) perform(ctx context.Context, a surface.Action, by author, patience surface.Patience) error {
	if a.Kind == "wait" && a.Seconds == 0 {
		if a.Seconds = 1; a.Typed() != "" || a.ExpectWrite {
			a.Seconds = 10
		}
	}
	s.tellRefusals(s.gate.Refusals())
	plan, err := s.surface.Plan(ctx, a)
	if err == nil && by != byInterlock {
		err = prohibit(a, plan)
	}
	described := a
	if a.Text != nil && (err != nil || plan.Element.Masked || plan.Dialog != nil) {
		described.Text = new(change.Mask)
	}
	if err != nil && a.Kind == "press" {
		described.Key = change.Mask
	}
	facts := audit.Fields{"action": described, "element": plan.Element, "by": by, "observation": s.observation, "before": s.screenshot}
	if err != nil {
		facts["error"] = fault.From(err)
		s.note("action.refused", facts)
		return err
	}
	if err := s.record(ctx, "action", facts); err != nil {
		return err
	}
	if by != byInterlock && (a.Kind != "wait" || a.ExpectWrite) {
		activates := a.Kind == "click" || a.Kind == "press" || a.Kind == "navigate"
		destructive := activates && plan.Element.Role != "textbox" && policy.IsDestructiveControl(plan.Element.Name)
		if plan.Dialog != nil {
			destructive = s.destructive || policy.IsDestructiveText(plan.Dialog.Text)
		}
		s.destructive = destructive
		defer s.gate.Act(gate.Cause{Controls: plan.Controls, Destructive: destructive})()
	}
	s.pictured = false
	err = plan.Run(ctx)
	err = cmp.Or(err, s.surface.Settle(ctx, patience))
	err = cmp.Or(s.outcomeAtGate(), err)
	if err != nil {
		s.note("action.failed", audit.Fields{"error": fault.From(err)})
	}
	return err
}

// prohibit refuses what no level or policy allows an agent.
func prohibit(a surface.Action, plan surface.Plan) error {
	movesOn := a.Kind == "press" && slices.Contains([]string{"tab", "shift+tab", "enter", "escape"}, strings.ToLower(a.Key))
	if plan.Element.Credential && !movesOn && slices.Contains([]string{"fill", "type", "press", "paste", "select"}, a.Kind) {
		return fault.New(fault.Prohibited, "%s %q takes a credential, and an agent never enters one", plan.Element.Role, plan.Element.Name).
			Next("The user can declare a login in the policy, and the broker will sign in.")
	}
	return nil
}

// outcomeAtGate returns the refusal that made the action fail, if any. The others become notices.
func (s *session) outcomeAtGate() error {
	refusals := s.gate.Refusals()
	_, requested := s.surface.Location()
	page, _ := wire.ParseURL(requested)
	i := slices.IndexFunc(refusals, func(r gate.Refusal) bool {
		return r.Fault.Code != policy.Dropped && r.Fault.Code != policy.AssetDenied && (r.URL == page.String() || r.Write && r.Fault.Code != fault.DestinationDenied)
	})
	s.tellRefusals(refusals)
	if i < 0 {
		return nil
	}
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
