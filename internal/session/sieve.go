package session

import (
	"context"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/shape"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/policy"
)

// A sieve picks an operation's write out of all that its steps cause.
type sieve struct {
	op     *policy.Operation
	params policy.Params
	// keeps is set if the write is to become no effect, and is kept as found instead.
	keeps bool
	found *effect.Caught
	// repeats counts the times that the page made it again.
	repeats int
	// nearest is the dropped write that differed least, and mismatch says how.
	nearest  *effect.Caught
	mismatch *fault.Error
}

// sift drops every write but the operation's own, and returns that unless the sieve keeps it.
func (w *writes) sift(ctx context.Context, caught []change.Proposal) (own []change.Proposal) {
	s := w.operation.sieve
	for _, p := range caught {
		c := p.Change()
		mismatch := fault.From(s.op.Match(c, s.params))
		switch {
		case mismatch == nil && !s.keeps:
			own = append(own, p)
			continue
		case mismatch == nil && s.found == nil:
			s.found = new(w.caughtOf(p))
			continue
		case mismatch == nil:
			s.repeats++
		case c.Likely == api.LikelyRead:
			w.questions.ask(ctx, shape.Of(c).Seen(c.Likely, false))
		case s.mismatch == nil || s.op.Routes(c) && (!s.op.Routes(s.nearest.Change()) || len(mismatch.Drift) <= len(s.mismatch.Drift)):
			s.nearest, s.mismatch = new(w.caughtOf(p)), mismatch
		}
		w.drop(p)
	}
	return own
}
