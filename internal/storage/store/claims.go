package store

import "errors"

// Claim gives key to an effect or a table if it is free, and returns the id of its holder.
func (t *Tx) Claim(kind, key, effectID string) (holder string, err error) {
	if err := t.run(`INSERT INTO claims VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, key, kind, effectID); err != nil {
		return "", err
	}
	return t.Holder(key)
}

// Holder returns the effect that holds key, or "".
func (t *Tx) Holder(key string) (string, error) {
	holder, err := one(t, single[string], `SELECT effect_id FROM claims WHERE tenant = $1 AND claim_key = $2`, key)
	if errors.Is(err, ErrNotFound) {
		return "", nil
	}
	return holder, err
}

// Release frees the effect's claims of the given kinds.
func (t *Tx) Release(effectID string, kinds ...string) error {
	args := []any{effectID}
	statement := `DELETE FROM claims WHERE tenant = $1 AND effect_id = $2 AND kind IN ` + list(&args, kinds)
	return t.run(statement, args...)
}
