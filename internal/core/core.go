// Package core is the part of Interlock that decides and records. It only joins its parts together:
//
//   - identity says who is calling, and authority what they may do now.
//   - registry keeps the stored state of sessions, and oversight is what people do with them.
//   - effect takes a write from being caught to its receipt, and approval keeps what people approved.
//   - run keeps the rows that are to be sent with no model, and shares them out among the nodes.
//   - inbox lists held writes and tables for people to decide on.
//   - retention expires and erases data, and incident stops things.
//
// None of them knows a surface, or hands out the store.
package core

import (
	"context"
	"errors"
	"time"

	"interlock/internal/change"
	"interlock/internal/core/alert"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/core/inbox"
	"interlock/internal/core/incident"
	"interlock/internal/core/oversight"
	"interlock/internal/core/registry"
	"interlock/internal/core/retention"
	"interlock/internal/core/run"
	"interlock/internal/gate/readback"
	"interlock/internal/lib/background"
	"interlock/internal/lib/pulse"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/evidence"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

const (
	sweepInterval  = 2 * time.Second
	expiryInterval = time.Hour
)

// Config is what a core works with.
type Config struct {
	DB        *store.Store
	Keys      *keyring.Keyring
	Log       *audit.Log
	Evidence  *evidence.Locker
	Directory *identity.Directory
	Policy    *policy.Policy
	// Build identifies this binary.
	Build string

	// The rest is needed only by a process that runs sessions.
	Sources readback.Sources
	// Player and Rebuild are as in effect.Config.
	Player  effect.Player
	Rebuild map[change.Kind]func(change.Check) (change.Proposal, error)
	// RunPlayer is nil on a node that carries on no runs.
	RunPlayer run.Player
	// MaxSessions is the most that this node runs at once.
	MaxSessions int
	// ConsoleURL is where people decide, with no slash at its end.
	ConsoleURL string
	Notify     alert.Notifier
	// StopLocally is as in oversight.Config.
	StopLocally func(tenant, session string) bool
	// Now is time.Now if it is nil.
	Now func() time.Time
}

// A Core is one process's view of a store.
type Core struct {
	Authority *authority.Authority
	Alerts    *alert.Alerter
	Registry  *registry.Sessions
	Oversight *oversight.Sessions
	Tables    *approval.Tables
	Proposals *effect.Proposals
	Decisions *effect.Decisions
	Effects   *effect.Reader
	Stopper   *effect.Stopper
	Queue     *effect.Queue
	Runs      *run.Runs
	Inbox     *inbox.Inbox
	Retention *retention.Destroyer
	Incidents *incident.Responder

	db       *store.Store
	jobs     *effect.Jobs
	recovery *effect.Recovery
	work     *background.Group
	changed  pulse.Pulse
	now      func() time.Time
}

// New returns a core. Call Start before any write is sent.
func New(config Config) *Core {
	db, keys, log := config.DB, config.Keys, config.Log
	c := &Core{db: db, work: background.New(), now: config.Now}
	if c.now == nil {
		c.now = time.Now
	}
	c.Authority = authority.New(authority.Config{DB: db, Keys: keys, Log: log, Build: config.Build, Trust: config.Directory.Trust}, config.Policy)
	c.Alerts = alert.New(config.ConsoleURL, config.Notify, c.work)
	c.Registry = registry.New(registry.Config{DB: db, Keys: keys, Log: log, Evidence: config.Evidence, Authority: c.Authority, Alerts: c.Alerts, Changed: &c.changed})
	c.Tables = approval.NewTables(approval.Config{DB: db, Keys: keys, Log: log, Authority: c.Authority, Alerts: c.Alerts, Changed: &c.changed, Now: c.now})
	parts := effect.New(effect.Config{
		DB: db, Keys: keys, Log: log, Authority: c.Authority, Sessions: c.Registry, Tables: c.Tables, Alerts: c.Alerts,
		Sources: config.Sources, Player: config.Player, Rebuild: config.Rebuild, Work: c.work, Changed: &c.changed, Now: c.now,
	})
	c.Proposals, c.Decisions, c.Effects, c.Stopper = parts.Proposals, parts.Decisions, parts.Reader, parts.Stopper
	c.Queue, c.jobs, c.recovery = parts.Queue, parts.Jobs, parts.Recovery
	c.Runs = run.New(run.Config{
		DB: db, Keys: keys, Log: log, Authority: c.Authority, Tables: c.Tables, Player: config.RunPlayer, MaxSessions: config.MaxSessions,
		AddJob: c.jobs.AddRun, Changed: &c.changed, Now: c.now,
	})
	c.jobs.HandleRuns(c.Runs.Job)
	c.Inbox = inbox.New(db, c.Effects, c.Decisions, c.Tables)
	c.Oversight = oversight.New(oversight.Config{
		DB: db, Log: log, Evidence: config.Evidence, Authority: c.Authority, Registry: c.Registry, Tables: c.Tables, Effects: c.Effects, Stopper: c.Stopper,
		StopLocally: config.StopLocally,
	})
	c.Retention = retention.New(retention.Config{DB: db, Log: log, Evidence: config.Evidence, Authority: c.Authority, Tables: c.Tables, Runs: c.Runs, Stopper: c.Stopper})
	c.Incidents = incident.New(incident.Config{
		DB: db, Directory: config.Directory, Authority: c.Authority, Alerts: c.Alerts, Tables: c.Tables, Runs: c.Runs, Stopper: c.Stopper, Verifier: parts.Verifier, Sessions: c.Oversight,
	})
	return c
}

// Start runs readbacks, the queue, runs, recovery and expiry from now until Close.
func (c *Core) Start(ctx context.Context) error {
	if err := c.SetPolicy(ctx, c.Authority.Policy()); err != nil {
		return err
	}
	c.work.Repeat("recovery", 0, sweepInterval, c.Sweep)
	c.work.Go("the queue", func(ctx context.Context) error {
		c.Queue.Run(ctx, sweepInterval)
		return nil
	})
	c.work.Repeat("runs", 0, run.SweepInterval, c.Runs.Sweep)
	// Not at the very start, which a client is waiting for.
	c.work.Repeat("expiry", sweepInterval, expiryInterval, func(ctx context.Context) error { return c.Retention.Expire(ctx, c.now()) })
	return nil
}

// Sweep moves on whatever is overdue, once.
func (c *Core) Sweep(ctx context.Context) error {
	_ = c.db.CheckRoom() // it refills the disk's reserve; readiness reports its error
	return errors.Join(c.recovery.Sweep(ctx), c.Tables.ExpireOverdue(ctx))
}

// SetPolicy puts a policy in force. One goroutine at a time may call it.
func (c *Core) SetPolicy(ctx context.Context, p *policy.Policy) error {
	if err := c.Tables.Migrate(ctx, p); err != nil {
		return err
	}
	if p.HasReadback() {
		if err := c.jobs.Start(ctx); err != nil {
			return err
		}
	}
	if err := c.Queue.VoidOutdated(ctx, p); err != nil {
		return err
	}
	c.Authority.SetPolicy(p)
	return nil
}

// Changed returns a channel that is closed when this process next changes an effect, a table or a session.
func (c *Core) Changed() <-chan struct{} { return c.changed.Next() }

// Position returns how far a tenant's log has come. It costs next to nothing.
func (c *Core) Position(ctx context.Context, tenant string) (int64, error) {
	return c.db.Read(ctx, tenant).LatestSeq()
}

// ChangedSince reports whether any process has changed an effect, a table, a session or a switch since that position.
// With a session, only its own effects and state count.
func (c *Core) ChangedSince(ctx context.Context, tenant string, position int64, session string) (bool, error) {
	return c.db.Read(ctx, tenant).ChangedSince(position, session)
}

// Close waits for sends under way. Their readbacks are left for the next node.
func (c *Core) Close() {
	c.work.Close()
	c.jobs.Stop()
}
