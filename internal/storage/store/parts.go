package store

// AddWritePart stores one part of a large write.
func (t *Tx) AddWritePart(session, id string, part int, content []byte) error {
	return t.run(`INSERT INTO write_parts VALUES ($1, $2, $3, $4, $5)`, session, id, part, content)
}

// WritePart returns one part of a large write.
func (t *Tx) WritePart(session, id string, part int) ([]byte, error) {
	return one(t, single[[]byte], `SELECT content FROM write_parts WHERE tenant = $1 AND session_id = $2 AND id = $3 AND part = $4`, session, id, part)
}
