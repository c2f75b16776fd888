package oversight

import (
	"cmp"
	"context"
	"strings"
	"time"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// control applies a person's command to a live session. Verb is its past tense, and do is given a sentence that says who did it and why.
func (s *Sessions) control(ctx context.Context, person identity.Actor, c authority.Command, id, verb, note string, do func(tx *store.Tx, detail string) error) (v api.Session, err error) {
	if err := cmp.Or(s.CheckReach(ctx, person, c.Needs, id), authority.CheckText("the reason", note)); err != nil {
		return v, err
	}
	detail := person.Name + " " + verb + " it"
	if note = strings.TrimSpace(note); note != "" {
		detail += ": " + note
	}
	err = s.c.Authority.Apply(ctx, person, c, func(tx *store.Tx) (audit.Entry, error) {
		row, err := registry.Find(tx, id)
		if err == nil && row.EndReason != "" {
			err = fault.New(fault.Conflict, "session %s has ended (%s), and cannot be %s", id, row.EndReason, verb).Next("List the sessions to see which are live.")
		}
		if err == nil {
			err = do(tx, detail)
		}
		if err == nil {
			v, err = s.c.Registry.StatusIn(tx, id)
		}
		return authority.Recorded, err
	})
	return v, err
}

var stopping = authority.Command{Needs: identity.Decide, Class: authority.Stops}

// Pause keeps a session from acting until Resume.
func (s *Sessions) Pause(ctx context.Context, person identity.Actor, id, note string) (api.Session, error) {
	return s.control(ctx, person, stopping, id, "paused", note, func(tx *store.Tx, detail string) error {
		return s.c.Registry.MarkPaused(tx, id, api.Pause{Reason: "person", Detail: detail}, &person)
	})
}

// Resume lifts a pause, whatever caused it.
func (s *Sessions) Resume(ctx context.Context, person identity.Actor, id, note string) (api.Session, error) {
	return s.control(ctx, person, authority.Deciding(id), id, "resumed", note, func(tx *store.Tx, detail string) error {
		return s.c.Registry.MarkResumed(tx, id, detail, person)
	})
}

// Stop ends a session, and expires what it had not sent.
func (s *Sessions) Stop(ctx context.Context, person identity.Actor, id, note string) (api.Session, error) {
	allowed := false
	v, err := s.control(ctx, person, stopping, id, "stopped", note, func(tx *store.Tx, detail string) error {
		allowed = true
		return s.c.Stopper.EndSessionIn(tx, id, api.Ending{Reason: "told_to_stop", Detail: detail})
	})
	if allowed {
		err = s.StopUnrecorded(person.Tenant, id, err)
	}
	return v, err
}

// StopUnrecorded ends this process's sessions if cause says that the store could not record a stop:
// one session, or with "" all of a tenant's. It returns the error to show.
func (s *Sessions) StopUnrecorded(tenant, session string, cause error) error {
	if !fault.Is(cause, fault.Unavailable) || s.c.StopLocally == nil || !s.c.StopLocally(tenant, session) {
		return cause
	}
	return fault.From(cause).Next("This process has ended the sessions all the same, so they send nothing. Repeat it once the store works, for the record and for other processes.")
}

// Abandon expires what a session has not sent, since a replay carries on its work in a fresh one.
// What it had queued before the point that is returned to stays queued.
func (s *Sessions) Abandon(ctx context.Context, person identity.Actor, id, fresh string, point time.Time) error {
	return s.c.Authority.Apply(ctx, person, stopping, func(tx *store.Tx) (audit.Entry, error) {
		return authority.Recorded, s.c.Stopper.ExpireUnsent(tx, id, point, "abandoned", "A person returned to an earlier step, so the work goes on in session "+fresh+".")
	})
}
