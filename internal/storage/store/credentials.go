package store

import "context"

// A Credential is a key, a console sign-in or a one-time code. Only its hash is kept.
type Credential struct {
	Tenant, SecretHash, Kind string
	ActorID, Name, Role      string
	CreatedAt, ExpiresAt     int64
	Reach                    string
	FromFolder               bool
}

func (c *Credential) columns() []any {
	return []any{&c.Tenant, &c.SecretHash, &c.Kind, &c.ActorID, &c.Name, &c.Role, &c.CreatedAt, &c.ExpiresAt, &c.Reach, &c.FromFolder}
}

const selectCredentials = `SELECT tenant, secret_hash, kind, actor_id, name, role, created_at, expires_at, reach, from_folder FROM credentials `

// AddCredential stores a credential, and clears away those that have expired.
func (t *Tx) AddCredential(c Credential) error {
	if err := t.run(`DELETE FROM credentials WHERE tenant = $1 AND expires_at BETWEEN 1 AND $2`, c.CreatedAt); err != nil {
		return err
	}
	return t.run(`INSERT INTO credentials VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		c.SecretHash, c.Kind, c.ActorID, c.Name, c.Role, c.CreatedAt, c.ExpiresAt, c.Reach, c.FromFolder)
}

// Credential finds a credential of any tenant: it is how a caller's tenant is learnt.
func (s *Store) Credential(ctx context.Context, kind, secretHash string) (Credential, error) {
	return first(scan(ctx, s.readers, (*Credential).columns, selectCredentials+`WHERE kind = $1 AND secret_hash = $2`, kind, secretHash))
}

// Credentials lists the credentials of one kind, oldest first.
func (t *Tx) Credentials(kind string) ([]Credential, error) {
	return all(t, (*Credential).columns, selectCredentials+`WHERE tenant = $1 AND kind = $2 ORDER BY created_at`, kind)
}

// CredentialOf returns an actor's credential of one kind.
func (t *Tx) CredentialOf(actorID, kind string) (Credential, error) {
	return one(t.byKey(), (*Credential).columns, selectCredentials+`WHERE tenant = $1 AND actor_id = $2 AND kind = $3`, actorID, kind)
}

// DeleteActor deletes all of an actor's credentials.
func (t *Tx) DeleteActor(actorID string) error {
	return t.run(`DELETE FROM credentials WHERE tenant = $1 AND actor_id = $2`, actorID)
}

// DeleteCredential reports whether the credential was still there.
func (t *Tx) DeleteCredential(secretHash string) (bool, error) {
	return t.exec(`DELETE FROM credentials WHERE tenant = $1 AND secret_hash = $2`, secretHash)
}

// DemoteCredentials deletes the credentials of some kinds, and marks all others as made from the data folder.
func (t *Tx) DemoteCredentials(deleted ...string) error {
	var args []any
	kinds := list(&args, deleted)
	if err := t.run(`DELETE FROM credentials WHERE tenant = $1 AND kind IN `+kinds, args...); err != nil {
		return err
	}
	return t.run(`UPDATE credentials SET from_folder = TRUE WHERE tenant = $1`)
}
