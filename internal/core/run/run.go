// Package run keeps runs: rows that are to be sent with no model. A run outlives the process that started it.
// Its rows are divided into lanes, and its lanes into parts, each of which one node at a time holds by a lease.
//
// A run gives no authority. Each row is approved, checked and claimed as any other write is,
// so two nodes that work on one part still send each row once.
package run

import (
	"context"
	"errors"
	"sync"
	"time"

	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/claim"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// Config is what Runs works with.
type Config struct {
	DB        *store.Store
	Keys      *keyring.Keyring
	Log       *audit.Log
	Authority *authority.Authority
	Tables    *approval.Tables
	// Player is nil on a node that takes up no runs by itself.
	Player Player
	// MaxSessions is the most that this node runs at once.
	MaxSessions int
	// AddJob has some node call Job.
	AddJob func(context.Context, store.Ref) error
	// Changed is fired when a run changes.
	Changed *pulse.Pulse
	Now     func() time.Time
}

// Runs are the runs of a store.
type Runs struct {
	c      Config
	claims claim.Claims

	mu      sync.Mutex
	asked   map[store.Ref]time.Time // when jobs were last added
	playing map[store.Ref]int       // how many parts this node holds
}

// New returns the runs of a store.
func New(c Config) *Runs {
	return &Runs{c: c, claims: claim.New(c.Keys), asked: map[store.Ref]time.Time{}, playing: map[store.Ref]int{}}
}

// A Run is a stored row and its decrypted detail.
type Run struct {
	store.Run
	Detail
	Tenant string
}

// Detail is the part of a run that erasure destroys, beside its rows.
type Detail struct {
	Scope authority.Scope `json:"scope"`
	// Operations are those that each case goes through, in order.
	Operations []string `json:"operations"`
	// Lanes is how many sessions work at once. With OneNode, they are all one part.
	Lanes   int  `json:"lanes"`
	OneNode bool `json:"one_node,omitempty"`
	// Author is the person who gave the rows, if one did.
	Author *identity.Actor `json:"author,omitempty"`
	// Stopped is why it ended early, and Next the run that took its place.
	Stopped *fault.Error `json:"stopped,omitempty"`
	Next    string       `json:"next,omitempty"`
}

// Erased reports whether only the run's state is left.
func (r *Run) Erased() bool { return r.Content == nil }

// Open reports whether the run has not ended.
func (r *Run) Open() bool { return r.State == store.RunOpen }

func (r *Run) ref() store.Ref { return store.Ref{Tenant: r.Tenant, ID: r.ID} }

// binding keeps anyone without the key from opening a stopped run again by changing a column.
func (r *Run) binding() string { return "run " + r.ID + " " + r.State }

func notFound(id string) error {
	return fault.New(fault.NotFound, "there is no run %q", fault.Clip(id, 60)).Next("Use the link that `interlock run` printed.")
}

func (rs *Runs) load(tx *store.Tx, id string) (*Run, error) {
	row, err := tx.Run(id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, notFound(id)
	} else if err != nil {
		return nil, err
	}
	r := &Run{Run: row, Tenant: tx.Tenant()}
	if err = rs.c.Keys.OpenJSON(tx, id, r.binding(), row.Content, &r.Detail); errors.Is(err, keyring.ErrDestroyed) {
		r.Content, err = nil, nil
	}
	return r, damaged(id, err)
}

func damaged(id string, err error) error {
	if !errors.Is(err, keyring.ErrDamaged) {
		return err
	}
	return fault.New(fault.Unavailable, "run %s has been changed in the store", id).
		Next("It sends nothing. Keep a copy of the store as evidence; then start the run again.").Because(err)
}

// An event is the audit record of a change to a run.
type event struct {
	name   string
	Detail *Detail         `json:"run,omitempty"`
	Tables []string        `json:"tables,omitempty"`
	By     *identity.Actor `json:"by,omitempty"`
	ID     string          `json:"operation_id,omitempty"`
	Why    *fault.Error    `json:"why,omitempty"`
}

func (e event) EventKind() string { return "run." + e.name }

func (rs *Runs) record(tx *store.Tx, id string, e event) error {
	tx.AfterCommit(rs.c.Changed.Fire)
	_, err := rs.c.Log.Append(tx, audit.Entry{Session: id, Content: e})
	return err
}

func (rs *Runs) save(tx *store.Tx, r *Run, e event) (err error) {
	if r.Content, err = rs.c.Keys.SealJSON(tx, r.ID, r.binding(), r.Detail); err != nil {
		return err
	}
	if err := tx.SaveRun(r.Run); err != nil {
		return err
	}
	return rs.record(tx, r.ID, e)
}
