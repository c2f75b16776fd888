package effect

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/approval"
	"interlock/internal/core/identity"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// readingGap is how long one record stands for a person's repeated looks at the same thing.
const readingGap = time.Minute

// A Reader returns effects to those who may see them.
type Reader struct {
	records *records

	mu      sync.Mutex
	since   time.Time // at most readingGap ago
	hasRead map[[3]string]bool
}

// Get returns an effect: to an agent only its own, and to a person any within their reach.
func (rd *Reader) Get(ctx context.Context, actor identity.Actor, id string) (*Effect, error) {
	tx := rd.records.db.Read(ctx, actor.Tenant)
	e, err := rd.records.load(tx, id)
	if err != nil {
		return nil, err
	}
	session, err := tx.Session(e.SessionID) // the effect's own scope may be erased
	if err != nil {
		return nil, err
	}
	target := e.Scope.Target
	if e.Erased() {
		target = session.Target
	}
	if !approval.MaySee(actor, session.ActorID, target, e.Operation) {
		return nil, approval.NotFound(id)
	}
	return e, nil
}

// GetWhole is Get with every field in full, however large.
func (rd *Reader) GetWhole(ctx context.Context, actor identity.Actor, id string) (*Effect, error) {
	r := rd.records
	e, err := rd.Get(ctx, actor, id)
	if err == nil && e.Write != nil && e.Write.Whole != "" {
		e.Write.Fields, err = r.loadFields(r.read(ctx, e), e.SessionID, e.Write.Whole)
	}
	if err == nil && e.Sending != nil && e.Sending.Whole != "" {
		e.Sending.Fields, err = r.loadFields(r.read(ctx, e), e.SessionID, e.Sending.Whole)
	}
	if err != nil {
		return nil, err
	}
	return e, nil
}

// Show is GetWhole for a person who is about to see the effect's values, and any warning. It logs that they did.
func (rd *Reader) Show(ctx context.Context, person identity.Actor, id string) (*Effect, error) {
	e, err := rd.GetWhole(ctx, person, id)
	if err != nil {
		return nil, err
	}
	if e.Approvable() && e.Write.Twin.isUnseen() && person.Can(identity.Decide) {
		if err := rd.records.markTwinSeen(ctx, e); err != nil {
			return nil, err
		}
		return rd.Show(ctx, person, id)
	}
	return e, rd.LogReading(ctx, person, id)
}

// LogReading records that a person reads the values of an effect or a table or, with no id, of a list of them.
func (rd *Reader) LogReading(ctx context.Context, person identity.Actor, id string) error {
	key := [3]string{person.Tenant, person.ID, id}
	rd.mu.Lock()
	defer rd.mu.Unlock()
	if time.Since(rd.since) > readingGap {
		rd.since, rd.hasRead = time.Now(), map[[3]string]bool{}
	}
	if rd.hasRead[key] {
		return nil
	}
	err := rd.records.log.Record(ctx, person.Tenant, audit.Entry{Content: valuesRead{id, person}})
	rd.hasRead[key] = err == nil
	return err
}

// List returns the selected effects that are within a person's reach. The limit applies before the reach does.
func (rd *Reader) List(ctx context.Context, person identity.Actor, filter store.EffectFilter) ([]*Effect, error) {
	if err := person.Require(identity.Read); err != nil {
		return nil, err
	}
	effects, err := rd.records.loadAll(rd.records.db.Read(ctx, person.Tenant), filter)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(effects, func(e *Effect) bool { return !e.within(person.Reach) }), nil
}

// AllWithin reports whether every effect of a session is within a person's reach.
func (rd *Reader) AllWithin(ctx context.Context, person identity.Actor, session string) (bool, error) {
	effects, err := rd.records.loadAll(rd.records.db.Read(ctx, person.Tenant), store.EffectFilter{Session: session})
	return err == nil && !slices.ContainsFunc(effects, func(e *Effect) bool { return !e.within(person.Reach) }), err
}

// Await returns the effect once done is true of it, or as it is after the timeout.
func (rd *Reader) Await(ctx context.Context, e *Effect, timeout time.Duration, done func(*Effect) bool) (*Effect, error) {
	return rd.records.await(ctx, e, timeout, done)
}

// View returns the effect as agents and people see it.
func (rd *Reader) View(e *Effect) api.Effect {
	v := api.Effect{
		ID: e.ID, Session: e.SessionID, State: e.State, Reason: e.Reason, Detail: e.Explanation, Target: e.Scope.Target,
		Operation: e.Operation, OperationID: e.OperationID, Params: e.Params, Postcondition: e.Postcondition,
		CreatedAt: audit.Timestamp(e.CreatedAt), Fields: []change.Field{}, Approval: e.Approval, Sent: e.Sent,
		Readback: e.Readback, VerifiedBy: e.VerifiedBy, Erased: e.Erased(),
		Drift: e.Drift, Ahead: e.TableID, Compensation: rd.records.compensation(e), Compensates: e.Compensates, CompensatedBy: e.CompensatedBy,
	}
	if !e.Erased() {
		v.ExpiresAt = audit.Timestamp(e.Scope.Expires.UnixMilli())
	}
	if e.Approval != api.ApprovalNone || e.Unresolved() {
		v.ApprovalURL = rd.records.urlOf(e.ID)
	}
	if w := e.Write; w != nil {
		v.Kind, v.Digest, v.Summary, v.Fields, v.Warning = string(w.Kind), w.Digest, w.Line(), w.Fields, w.warning()
		v.Likely, v.Changes, v.Purpose = w.Likely, w.Changes, e.Purpose
		if w.Subject != (api.Subject{}) {
			v.Subject = new(w.Subject)
		}
		for i := 0; i < len(w.Shapes) && !w.HasCode; i++ {
			v.Shapes = append(v.Shapes, w.Shapes[i].String())
		}
	}
	if e.Obstacle != nil && e.State == api.Staged {
		v.Reason, v.Detail = string(e.Obstacle.Code), e.Obstacle.Message
	}
	if e.WasQueued() {
		describeQueued(e, &v)
	}
	if s := e.Sending; s != nil {
		v.Params, v.Response, v.Reread, v.Returned = s.Params, s.Response, s.Reread, s.Returned
		if v.Edited = e.edited(); v.Edited || e.IsCall() {
			v.Fields, v.Changes = append([]change.Field{}, s.Fields...), s.Changes
		}
	}
	return v
}

// Together returns the held writes that the same action made, this one included, in the order that the page made them.
func (rd *Reader) Together(ctx context.Context, person identity.Actor, e *Effect) ([]*Effect, error) {
	if !e.Approvable() || e.Write.Act == "" || e.LikelyReads() {
		return nil, nil
	}
	held, err := rd.List(ctx, person, store.EffectFilter{Session: e.SessionID, States: []string{api.Staged, api.Queued}, OldestFirst: true})
	held = slices.DeleteFunc(held, func(other *Effect) bool {
		return !other.Approvable() || other.Write.Act != e.Write.Act || other.LikelyReads()
	})
	slices.SortStableFunc(held, func(a, b *Effect) int { return cmp.Compare(a.Write.Order, b.Write.Order) })
	return held, err
}
