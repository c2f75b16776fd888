package approval

import (
	"fmt"
	"strings"

	"interlock/api"
	"interlock/internal/fault"
)

// leaveOut takes rows out of a table, so that all that reads Rows sees only the rest. Its digest becomes theirs.
func (a *Approval) leaveOut(ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	unwanted := map[string]bool{}
	for _, id := range ids {
		unwanted[id] = true
	}
	var kept, out []api.Row
	for _, row := range a.Rows {
		if unwanted[row.ID] {
			out = append(out, row)
		} else {
			kept = append(kept, row)
		}
	}
	switch {
	case len(out) != len(unwanted):
		return fault.New(fault.InvalidInput, "a row to leave out is not in the table").Next("Nothing was approved. Look at the table again.")
	case len(kept) == 0:
		return fault.New(fault.InvalidInput, "every row is left out").Next("Nothing was approved. Put some back, or reject the table.")
	}
	_, request, _ := strings.Cut(a.Subject.Summary, " ")
	a.Rows, a.LeftOut = kept, out
	a.Subject = Subject{Summary: fmt.Sprint(len(kept), " ", request), Digest: tableDigest(a.Scope, a.terms(), kept)}
	return nil
}
