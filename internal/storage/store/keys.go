package store

import "context"

// DataKey returns a wrapped encryption key.
func (t *Tx) DataKey(scope, class string) ([]byte, error) {
	return one(t, single[[]byte], `SELECT wrapped FROM data_keys WHERE tenant = $1 AND scope = $2 AND class = $3`, scope, class)
}

// AddDataKey stores a wrapped encryption key.
func (t *Tx) AddDataKey(scope, class string, wrapped []byte) error {
	return t.run(`INSERT INTO data_keys VALUES ($1, $2, $3, $4)`, scope, class, wrapped)
}

// DeleteDataKey destroys a key, and so all that it encrypts.
func (t *Tx) DeleteDataKey(scope, class string) error {
	return t.run(`DELETE FROM data_keys WHERE tenant = $1 AND scope = $2 AND class = $3`, scope, class)
}

// A DataKey is a wrapped key and what it is for.
type DataKey struct {
	Scope, Class string
	Wrapped      []byte
}

// DataKeys returns up to limit keys that come after one, in order.
func (t *Tx) DataKeys(after DataKey, limit int) ([]DataKey, error) {
	return all(t, func(k *DataKey) []any { return []any{&k.Scope, &k.Class, &k.Wrapped} },
		`SELECT scope, class, wrapped FROM data_keys WHERE tenant = $1 AND (scope, class) > ($2, $3) ORDER BY scope, class LIMIT $4`, after.Scope, after.Class, limit)
}

// ReplaceDataKey stores a key under another wrapping.
func (t *Tx) ReplaceDataKey(k DataKey) error {
	return t.run(`UPDATE data_keys SET wrapped = $4 WHERE tenant = $1 AND scope = $2 AND class = $3`, k.Scope, k.Class, k.Wrapped)
}

// Tenants lists every tenant that has stored anything.
func (s *Store) Tenants(ctx context.Context) ([]string, error) {
	return scan(ctx, s.readers, single[string], `SELECT tenant FROM audit_heads
		UNION SELECT tenant FROM data_keys WHERE scope = '' UNION SELECT tenant FROM credentials
		UNION SELECT tenant FROM sessions UNION SELECT tenant FROM audit_records WHERE seq = 0 ORDER BY 1`)
}
