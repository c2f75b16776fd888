// Package coretest gives a test a core on a fresh store, with a clock that it can move.
package coretest

import (
	"sync/atomic"
	"testing"
	"time"

	"interlock/internal/core"
	"interlock/internal/core/identity"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/evidence"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

// A Node is a core, and what a test needs to look behind it.
type Node struct {
	*core.Core
	DB        *store.Store
	Keys      *keyring.Keyring
	Log       *audit.Log
	Evidence  *evidence.Locker
	Directory *identity.Directory
	// Ahead is how far its clock is from the real one, in nanoseconds.
	Ahead atomic.Int64
}

// New returns a node that is closed with the test. Several may share a place.
func New(t testing.TB, place storetest.Place, p *policy.Policy, adjust ...func(*core.Config)) *Node {
	t.Helper()
	db := place.Open(t)
	keys, err := keyring.Open(t.Context(), place.Dir+"/master.key", db)
	if err != nil {
		t.Fatal(err)
	}
	n := &Node{DB: db, Keys: keys, Log: audit.New(db, keys)}
	n.Evidence, n.Directory = &evidence.Locker{Dir: place.Dir, DB: db, Keys: keys, Log: n.Log}, identity.NewDirectory(db, n.Log)
	config := core.Config{DB: db, Keys: keys, Log: n.Log, Evidence: n.Evidence, Directory: n.Directory, Policy: p, Now: n.Now}
	for _, change := range adjust {
		change(&config)
	}
	n.Core = core.New(config)
	t.Cleanup(n.Close)
	return n
}

// Now returns the time on the node's clock.
func (n *Node) Now() time.Time { return time.Now().Add(time.Duration(n.Ahead.Load())) }
