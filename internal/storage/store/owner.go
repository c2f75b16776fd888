package store

// Owner returns the record of the store's owner, or "" if there is none. It is the same for every tenant.
func (t *Tx) Owner() (string, error) {
	rows, err := scan(t.ctx, t.db, single[string], `SELECT content FROM owner`)
	if len(rows) == 0 {
		return "", err
	}
	return rows[0], err
}

// ReplaceOwner stores that record, or returns ErrChanged if another tenant's writer has changed it since it was read.
func (t *Tx) ReplaceOwner(old, next string) error {
	stored, err := scan(t.ctx, t.db, single[int], `INSERT INTO owner VALUES (1, $1)
		ON CONFLICT (id) DO UPDATE SET content = $1 WHERE owner.content = $2 RETURNING id`, next, old)
	if err == nil && len(stored) == 0 {
		return ErrChanged
	}
	return err
}
