package store

// A Control is something that an admin has set, encrypted.
type Control struct {
	Kind, ID string
	Content  []byte
}

func (c *Control) columns() []any { return []any{&c.Kind, &c.ID, &c.Content} }

const selectControls = `SELECT kind, id, content FROM controls WHERE tenant = $1 AND kind = $2`

// PutControl adds a control, or replaces its content.
func (t *Tx) PutControl(c Control, now int64) error {
	return t.run(`INSERT INTO controls VALUES ($1, $2, $3, $4, $5) ON CONFLICT (tenant, kind, id) DO UPDATE SET content = $5`, c.Kind, c.ID, now, c.Content)
}

// Control returns one control.
func (t *Tx) Control(kind, id string) (Control, error) {
	if !storable(id) {
		return Control{}, ErrNotFound
	}
	return one(t.byKey(), (*Control).columns, selectControls+` AND id = $3`, kind, id)
}

// Controls lists those of one kind, oldest first.
func (t *Tx) Controls(kind string) ([]Control, error) {
	return all(t.byKey(), (*Control).columns, selectControls+` ORDER BY created_at, id`, kind)
}

// DeleteControl removes a control, if it is there.
func (t *Tx) DeleteControl(kind, id string) error {
	return t.run(`DELETE FROM controls WHERE tenant = $1 AND kind = $2 AND id = $3`, kind, id)
}
