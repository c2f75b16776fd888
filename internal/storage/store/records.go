package store

// A Record is one entry of a tenant's audit log.
type Record struct {
	Seq, At                     int64
	SessionID, Kind             string
	Commitment, Hashes, Content []byte
}

func (r *Record) columns() []any {
	return []any{&r.Seq, &r.At, &r.SessionID, &r.Kind, &r.Commitment, &r.Hashes, &r.Content}
}

const selectRecords = `SELECT seq, at, session_id, kind, commitment, hashes, content FROM audit_records WHERE tenant = $1`

// AddRecord appends a record.
func (t *Tx) AddRecord(r Record) error {
	return t.run(`INSERT INTO audit_records VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		r.Seq, r.At, r.SessionID, r.Kind, r.Commitment, r.Hashes, r.Content)
}

// Records returns up to limit records, starting at from.
func (t *Tx) Records(from int64, limit int) ([]Record, error) {
	return all(t, (*Record).columns, selectRecords+` AND seq >= $2 ORDER BY seq LIMIT $3`, from, limit)
}

// SessionRecords is Records for one session.
func (t *Tx) SessionRecords(session string, from int64, limit int) ([]Record, error) {
	return all(t, (*Record).columns, selectRecords+` AND session_id = $2 AND seq >= $3 ORDER BY seq LIMIT $4`, session, from, limit)
}

// LatestRecords returns up to limit records, newest first.
func (t *Tx) LatestRecords(limit int) ([]Record, error) {
	return all(t, (*Record).columns, selectRecords+` ORDER BY seq DESC LIMIT $2`, limit)
}

// LatestRecord returns a session's newest record of a kind.
func (t *Tx) LatestRecord(session, kind string) (Record, error) {
	return one(t, (*Record).columns, selectRecords+` AND session_id = $2 AND kind = $3 ORDER BY seq DESC LIMIT 1`, session, kind)
}

// SessionRecordsOfKind returns a session's newest records of a kind that still have their content.
func (t *Tx) SessionRecordsOfKind(session, kind string, limit int) ([]Record, error) {
	return all(t, (*Record).columns, selectRecords+` AND session_id = $2 AND kind = $3 AND content IS NOT NULL ORDER BY seq DESC LIMIT $4`, session, kind, limit)
}

// RecordsOfKind returns all of one kind that still have their content. It reads the whole log.
func (t *Tx) RecordsOfKind(kind string) ([]Record, error) {
	return all(t, (*Record).columns, selectRecords+` AND kind = $2 AND content IS NOT NULL ORDER BY seq`, kind)
}

// RecordHashes returns the tree hashes that were stored with a record.
func (t *Tx) RecordHashes(seq int64) ([]byte, error) {
	return one(t, single[[]byte], `SELECT hashes FROM audit_records WHERE tenant = $1 AND seq = $2`, seq)
}

// Checkpoint returns the signed head of the log.
func (t *Tx) Checkpoint() (string, error) {
	return one(t, single[string], `SELECT checkpoint FROM audit_heads WHERE tenant = $1`)
}

// SetCheckpoint replaces the signed head of the log.
func (t *Tx) SetCheckpoint(checkpoint string) error {
	return t.run(`INSERT INTO audit_heads VALUES ($1, $2) ON CONFLICT (tenant) DO UPDATE SET checkpoint = $2`, checkpoint)
}

// LatestSeq returns the number of the newest record, or -1. It reads only the end of an index.
func (t *Tx) LatestSeq() (int64, error) {
	return one(t.byKey(), single[int64], `SELECT COALESCE(MAX(seq), -1) FROM audit_records WHERE tenant = $1`)
}

// ChangedSince reports whether a later record tells of a change to an effect, a session or a switch. With a session, other sessions do not count.
func (t *Tx) ChangedSince(seq int64, session string) (bool, error) {
	found, err := all(t, single[int], `SELECT 1 FROM audit_records WHERE tenant = $1 AND seq > $2 AND (kind LIKE 'switch.%' OR kind LIKE 'incident.%'
		OR (kind LIKE 'effect.%' OR kind LIKE 'session.%' OR kind LIKE 'run.%') AND $3 IN ('', session_id)) LIMIT 1`, seq, session)
	return found != nil, err
}
