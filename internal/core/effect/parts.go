package effect

import (
	"time"

	"interlock/internal/change"
	"interlock/internal/core/alert"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/claim"
	"interlock/internal/core/registry"
	"interlock/internal/gate/readback"
	"interlock/internal/lib/background"
	"interlock/internal/lib/pulse"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// Config is what the parts of this package work with.
type Config struct {
	DB        *store.Store
	Keys      *keyring.Keyring
	Log       *audit.Log
	Authority *authority.Authority
	Sessions  *registry.Sessions
	Tables    *approval.Tables
	Alerts    *alert.Alerter
	Sources   readback.Sources
	// Player is nil on a node that sends nothing from the queue. Rebuild is for the kinds of write that need no page.
	Player  Player
	Rebuild map[change.Kind]func(change.Check) (change.Proposal, error)
	Work    *background.Group
	// Changed is fired when an effect changes.
	Changed *pulse.Pulse
	Now     func() time.Time
}

// Parts are the ways to work with effects. Each is safe for concurrent use, beside other nodes'.
type Parts struct {
	Proposals *Proposals
	Decisions *Decisions
	Reader    *Reader
	Verifier  *Verifier
	Stopper   *Stopper
	Recovery  *Recovery
	Queue     *Queue
	Jobs      *Jobs
}

// New wires the parts together.
func New(c Config) Parts {
	r := &records{db: c.DB, keys: c.Keys, log: c.Log, claims: claim.New(c.Keys), authority: c.Authority, alerts: c.Alerts, changed: c.Changed, now: c.Now}
	approvals := approval.NewWrites(c.Keys)
	reader := &Reader{records: r}
	stopper := &Stopper{records: r, sessions: c.Sessions}
	jobs := &Jobs{db: c.DB}
	verifier := &Verifier{records: r, sources: c.Sources, work: c.Work, jobs: jobs}
	baselines := baselines{records: r, sources: c.Sources}
	sender := &sender{records: r, sessions: c.Sessions, tables: c.Tables, approvals: approvals, baselines: baselines, verifier: verifier, work: c.Work, held: map[string]*held{}}
	queue := &Queue{
		records: r, sender: sender, jobs: jobs, player: c.Player, rebuild: c.Rebuild,
		stalled: map[lineKey]stall{}, asked: map[lineKey]time.Time{}, playing: map[lineKey]bool{},
	}
	jobs.work = store.Jobs{Readback: verifier.job, Replay: queue.job}
	return Parts{
		Proposals: &Proposals{records: r, reader: reader, sessions: c.Sessions, tables: c.Tables, baselines: baselines, sender: sender},
		Decisions: &Decisions{records: r, reader: reader, sessions: c.Sessions, approvals: approvals, stopper: stopper},
		Reader:    reader, Verifier: verifier, Stopper: stopper, Queue: queue, Jobs: jobs,
		Recovery: &Recovery{records: r, stopper: stopper, verifier: verifier},
	}
}
