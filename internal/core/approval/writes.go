package approval

import (
	"slices"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/fault"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// Writes are the approvals of held writes. They name effects and digests, and hold no value.
type Writes struct{ records records }

// NewWrites returns the approvals of writes in a store.
func NewWrites(keys *keyring.Keyring) Writes { return Writes{records{keys}} }

// Give stores an approval, and returns its id. It is erased with the session of asker, which made the first write.
func (w Writes) Give(tx *store.Tx, asker authority.Scope, d Decision, writes []Write) (string, error) {
	a := &Approval{newRow(store.NewID("a"), store.OfWrites, asker.Session, asker, d.Time()), Detail{Decision: &Decision{By: d.By, At: d.At}, Writes: writes}}
	a.State, a.Answer = api.Authorized, api.Approved
	return a.ID, w.records.save(tx, a)
}

// Check returns nil if the approval covers exactly this write. Previous is the effect that must be sent before it, or "".
func (w Writes) Check(tx *store.Tx, id string, write Write) (previous string, err error) {
	a, err := w.records.load(tx, store.OfWrites, id)
	if err != nil {
		return "", err
	}
	switch i := slices.Index(a.Writes, write); {
	case i < 0:
		return "", fault.New(fault.Conflict, "approval %s does not cover this write, or has been erased", id).Next("Nothing was sent. Approve it again.")
	case i == 0:
		return "", nil
	default:
		return a.Writes[i-1].Effect, nil
	}
}
