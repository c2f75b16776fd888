package change

import "interlock/internal/fault"

// Fixed gives Edit to a proposal that is approved as it is or not at all.
type Fixed struct{}

// Edit refuses.
func (Fixed) Edit([]Edit) (Proposal, error) {
	return nil, fault.New(fault.InvalidInput, "this change cannot be edited").Next("Nothing was sent. Approve it as it is, or reject it.")
}
