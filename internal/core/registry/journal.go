package registry

import (
	"context"
	"errors"
	"time"

	"interlock/api"
	"interlock/internal/core/alert"
	"interlock/internal/core/authority"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// A Journal is how a running session writes to the store.
type Journal struct {
	sessions *Sessions
	c        Config
}

// Journal returns the journal that this node's sessions share.
func (s *Sessions) Journal() *Journal { return &Journal{s, s.c} }

// ErrFull reports that the tenant has as many live sessions as it may.
var ErrFull = errors.New("the tenant has no room for another session")

// Register stores a new session, with a lease until that time. A tenantLimit of 0 is no limit.
func (j *Journal) Register(ctx context.Context, scope authority.Scope, target *policy.Target, lease time.Time, tenantLimit int) error {
	return j.c.DB.Write(ctx, scope.Actor.Tenant, func(tx *store.Tx) error {
		if tenantLimit > 0 {
			if live, err := tx.Sessions(store.SessionFilter{State: "live", Limit: tenantLimit}); err != nil {
				return err
			} else if len(live) >= tenantLimit {
				return ErrFull
			}
		}
		return j.sessions.MarkOpened(tx, scope, target, lease)
	})
}

// Renew extends a live session's lease.
func (j *Journal) Renew(ctx context.Context, scope authority.Scope, lease time.Time) error {
	return j.c.DB.Write(ctx, scope.Actor.Tenant, func(tx *store.Tx) error { return tx.RenewSession(scope.Session, lease.UnixMilli()) })
}

// Permit returns nil if the session may do what it needs to, now.
func (j *Journal) Permit(ctx context.Context, scope authority.Scope, need authority.Need) error {
	return j.c.Authority.Permit(j.c.DB.Read(ctx, scope.Actor.Tenant), scope, need)
}

// Append stores records of what is about to happen. In the same transaction it checks the session's state, and that it may read.
func (j *Journal) Append(ctx context.Context, scope authority.Scope, wanted Requirement, entries ...audit.Entry) error {
	return j.c.DB.Write(ctx, scope.Actor.Tenant, func(tx *store.Tx) error {
		if err := j.sessions.CheckIn(tx, scope.Session, wanted); err != nil {
			return err
		}
		if err := j.c.Authority.Permit(tx, scope, authority.Need{Read: true}); err != nil {
			return err
		}
		_, err := j.c.Log.Append(tx, entries...)
		return err
	})
}

// AppendShared stores one record, in a transaction that it may share with others. It fails for a session that has ended.
func (j *Journal) AppendShared(ctx context.Context, tenant string, entry audit.Entry) error {
	return j.c.Log.Record(ctx, tenant, entry)
}

// AppendLate stores a record that follows the session's end. Of an erased session it keeps only the kind, outside the session's trail.
func (j *Journal) AppendLate(ctx context.Context, scope authority.Scope, content audit.Content) error {
	return j.c.DB.Write(ctx, scope.Actor.Tenant, func(tx *store.Tx) error {
		row, err := tx.Session(scope.Session)
		if err != nil {
			return err
		}
		entry := audit.Entry{Session: scope.Session, Content: content}
		if erased := row.EndReason != "" && len(row.Content) == 0; erased {
			entry = audit.Entry{Content: afterErasure{content.EventKind(), scope.Session}}
		}
		_, err = j.c.Log.Append(tx, entry)
		return err
	})
}

// StoreEvidence stores and records a screenshot or a download of a live session.
func (j *Journal) StoreEvidence(ctx context.Context, scope authority.Scope, item api.Evidence, data []byte) (api.Evidence, error) {
	return j.c.Evidence.Put(ctx, scope.Actor.Tenant, scope.Session, item, data, func(tx *store.Tx) error { return j.sessions.CheckIn(tx, scope.Session, Live) })
}

// Evidence returns the content of what this session has stored.
func (j *Journal) Evidence(ctx context.Context, scope authority.Scope, handle string) ([]byte, error) {
	_, data, err := j.c.Evidence.Get(ctx, scope.Actor.Tenant, scope.Session, handle)
	return data, err
}

// Pause pauses a live session, and tells people.
func (j *Journal) Pause(ctx context.Context, scope authority.Scope, why api.Pause) error {
	err := j.c.DB.Write(ctx, scope.Actor.Tenant, func(tx *store.Tx) error {
		if err := j.sessions.CheckIn(tx, scope.Session, Live); err != nil {
			return err
		}
		return j.sessions.MarkPaused(tx, scope.Session, why, nil)
	})
	if err == nil && why.Reason == api.PausedForSignIn {
		j.Alert(scope, "pause", "A session on "+scope.Target+" needs you to sign in")
	} else if err == nil {
		j.Alert(scope, "pause", "A session is paused ("+why.Reason+") and needs a person")
	}
	return err
}

// WithdrawSignIn lifts a pause for a sign-in, and no other.
func (j *Journal) WithdrawSignIn(ctx context.Context, scope authority.Scope) error {
	return j.c.DB.Write(ctx, scope.Actor.Tenant, func(tx *store.Tx) error {
		if waits, err := j.sessions.waitsForSignIn(tx, scope.Session); !waits {
			return err
		}
		return j.sessions.MarkResumed(tx, scope.Session, "the agent left the sign-in page", scope.Actor)
	})
}

// SessionURL returns the console's page for a session.
func (j *Journal) SessionURL(scope authority.Scope) string {
	return j.c.Alerts.SessionURL(scope.Session)
}

// Alert tells people to look at a session.
func (j *Journal) Alert(scope authority.Scope, kind, text string) {
	j.c.Alerts.Send(alert.Alert{Kind: kind, Tenant: scope.Actor.Tenant, Text: text, URL: j.SessionURL(scope)})
}

// Resumed reports whether a person has resumed the session and it still runs, and returns what they said.
func (j *Journal) Resumed(ctx context.Context, scope authority.Scope) (said string, ok bool) {
	tx := j.c.DB.Read(ctx, scope.Actor.Tenant)
	record, err := tx.LatestRecord(scope.Session, resumed{}.EventKind())
	if err != nil {
		return "", false
	}
	if now, err := j.sessions.StatusIn(tx, scope.Session); err != nil || now.Paused != nil || now.Ended != nil {
		return "", false
	}
	if events, err := j.c.Log.Open(tx, record); err == nil {
		content, _ := audit.Decode[resumed](events[0]) // the session runs again, with or without their words
		said = content.Detail
	}
	return said, true
}

// Ping returns nil if the store answers.
func (j *Journal) Ping(ctx context.Context) error { return j.c.DB.Ping(ctx) }

// CheckWritable returns nil if the store can take a record.
func (j *Journal) CheckWritable(ctx context.Context) error { return j.c.DB.CheckWritable(ctx) }
