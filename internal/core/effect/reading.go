package effect

import (
	"context"
	"sync"
	"time"

	"interlock/internal/core/identity"
	"interlock/internal/storage/audit"
)

// readingGap is how long one record stands for a person's repeated looks at the same thing.
const readingGap = time.Minute

// readings remembers who has read what since a moment that is at most readingGap ago.
type readings struct {
	mu    sync.Mutex
	since time.Time
	noted map[[3]string]bool
}

// NoteReading records that a person reads the values of an effect or, with no id, of a list of them.
func (en *Engine) NoteReading(ctx context.Context, person identity.Actor, id string) error {
	r, key := &en.readings, [3]string{person.Tenant, person.ID, id}
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.since) > readingGap {
		r.since, r.noted = time.Now(), map[[3]string]bool{}
	}
	if r.noted[key] {
		return nil
	}
	err := en.Log.Record(ctx, person.Tenant, audit.Entry{Kind: "values.read", Content: audit.Fields{"effect": id, "by": person}})
	r.noted[key] = err == nil
	return err
}

// Show is GetWhole for a person who is about to see the effect's values, and any warning.
func (en *Engine) Show(ctx context.Context, person identity.Actor, id string) (*Effect, error) {
	e, err := en.GetWhole(ctx, person, id)
	if err != nil {
		return nil, err
	}
	if e.Approvable() && e.Write.Twin.isUnseen() && person.Require(identity.Approver) == nil {
		if err := en.markTwinSeen(ctx, e); err != nil {
			return nil, err
		}
		return en.Show(ctx, person, id)
	}
	return e, en.NoteReading(ctx, person, id)
}
