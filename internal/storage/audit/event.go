package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"interlock/internal/storage/store"
)

// An Event is a record as an auditor reads it.
type Event struct {
	Seq     int64          `json:"seq"`
	Time    string         `json:"time" format:"date-time"`
	Session string         `json:"session,omitempty"`
	Kind    string         `json:"kind"`
	Content map[string]any `json:"content,omitempty"`
	Erased  bool           `json:"erased,omitempty"`
}

// Events returns up to limit of a session's records, starting at from.
func (l *Log) Events(ctx context.Context, tenant, session string, from int64, limit int) ([]Event, error) {
	tx := l.db.Read(ctx, tenant)
	records, err := tx.SessionRecords(session, from, limit)
	if err != nil {
		return nil, err
	}
	return l.Open(tx, records...)
}

// Open decrypts records, and checks each against its leaf.
func (l *Log) Open(tx *store.Tx, records ...store.Record) ([]Event, error) {
	reader := contentReader{keys: l.keys, tx: tx}
	events := make([]Event, len(records))
	for i, r := range records {
		events[i] = Event{Seq: r.Seq, Time: Timestamp(r.At), Session: r.SessionID, Kind: r.Kind, Erased: r.Content == nil}
		if r.Content == nil {
			continue
		}
		content, err := reader.open(r)
		if err == nil {
			err = json.Unmarshal(content, &events[i].Content)
		}
		if err != nil {
			return nil, damaged(tx, err)
		}
	}
	return events, nil
}

// Decode reads an event's content as the type of its kind.
func Decode[T any](e Event) (content T, err error) {
	text, err := json.Marshal(e.Content)
	if err == nil {
		err = json.Unmarshal(text, &content)
	}
	if err != nil {
		return content, fmt.Errorf("record %d: %w", e.Seq, err)
	}
	return content, nil
}

// Timestamp formats Unix milliseconds as ISO 8601, with zone and milliseconds.
func Timestamp(ms int64) string {
	return time.UnixMilli(ms).UTC().Format("2006-01-02T15:04:05.000Z07:00")
}
