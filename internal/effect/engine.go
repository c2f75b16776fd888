package effect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"interlock/internal/audit"
	"interlock/internal/authority"
	"interlock/internal/evidence"
	"interlock/internal/fault"
	"interlock/internal/identity"
	"interlock/internal/keyring"
	"interlock/internal/policy"
	"interlock/internal/pulse"
	"interlock/internal/readback"
	"interlock/internal/store"
)

// pollInterval is how soon a change made by another process is seen.
const pollInterval = 100 * time.Millisecond

// Config is what an Engine works with.
type Config struct {
	DB        *store.Store
	Keys      *keyring.Keyring
	Log       *audit.Log
	Authority *authority.Authority
	Evidence  *evidence.Locker
	Sources   readback.Sources
	// ConsoleURL is where people decide, with no slash at its end.
	ConsoleURL string
	// Notify, if not nil, delivers an alert.
	Notify func(context.Context, Alert) error
}

// An Engine moves effects. It is safe for concurrent use, beside other nodes' engines.
type Engine struct {
	Config
	now      func() time.Time
	changed  pulse.Pulse
	life     context.Context
	stop     context.CancelFunc
	work     sync.WaitGroup
	queue    atomic.Pointer[store.Queue] // nil until the policy has a readback
	readings readings
}

// New returns an engine. Call Start before any write.
func New(config Config) *Engine {
	en := &Engine{Config: config, now: time.Now}
	en.life, en.stop = context.WithCancel(context.Background())
	return en
}

// Close waits for sends under way. Their readbacks are left for the next node.
func (en *Engine) Close() {
	en.stop()
	en.work.Wait()
	if queue := en.queue.Load(); queue != nil {
		queue.Stop()
	}
}

// background runs work that outlives its caller.
func (en *Engine) background(what string, do func(context.Context) error) {
	en.work.Go(func() {
		if err := do(en.life); err != nil && en.life.Err() == nil {
			slog.Warn(what+" failed", "error", err)
		}
	})
}

func (en *Engine) write(ctx context.Context, tenant string, do func(*store.Tx) error) error {
	defer en.changed.Fire()
	return en.DB.Write(ctx, tenant, do)
}

// update runs do on the effect as it is inside the transaction.
func (en *Engine) update(ctx context.Context, tenant, id string, do func(*store.Tx, *Effect) error) (e *Effect, err error) {
	err = en.write(ctx, tenant, func(tx *store.Tx) error {
		if e, err = en.load(tx, id); err != nil {
			return err
		}
		return do(tx, e)
	})
	if err != nil {
		return nil, err
	}
	return e, nil
}

func notFound(id string) error {
	return fault.New(fault.NotFound, "there is no effect %q", fault.Clip(id, 60)).Next("Use the id of an effect from an earlier result.")
}

func (en *Engine) load(tx *store.Tx, id string) (*Effect, error) {
	row, err := tx.Effect(id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, notFound(id)
	} else if err != nil {
		return nil, err
	}
	return en.open(tx, row)
}

func (en *Engine) open(tx *store.Tx, row store.Effect) (*Effect, error) {
	e := &Effect{Effect: row, tenant: tx.Tenant()}
	err := en.unseal(tx, row.SessionID, e.binding(), row.Content, &e.Detail)
	if errors.Is(err, keyring.ErrDestroyed) {
		e.Content, err = nil, nil
	}
	return e, err
}

// binding ties the content to the plain columns, so that no one without the
// key can approve or verify an effect by changing a column.
func (e *Effect) binding() string {
	return fmt.Sprintf("effect %s (%s, %s, %s, %s, %s)", e.ID, e.State, e.Approval, e.Sent, e.Readback, e.VerifiedBy)
}

func (en *Engine) seal(tx *store.Tx, session, name string, value any) ([]byte, error) {
	box, err := en.Keys.Writer(tx, session, keyring.Records)
	if err != nil {
		return nil, err
	}
	content, err := json.Marshal(value)
	return box.Seal(name, content), err
}

func (en *Engine) unseal(tx *store.Tx, session, name string, sealed []byte, into any) error {
	if sealed == nil {
		return keyring.ErrDestroyed
	}
	box, err := en.Keys.Reader(tx, session, keyring.Records)
	if err != nil {
		return err
	}
	content, err := box.Open(name, sealed)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, into)
}

func (en *Engine) loadAll(tx *store.Tx, filter store.EffectFilter) ([]*Effect, error) {
	rows, err := tx.Effects(filter)
	effects := make([]*Effect, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		effects[i], err = en.open(tx, rows[i])
	}
	return effects, err
}

// move is the only way that an effect is stored: along the path of states, if
// any, with its audit record, and only if no one else has changed it.
func (en *Engine) move(tx *store.Tx, e *Effect, event string, facts audit.Fields, path ...State) (err error) {
	record := audit.Fields{"effect": e.ID, "states": append([]State{e.State}, path...)}
	for _, next := range path {
		if !canMove(e.State, next) {
			return fault.New(fault.Conflict, "effect %s is %s, and cannot become %s", e.ID, e.State, next).Next("Look at the effect again.")
		}
		e.State = next
	}
	if maps.Copy(record, facts); e.Reason != "" {
		record["reason"], record["detail"] = e.Reason, e.Explanation
	}
	if e.Drift != nil {
		record["drift"] = e.Drift
	}
	if e.State == Verified || e.State == Compensated || e.State == Denied || e.State == Expired {
		free := []string{claimWrite, claimQuery, claimAhead}
		if e.Sent == SentNo && e.Approval != Rejected {
			free = append(free, claimOperation)
		}
		if err := tx.Release(e.ID, free...); err != nil {
			return err
		}
	}
	if e.State != Committing && e.Readback != ReadbackPending && !e.Standing() {
		e.DueAt = 0
	}
	if e.RecordSeq, err = en.Log.Append(tx, audit.Entry{Session: e.SessionID, Kind: "effect." + event, Content: record, Counts: en.counts(e, event, path)}); err != nil {
		return err
	}
	if !e.Erased() {
		if e.Content, err = en.seal(tx, e.SessionID, e.binding(), e.Detail); err != nil {
			return err
		}
	}
	if err := tx.SaveEffect(&e.Effect); err != nil || e.Compensates == "" || !slices.Contains(path, Verified) {
		return err
	}
	return en.markCompensated(tx, e)
}

// counts are what a move adds to the statistics.
func (en *Engine) counts(e *Effect, event string, path []State) map[string]int64 {
	counts, now := map[string]int64{}, en.now().UnixMilli()
	for _, state := range path {
		counts["state."+state] = 1
	}
	if len(path) > 0 && e.Reason != "" {
		counts["reason."+e.Reason] = 1
	}
	if e.Version == 0 && e.Rows == nil {
		counts["operation."+cmp.Or(e.Operation, "ad hoc")] = 1
	}
	if slices.Contains(path, Verified) {
		counts["ms.effect"] = now - e.CreatedAt
	}
	if (event == Approved || event == Rejected) && e.Write != nil {
		counts["ms.review"] = now - cmp.Or(e.Write.At, e.CreatedAt)
	}
	return counts
}

// finish ends an effect for a reason.
func (en *Engine) finish(tx *store.Tx, e *Effect, state State, reason, explanation string) error {
	e.Reason, e.Explanation = reason, explanation
	if e.Approval == ApprovalPending {
		e.Approval = ApprovalRequired
	}
	if e.Readback == ReadbackPending {
		e.Readback = ReadbackNone
	}
	return en.move(tx, e, state, nil, state)
}

// deny ends an unsent effect because of a fault.
func (en *Engine) deny(tx *store.Tx, e *Effect, cause *fault.Error) error {
	e.Drift = cause.Drift
	return en.finish(tx, e, Denied, string(cause.Code), cause.Message)
}

// Get returns an effect: any of the tenant's to a person, and only its own to an agent.
func (en *Engine) Get(ctx context.Context, actor identity.Actor, id string) (*Effect, error) {
	tx := en.DB.Read(ctx, actor.Tenant)
	e, err := en.load(tx, id)
	if err == nil && actor.Role != identity.Agent && !e.within(actor.Reach) {
		return nil, notFound(id)
	}
	if err != nil || actor.Role != identity.Agent {
		return e, err
	}
	session, err := tx.Session(e.SessionID)
	if err == nil && session.ActorID != actor.ID {
		return nil, notFound(id)
	}
	return e, err
}

// List returns the tenant's effects.
func (en *Engine) List(ctx context.Context, actor identity.Actor, filter store.EffectFilter) ([]*Effect, error) {
	if err := actor.Require(identity.Approver, identity.Auditor); err != nil {
		return nil, err
	}
	filter.Targets = actor.Reach.Targets
	effects, err := en.loadAll(en.DB.Read(ctx, actor.Tenant), filter)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(effects, func(e *Effect) bool { return !e.within(actor.Reach) }), nil
}

func (e *Effect) within(reach identity.Reach) bool { return reach.Covers(e.Scope.Target, &e.Operation) }

// Open returns a session's effects that are unsent or on their way, oldest first.
func (en *Engine) Open(ctx context.Context, scope Scope) ([]*Effect, error) {
	return en.loadAll(en.DB.Read(ctx, scope.Actor.Tenant),
		store.EffectFilter{Session: scope.Session, States: []State{Prepared, Staged, Committing}, OldestFirst: true})
}

// Await returns the effect once done is true of it, or as it is when patience ends.
func (en *Engine) Await(ctx context.Context, e *Effect, patience time.Duration, done func(*Effect) bool) (*Effect, error) {
	timeout := time.NewTimer(patience)
	defer timeout.Stop()
	tx := en.DB.Read(context.WithoutCancel(ctx), e.tenant)
	for {
		changed := en.changed.Next()
		version, err := tx.EffectVersion(e.ID)
		if err == nil && version != e.Version {
			e, err = en.load(tx, e.ID)
		}
		if err != nil || done(e) {
			return e, err
		}
		select {
		case <-changed:
		case <-time.After(pollInterval):
		case <-timeout.C:
			return e, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Changed returns a channel that is closed when this node next changes an effect.
func (en *Engine) Changed() <-chan struct{} { return en.changed.Next() }

// operation returns the effect's operation as its session has it, or nil for an ad hoc write.
func (en *Engine) operation(tx *store.Tx, e *Effect) (*policy.Target, *policy.Operation, error) {
	target, err := en.Authority.Target(tx, e.Scope.Target, e.Scope.Revision)
	if err != nil {
		return nil, nil, err
	}
	return target, target.Operations[e.Operation], nil
}

func (en *Engine) read(ctx context.Context, e *Effect) *store.Tx { return en.DB.Read(ctx, e.tenant) }
