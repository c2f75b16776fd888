// Package oversight is what people do with sessions: list them, read their trail and evidence, and pause, resume and stop them.
package oversight

import (
	"context"
	"errors"

	"interlock/api"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/lib/paging"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/evidence"
	"interlock/internal/storage/store"
)

// Config is what Sessions works with.
type Config struct {
	DB        *store.Store
	Log       *audit.Log
	Evidence  *evidence.Locker
	Authority *authority.Authority
	Registry  *registry.Sessions
	Tables    *approval.Tables
	Effects   *effect.Reader
	Stopper   *effect.Stopper
	// StopLocally ends a session of this process or, with "", all of a tenant's. It reports whether there was any.
	StopLocally func(tenant, session string) bool
}

// Sessions are a tenant's sessions, as far as a person's key reaches.
type Sessions struct{ c Config }

// New returns the sessions of a store.
func New(c Config) *Sessions { return &Sessions{c} }

// CheckReach returns nil if the person has a permission, and the session or the table's trail is within their reach.
func (s *Sessions) CheckReach(ctx context.Context, person identity.Actor, p identity.Permission, id string) error {
	if err := person.Require(p); err != nil {
		return err
	}
	tx := s.c.DB.Read(ctx, person.Tenant)
	trail, err := tx.Trail(id)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	reached := err == nil && person.Reach.Covers(trail.Target, nil)
	if reached && person.Reach.Operations != nil {
		if table, err := tx.TableOfTrail(id); err == nil {
			_, err = s.c.Tables.Get(ctx, person, table.ID)
			reached = err == nil
		} else if !errors.Is(err, store.ErrNotFound) {
			return err
		} else if reached, err = s.c.Effects.AllWithin(ctx, person, id); err != nil {
			return err
		}
	}
	if !reached {
		return registry.NotFound(id)
	}
	return nil
}

// Get returns a session.
func (s *Sessions) Get(ctx context.Context, person identity.Actor, id string) (api.Session, error) {
	if err := s.CheckReach(ctx, person, identity.Read, id); err != nil {
		return api.Session{}, err
	}
	return s.c.Registry.Status(ctx, person.Tenant, id)
}

// Page returns one page of sessions, newest first, and how many there are on all pages.
func (s *Sessions) Page(ctx context.Context, person identity.Actor, filter store.SessionFilter) (sessions []api.Session, total int, err error) {
	if err := person.Require(identity.Read); err != nil {
		return nil, 0, err
	}
	tx := s.c.DB.Read(ctx, person.Tenant)
	filter.Targets = person.Reach.Targets
	list := func(limit, offset int) ([]store.Session, error) {
		filter.Limit, filter.Offset = limit, offset
		return tx.Sessions(filter)
	}
	var count func() (int, error)
	if person.Reach.Operations == nil { // an operation's name is encrypted, so the store cannot count by it
		count = func() (int, error) { return tx.CountSessions(filter) }
	}
	sessions, total, err = paging.Page(filter.Limit, filter.Offset, list, func(row store.Session) (api.Session, error) { return s.Get(ctx, person, row.ID) }, count)
	return append([]api.Session{}, sessions...), total, err
}

// Scope returns what was fixed when a session opened, or nothing if it has been erased.
func (s *Sessions) Scope(ctx context.Context, person identity.Actor, id string) (authority.Scope, error) {
	if err := s.CheckReach(ctx, person, identity.Read, id); err != nil {
		return authority.Scope{}, err
	}
	return s.scopeOf(ctx, person.Tenant, id)
}

func (s *Sessions) scopeOf(ctx context.Context, tenant, id string) (authority.Scope, error) {
	events, err := s.c.Log.Events(ctx, tenant, id, 0, 1)
	if len(events) == 0 {
		return authority.Scope{}, err
	}
	opened, err := audit.Decode[registry.Opened](events[0])
	return opened.Scope, err
}
