package approval

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/alert"
	"interlock/internal/core/authority"
	"interlock/internal/core/claim"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

const (
	// MaxRows is the most that one table may hold.
	MaxRows = 10_000
	// tableLife is how long a table may wait for approval and be used.
	tableLife = identity.MaxApprovalLife
	// pollInterval is how soon a decision made on another process is seen.
	pollInterval = 100 * time.Millisecond
)

// Config is what Tables works with.
type Config struct {
	DB        *store.Store
	Keys      *keyring.Keyring
	Log       *audit.Log
	Authority *authority.Authority
	Alerts    *alert.Alerter
	// Changed is fired when a table changes.
	Changed *pulse.Pulse
	Now     func() time.Time
}

// Tables are approvals of parameters, given before any write exists. A table outlives the sessions
// that use it, so it has a trail of its own, which is read and erased as a session's is.
type Tables struct {
	c       Config
	records records
	claims  claim.Claims
	// opened has large tables as they were last decrypted, by tenant and id. Each sweep empties it.
	opened sync.Map
}

// NewTables returns the tables of a store.
func NewTables(c Config) *Tables {
	return &Tables{c: c, records: records{c.Keys}, claims: claim.New(c.Keys)}
}

// CheckRow returns a fault unless the row has an operation id, and parameters that fit the operation.
func CheckRow(op *policy.Operation, row api.Row) error {
	if strings.TrimSpace(row.ID) == "" || len(row.ID) > 200 {
		return fault.New(fault.InvalidAction, "operation_id must be 1 to 200 bytes").
			Next("Give the same id each time that you mean the same change, such as its order number.")
	}
	return op.Validate(row.Params)
}

// termsOf names an operation in a claim. A saved one has terms of its own, which its target's do not cover.
func termsOf(name, saved string) string { return strings.TrimSpace(name + " " + saved) }

func (a *Approval) terms() string { return termsOf(a.Operation, a.Saved) }

// rowClaim names a row as it was approved: for this actor, under these terms, with these very parameters.
func rowClaim(scope authority.Scope, operation string, row api.Row) []string {
	params, _ := json.Marshal(row.Params) // they came from JSON
	return []string{scope.Actor.ID, cmp.Or(scope.User, &scope.Actor).ID, scope.Target, scope.Terms, operation, row.ID, string(params)}
}

func tableDigest(scope authority.Scope, operation string, rows []api.Row) string {
	var parts []string
	for _, row := range rows {
		parts = append(parts, rowClaim(scope, operation, row)...)
	}
	return change.Hash(parts...)
}

// Need is what sending the table's rows takes.
func (a *Approval) Need() authority.Need {
	need := authority.Need{Write: true, Operation: &a.Operation}
	if a.Decision != nil {
		need.Approver, need.ApprovedAt = &a.Decision.By, a.Decision.Time()
	}
	return need
}

// Ask returns the table that asks for these rows: a new one, or the same one if it still stands.
func (t *Tables) Ask(ctx context.Context, scope authority.Scope, op *policy.Operation, rows []api.Row) (*Approval, error) {
	return t.AskFor(ctx, scope, op, rows, Origin{})
}

// AskFor is Ask for rows whose origin the approver must know.
func (t *Tables) AskFor(ctx context.Context, scope authority.Scope, op *policy.Operation, rows []api.Row, origin Origin) (*Approval, error) {
	if len(rows) == 0 || len(rows) > MaxRows {
		return nil, fault.New(fault.LimitReached, "a table to approve holds 1 to %d rows", MaxRows).Next("Split it.")
	}
	tenant := scope.Actor.Tenant
	if target := t.c.Authority.InForce(tenant, scope.Target); target == nil || target.Strict() || op.Level == policy.Admin {
		return nil, fault.New(fault.LevelDenied, "nothing is approved ahead under a profile, or at level 4").Next("Have an agent make each write, and a person approve it as it is held.")
	}
	for _, row := range rows {
		if err := CheckRow(op, row); err != nil {
			return nil, err
		}
	}
	scope.Session, scope.Expires = store.NewID("s"), t.c.Now().Add(tableLife)
	table := &Approval{newRow(store.NewID("f"), store.OfTable, scope.Session, scope, t.c.Now()), Detail{
		Scope: scope, Operation: op.Name(), Saved: op.Saved(), Rows: rows, Postcondition: op.Postcondition(), Origin: origin,
		Subject: Subject{Summary: fmt.Sprintf("%d × %s", len(rows), op.Request), Digest: tableDigest(scope, termsOf(op.Name(), op.Saved()), rows)},
	}}
	table.State, table.Answer, table.DueAt = api.Requested, api.ApprovalPending, scope.Expires.UnixMilli()
	err := t.c.DB.Write(ctx, tenant, func(tx *store.Tx) error {
		if err := t.c.Authority.Permit(tx, scope, table.Need()); err != nil {
			return err
		}
		holder, err := t.claims.Take(tx, table.ID, claim.Ahead, table.Subject.Digest)
		if err != nil {
			return err
		}
		if holder != table.ID {
			table, err = t.Load(tx, holder)
			return err
		}
		text := fmt.Sprintf("%s on %s has a table of %d waiting for approval", op.Name(), scope.Target, len(rows))
		tx.AfterCommit(func() {
			t.c.Alerts.Send(alert.Alert{Kind: "approval", Tenant: tenant, Text: text, URL: t.c.Alerts.EffectURL(table.ID)})
		})
		return t.move(tx, table, api.Requested, event{name: api.Requested, Scope: &scope, Operation: op.Name(), Rows: rows, Author: origin.Author})
	})
	return table, err
}

// Get returns a table: to an agent only its own, and to a person any within their reach.
func (t *Tables) Get(ctx context.Context, actor identity.Actor, id string) (*Approval, error) {
	table, err := t.Load(t.c.DB.Read(ctx, actor.Tenant), id)
	if err != nil {
		return nil, err
	}
	if !MaySee(actor, table.ActorID, table.Target, table.Operation) {
		return nil, NotFound(id)
	}
	return table, nil
}

// Await returns the table once a person has decided on it, or as it is after the timeout.
func (t *Tables) Await(ctx context.Context, tenant string, table *Approval, timeout time.Duration) (*Approval, error) {
	tx := t.c.DB.Read(context.WithoutCancel(ctx), tenant)
	err := t.c.Changed.Poll(ctx, pollInterval, timeout, func() (bool, error) {
		row, err := tx.Approval(store.OfTable, table.ID)
		if err == nil && row.Version != table.Version {
			table, err = t.records.open(tx, row)
		}
		return table.State != api.Requested, err
	})
	return table, err
}

// Covering returns the table in which a person's approval of the row stands, or nil.
func (t *Tables) Covering(tx *store.Tx, scope authority.Scope, op *policy.Operation, row api.Row) (*Approval, error) {
	wanted := rowClaim(scope, termsOf(op.Name(), op.Saved()), row)
	id, err := t.claims.Holder(tx, claim.Ahead, wanted...)
	if id == "" {
		return nil, err
	}
	table, err := t.Load(tx, id)
	if err != nil || table.State != api.Authorized || !t.c.Now().Before(table.Scope.Expires) {
		return nil, err
	}
	// The claim is only an index. The encrypted table is what counts.
	if !slices.ContainsFunc(table.Rows, func(r api.Row) bool {
		return r.ID == row.ID && slices.Equal(rowClaim(table.Scope, table.terms(), r), wanted)
	}) {
		return nil, nil
	}
	return table, nil
}

// Unapproved returns the rows that no standing table approves, and the tables that approve the others.
func (t *Tables) Unapproved(ctx context.Context, scope authority.Scope, op *policy.Operation, rows []api.Row) (left []api.Row, tables []*Approval, err error) {
	tx, approved := t.c.DB.Read(ctx, scope.Actor.Tenant), map[string]bool{}
	for _, row := range rows {
		if approved[change.Hash(rowClaim(scope, termsOf(op.Name(), op.Saved()), row)...)] {
			continue
		}
		table, err := t.Covering(tx, scope, op, row)
		if err != nil {
			return nil, nil, err
		}
		if table != nil && fault.Is(t.c.Authority.CheckApproval(tx, table.Decision.By, table.Decision.Time()), fault.Unauthenticated) {
			if err := t.lapse(ctx, tx.Tenant(), table.ID); err != nil {
				return nil, nil, err
			}
			table = nil
		}
		if table == nil {
			left = append(left, row)
			continue
		}
		tables = append(tables, table)
		for _, r := range table.Rows {
			approved[change.Hash(rowClaim(table.Scope, table.terms(), r)...)] = true
		}
	}
	return left, tables, nil
}

// View returns a table as agents and people see it: among the effects.
func (t *Tables) View(a *Approval) api.Effect {
	v := api.Effect{
		ID: a.ID, Session: a.TrailID, State: a.State, Reason: a.Reason, Detail: a.Explanation, Target: a.Scope.Target, Operation: a.Operation,
		Postcondition: a.Postcondition, Digest: a.Subject.Digest, Summary: a.Subject.Summary, CreatedAt: audit.Timestamp(a.CreatedAt), Fields: []api.Field{},
		Approval: a.Answer, ApprovalURL: t.c.Alerts.EffectURL(a.ID), Sent: api.SentNo, Readback: api.ReadbackNone, Rows: a.Rows, Erased: a.Erased(),
		Warning: a.Warning,
	}
	if !a.Erased() {
		v.ExpiresAt = audit.Timestamp(a.Scope.Expires.UnixMilli())
	}
	return v
}
