package effect

import (
	"context"

	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// migrateTables moves the standing tables of a format 1 store to today's digests of their policy.
// It runs with each policy and not with the schema, since the store may hold only the old digest.
func (en *Engine) migrateTables(ctx context.Context, p *policy.Policy) error {
	for name, target := range p.Targets {
		if len(target.Operations) == 0 {
			continue
		}
		standing := store.EffectFilter{Targets: []string{name}, States: []State{Requested, Authorized}}
		rows, err := en.DB.Read(ctx, target.Tenant).Effects(standing)
		if len(rows) > 0 {
			err = en.write(ctx, target.Tenant, func(tx *store.Tx) error {
				tables, err := en.loadUndamaged(tx, standing)
				for i := 0; i < len(tables) && err == nil; i++ {
					if tables[i].Scope.Terms == target.Format1Terms() {
						err = en.migrateTable(tx, tables[i], target)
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

// migrateTable keeps the table's own digest, which a person's approval names.
func (en *Engine) migrateTable(tx *store.Tx, table *Effect, target *policy.Target) error {
	facts := audit.Fields{"terms_were": table.Scope.Terms, "terms": target.Terms()}
	table.Scope.Terms, table.Scope.Revision, table.Scope.Filed = target.Terms(), target.Revision(), target.Revision()
	if err := tx.Release(table.ID, claimAhead); err != nil {
		return err
	}
	if _, err := en.claim(tx, table, claimAhead, tableDigest(table.Scope, table.Operation, table.Rows)); err != nil {
		return err
	}
	for i := 0; i < len(table.Rows) && table.State == Authorized; i++ {
		if _, err := en.claim(tx, table, claimAhead, rowClaim(table.Scope, table.Operation, table.Rows[i])...); err != nil {
			return err
		}
	}
	return en.move(tx, table, "migrated", facts)
}
