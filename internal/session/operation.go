package session

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"interlock/internal/change"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/policy"
)

func (s *session) prepare(ctx context.Context, args PrepareArgs, r *Result) error {
	en := s.host.engine
	op, err := s.target.Operation(args.Operation)
	if err != nil {
		return err
	}
	if s.scope.Level < policy.Write {
		return s.target.AllowAction("play")
	}
	if err := s.permit(en.DB.Read(ctx, s.tenant()), authority.Need{Operation: new(op.Name())}); err != nil {
		return err
	}
	if s.operation != "" && !s.target.Related(s.operation, op.Name()) {
		return fault.New(fault.Conflict, "this session is for %s", s.operation).Next("Open another session for %s.", op.Name())
	}
	row := effect.Row{ID: args.OperationID}
	if row.Params, err = WithDigests(s.target, op, args.Params); err != nil {
		return err
	}
	e, err := en.Find(ctx, s.scope, op.Name(), row)
	if err == nil && e == nil && args.Ahead && !s.scope.Unattended(op) {
		e, err = en.AskAhead(ctx, s.scope, op, []effect.Row{row})
	}
	if err == nil && (e == nil || e.State == effect.Authorized) {
		e, err = en.Prepare(ctx, s.scope, op, row)
	}
	if err != nil {
		return err
	}
	if e.SessionID != s.scope.Session && e.Unsent() && !e.Standing() {
		s.tell(fault.Notice{Code: "other_session", Message: "that id is in use in session " + e.SessionID + "; carry on there, or close it and prepare again"})
	}
	s.operation, r.Observation = op.Name(), s.observation
	if e.State == effect.Prepared && e.SessionID == s.scope.Session {
		s.follow(e)
	} else {
		s.follow(nil)
	}
	if e.Standing() {
		s.mu.Lock()
		s.pace.table = e.ID
		s.mu.Unlock()
	}
	s.report(r, e)
	return nil
}

// WithDigests returns the parameters with the digest of each file that they name, so that an approval covers its bytes.
func WithDigests(target *policy.Target, op *policy.Operation, params policy.Params) (policy.Params, error) {
	if err := op.Validate(params); err != nil {
		return nil, err
	}
	params = maps.Clone(params)
	for _, name := range op.Files() {
		files, err := readUploads(target, []string{params[name].(string)})
		if err != nil {
			return nil, err
		}
		params[name+policy.DigestSuffix] = fmt.Sprintf("%x", sha256.Sum256(files[0].Data))
	}
	return params, nil
}

// matchDeclared gives each prepared effect the write that matches it, and refuses all other writes.
func (s *session) matchDeclared(ctx context.Context, caught []change.Proposal, r *Result) (refusals []error) {
	open, err := s.host.engine.Open(ctx, s.scope)
	if err != nil {
		refusals = append(refusals, err)
	}
	prepared := slices.DeleteFunc(open, func(e *effect.Effect) bool { return e.State != effect.Prepared || s.playing != "" && e.ID != s.playing })
	taken := false
	for _, e := range prepared {
		op := s.target.Operations[e.Operation]
		matches := slices.DeleteFunc(slices.Clone(caught), func(p change.Proposal) bool { return op.Match(p.Change(), e.Params) != nil })
		if len(matches) == 0 {
			continue
		}
		err := s.checkConfirmed(e)
		if len(matches) > 1 && e.Unwatched() {
			err = fault.Drifted("with no person to choose, the page must make its write exactly once",
				fault.Difference{Kind: fault.OfRequest, Expected: "made once", Seen: fmt.Sprintf("made %d times", len(matches))})
		}
		taken = true
		if err == nil {
			caught = slices.DeleteFunc(caught, func(p change.Proposal) bool { return p == matches[0] })
			err = s.propose(ctx, e, matches[0])
		}
		if effect.Ends(err) {
			err = s.deny(ctx, e, r, err)
		}
		refusals = append(refusals, err)
	}
	slices.Reverse(prepared)
	for _, p := range caught {
		p.Drop()
		c := p.Change()
		meant := slices.IndexFunc(prepared, func(e *effect.Effect) bool {
			return s.target.Operations[e.Operation].Routes(c)
		})
		if meant >= 0 && !taken && !c.Late {
			e := prepared[meant]
			drift := s.target.Operations[e.Operation].Match(c, e.Params)
			refusals = slices.Insert(refusals, 0, s.deny(ctx, e, r, drift))
			taken = true
			continue
		}
		if c.Late { // as an autosave is, which is no sign that the page has changed
			s.tell(fault.Notice{Code: "write_dropped", Message: fault.Clip(c.Summary(), 200) + " came late, is not the write of a prepared operation, and was dropped"})
			continue
		}
		undeclared := fault.New(fault.Drift, "%s is not the write of a prepared operation, and was not sent", fault.Clip(c.Summary(), 200)).
			Next("On %s, every write needs prepare_interface_action first. If the page makes this one by itself, the policy needs a rule for it.", s.target.Name())
		undeclared.Drift = []fault.Difference{{Kind: fault.OfRequest, Seen: fault.Clip(c.Summary(), 200)}}
		refusals = append(refusals, undeclared)
	}
	return refusals
}

// deny ends a prepared effect, and returns the cause.
func (s *session) deny(ctx context.Context, e *effect.Effect, r *Result, cause error) error {
	denied, err := s.host.engine.Deny(ctx, e, fault.From(cause).Scrubbed(s.broker.Redact))
	if err != nil {
		return errors.Join(cause, err)
	}
	s.follow(nil)
	s.report(r, denied)
	return cause
}
