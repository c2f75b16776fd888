package store

import (
	"crypto/rand"
	"strings"
)

// NewID returns an unguessable id such as "s_k3…".
func NewID(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()[:16]) }

// A Ref names a row of some tenant. Only recovery looks across tenants.
type Ref struct{ Tenant, ID string }

func (r *Ref) columns() []any { return []any{&r.Tenant, &r.ID} }

// storable reports whether an id from outside could be in a row. PostgreSQL
// answers other text with an error, where SQLite finds nothing.
func storable(id string) bool {
	return strings.ToValidUTF8(id, "\x00") == id && !strings.Contains(id, "\x00")
}
