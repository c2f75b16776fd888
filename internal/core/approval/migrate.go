package approval

import (
	"context"

	"interlock/api"
	"interlock/internal/core/claim"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// Migrate moves the standing tables of a format 1 store to today's digests of their policy.
// It runs with each policy and not with the schema, since the store may hold only the old digest.
func (t *Tables) Migrate(ctx context.Context, p *policy.Policy) error {
	for name, target := range p.Targets {
		if len(target.Operations) == 0 {
			continue
		}
		rows, err := t.c.DB.Read(ctx, target.Tenant).Tables(api.Requested, api.Authorized)
		if len(rows) > 0 {
			err = t.c.DB.Write(ctx, target.Tenant, func(tx *store.Tx) error {
				tables, err := t.Standing(tx)
				for i := 0; i < len(tables) && err == nil; i++ {
					if tables[i].Target == name && tables[i].Scope.Terms == target.Format1Terms() {
						err = t.migrate(tx, tables[i], target)
					}
				}
				return err
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// migrate keeps the table's own digest, which a person's approval names.
func (t *Tables) migrate(tx *store.Tx, table *Approval, target *policy.Target) error {
	record := event{name: "migrated", TermsWere: table.Scope.Terms, Terms: target.Terms()}
	table.Scope.Terms, table.Scope.Revision, table.Scope.FileRevision = target.Terms(), target.Revision(), target.Revision()
	if err := tx.Release(table.ID, claim.Ahead); err != nil {
		return err
	}
	if _, err := t.claims.Take(tx, table.ID, claim.Ahead, tableDigest(table.Scope, table.Operation, table.Rows)); err != nil {
		return err
	}
	if table.State == api.Authorized {
		if err := t.claimRows(tx, table); err != nil {
			return err
		}
	}
	return t.move(tx, table, table.State, record)
}
