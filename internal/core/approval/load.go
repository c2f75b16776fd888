package approval

import (
	"bytes"

	"interlock/internal/storage/store"
)

// manyRows is the size from which a table is worth keeping decrypted. It is loaded twice for each row that is sent.
const manyRows = 50

// Load returns a table to a caller that has checked who asks. The caller must not change its rows in place.
func (t *Tables) Load(tx *store.Tx, id string) (*Approval, error) {
	key := store.Ref{Tenant: tx.Tenant(), ID: id}
	if kept, has := t.opened.Load(key); has {
		table := kept.(Approval)
		now, err := tx.ApprovalStamp(store.OfTable, id)
		if err == nil && now.Version == table.Version && now.State == table.State && now.Answer == table.Answer &&
			len(now.Content) > 0 && bytes.HasPrefix(table.Content, now.Content) {
			return &table, nil
		}
	}
	table, err := t.records.load(tx, store.OfTable, id)
	if err == nil && len(table.Rows) >= manyRows {
		t.opened.Store(key, *table)
	}
	return table, err
}
