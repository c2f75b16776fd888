package effect

import (
	"cmp"
	"context"
	"time"

	"interlock/internal/change"
	"interlock/internal/core/identity"
	"interlock/internal/storage/store"
)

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

// List returns a page of the effects within a person's reach.
func (en *Engine) List(ctx context.Context, actor identity.Actor, filter store.EffectFilter) ([]*Effect, error) {
	effects, _, err := en.Page(ctx, actor, filter)
	return effects, err
}

// Page is List, and also returns how many there are on all pages.
func (en *Engine) Page(ctx context.Context, actor identity.Actor, filter store.EffectFilter) (effects []*Effect, total int, err error) {
	if err := actor.Require(identity.Approver, identity.Auditor); err != nil {
		return nil, 0, err
	}
	tx := en.DB.Read(ctx, actor.Tenant)
	if filter.Targets = actor.Reach.Targets; actor.Reach.Operations == nil {
		if effects, err = en.loadAll(tx, filter); err != nil {
			return nil, 0, err
		}
		total, err = tx.CountEffects(filter)
		return effects, total, err
	}
	return pageWithin(filter.Limit, filter.Offset, func(limit, offset int) ([]*Effect, error) {
		filter.Limit, filter.Offset = limit, offset
		return en.loadAll(tx, filter)
	}, func(e *Effect) (bool, error) { return e.within(actor.Reach), nil })
}

// pageWithin pages a list that the store cannot narrow, since an effect's operation is encrypted. A limit of 0 is none.
func pageWithin[T any](limit, offset int, fetch func(limit, offset int) ([]T, error), within func(T) (bool, error)) (page []T, total int, err error) {
	const batch = 500
	for read := 0; ; read += batch {
		items, err := fetch(batch, read)
		if err != nil {
			return nil, 0, err
		}
		for _, item := range items {
			if reached, err := within(item); err != nil {
				return nil, 0, err
			} else if !reached {
				continue
			}
			if total++; total > offset && (limit == 0 || len(page) < limit) {
				page = append(page, item)
			}
		}
		if len(items) < batch {
			return page, total, nil
		}
	}
}

func (e *Effect) within(reach identity.Reach) bool { return reach.Covers(e.Scope.Target, &e.Operation) }

// Open returns a session's effects that are unsent or on their way, oldest first.
func (en *Engine) Open(ctx context.Context, scope Scope) ([]*Effect, error) {
	return en.loadAll(en.DB.Read(ctx, scope.Actor.Tenant),
		store.EffectFilter{Session: scope.Session, States: []State{Prepared, Staged, Committing}, OldestFirst: true})
}

// pollInterval is how soon a change made by another process is seen.
const pollInterval = 100 * time.Millisecond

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

// Earlier returns the fields of the last write that was sent to the same place before this one, if any.
func (en *Engine) Earlier(ctx context.Context, person identity.Actor, e *Effect) ([]change.Field, error) {
	sent, err := en.List(ctx, person, store.EffectFilter{RouteKey: cmp.Or(e.RouteKey, "none"), States: []State{Unknown, Verified}, Limit: 5})
	for _, earlier := range sent {
		if earlier.CreatedAt < e.CreatedAt {
			return en.View(earlier).Fields, nil
		}
	}
	return nil, err
}
