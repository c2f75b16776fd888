package effect

import (
	"context"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"interlock/internal/core/authority"
	"interlock/internal/fault"
	"interlock/internal/gate/readback"
	"interlock/internal/lib/pulse"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/evidence"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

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
	// StopLocally, if not nil, ends a session of this node or, with "", all of a tenant's. It reports whether there was any.
	StopLocally func(tenant, session string) bool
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
	en.work.Go(func() { en.logFailure(what, recovered(func() error { return do(en.life) })) })
}

// recovered turns a panic into an error, so that one write's surprise does not take the node's other sessions with it.
func recovered(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("Interlock failed", "panic", cause, "stack", string(debug.Stack()))
			err = fault.New(fault.Internal, "Interlock failed; its standard error says where").Next("Report it, with that output.")
		}
	}()
	return do()
}

// repeat runs work after a delay, and then at an interval until Close.
func (en *Engine) repeat(what string, delay, interval time.Duration, do func(context.Context) error) {
	en.work.Go(func() {
		for ; pulse.Sleep(en.life, delay); delay = interval {
			en.logFailure(what, recovered(func() error { return do(en.life) }))
		}
	})
}

func (en *Engine) logFailure(what string, err error) {
	if err != nil && en.life.Err() == nil {
		slog.Warn(what+" failed", "error", err)
	}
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

// operation returns the effect's operation as its session has it, or nil for an ad hoc write.
func (en *Engine) operation(tx *store.Tx, e *Effect) (*policy.Target, *policy.Operation, error) {
	target, err := en.Authority.Target(tx, e.Scope.Target, e.Scope.Revision)
	if err != nil {
		return nil, nil, err
	}
	return target, target.Operations[e.Operation], nil
}

func (en *Engine) read(ctx context.Context, e *Effect) *store.Tx { return en.DB.Read(ctx, e.tenant) }
