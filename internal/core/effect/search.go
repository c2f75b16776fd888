package effect

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"interlock/api"
	"interlock/internal/core/identity"
	"interlock/internal/core/search"
	"interlock/internal/fault"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// Search returns the selected effects that match a query and are within a person's reach, in no order. An erased one matches nothing.
func (rd *Reader) Search(ctx context.Context, person identity.Actor, filter store.InboxFilter, q search.Query) (found []store.InboxEntry, err error) {
	if err := person.Require(identity.Read); err != nil {
		return nil, err
	}
	tx, m, boxes := rd.records.db.Read(ctx, person.Tenant), q.Matcher(), map[string]keyring.Box{}
	consider := func(e *Effect) {
		//without:search-reach person.Reach = identity.Reach{}
		if e.within(person.Reach) && e.matches(m) {
			found = append(found, store.InboxEntry{ID: e.ID, Kind: store.OfWrites, Session: e.SessionID, CreatedAt: e.CreatedAt})
		}
	}
	var reloaded []string // the large and the damaged, for which the row is not enough
	e, content := &Effect{}, []byte{}
	err = tx.ScanEffects(filter, string(keyring.Records), func(row store.Effect, wrappedKey []byte) (err error) {
		box, known := boxes[row.SessionID]
		if !known {
			if box, err = rd.records.keys.BoxOf(tx, row.SessionID, keyring.Records, wrappedKey); err != nil {
				return err
			}
			boxes[row.SessionID] = box
		}
		*e = Effect{Effect: row}
		switch content, err = box.OpenInto(content, e.binding(), row.Content); {
		case errors.Is(err, keyring.ErrDamaged), bytes.Contains(content, []byte(`whole":"w_`)):
			reloaded = append(reloaded, e.ID)
		case m.MayMatch(content) || q.Text == e.ID:
			if err := json.Unmarshal(content, &e.Detail); err != nil {
				return err
			}
			consider(e)
		}
		return nil
	})
	for i := 0; i < len(reloaded) && err == nil; i++ {
		if e, err = rd.GetWhole(ctx, person, reloaded[i]); err == nil && !e.Erased() {
			consider(e)
		} else if fault.Is(err, fault.NotFound) {
			err = nil
		}
	}
	return found, err
}

func (e *Effect) matches(m *search.Matcher) bool {
	if !m.Agent(e.Scope) || !m.Approver(e.Decision, e.Reconciliation) {
		return false
	}
	w, sent := cmp.Or(e.Write, &Write{}), cmp.Or(e.Sending, &Sending{})
	inChange := func(c api.Change) bool { return m.Text(c.Label, c.Before, c.After) }
	inField := func(f api.Field) bool { return m.Text(f.Value, f.Option) }
	return m.Scope(e.Scope) || m.Text(e.ID, e.Operation, e.OperationID, e.Purpose, e.Explanation, w.Line(), w.Subject.Control, w.Subject.Record, w.Subject.Question) ||
		slices.ContainsFunc(w.Changes, inChange) || slices.ContainsFunc(sent.Changes, inChange) ||
		slices.ContainsFunc(w.Fields, inField) || slices.ContainsFunc(sent.Fields, inField) ||
		m.Value(map[string]any(e.Params)) || e.Reconciliation != nil && m.Text(e.Reconciliation.Note)
}
