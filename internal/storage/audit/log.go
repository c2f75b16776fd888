// Package audit keeps each tenant's log: a Merkle tree whose head is signed at
// every append. A leaf holds a time, a kind, a session's id and a salted hash;
// the content is encrypted beside it, so erasing it leaves the tree whole.
package audit

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"interlock/internal/fault"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

const (
	saltSize = 16
	// These kinds explain why a session's earlier records have no content.
	kindErased  = "session.erased"
	kindExpired = "session.expired"
)

// A Log appends to and reads the audit logs in a store.
type Log struct {
	db   *store.Store
	keys *keyring.Keyring

	heads   sync.Map // tenant to the *head that this process last wrote
	batches sync.Map // tenant to its *batcher
}

// New returns the log of a store.
func New(db *store.Store, keys *keyring.Keyring) *Log { return &Log{db: db, keys: keys} }

// Content is the body of one kind of record. Each kind has a type, which marshals to a JSON object.
type Content interface{ EventKind() string }

// An Entry is something to record.
type Entry struct {
	Session string // empty for what belongs to no session
	Content Content
	// Counts are added to the day's tallies, beside one for the kind. They are not encrypted.
	Counts map[string]int64
}

// Append records entries as part of the caller's transaction, and returns the last one's number.
func (l *Log) Append(tx *store.Tx, entries ...Entry) (int64, error) {
	h, err := l.head(tx)
	if err != nil {
		return 0, err
	}
	boxes := map[string]keyring.Box{}
	for _, entry := range entries {
		box, known := boxes[entry.Session]
		if !known {
			if box, err = l.keys.Writer(tx, entry.Session, keyring.Records); err != nil {
				return 0, err
			}
			boxes[entry.Session] = box
		}
		record, err := seal(box, h.tree.size, entry)
		if err != nil {
			return 0, err
		}
		record.Hashes = h.tree.add(leafHash(tx.Tenant(), record))
		if err := tx.AddRecord(record); err != nil {
			return 0, err
		}
	}
	if err := tally(tx, entries); err != nil {
		return 0, err
	}
	if h.checkpoint, err = signCheckpoint(h.identity, h.tree); err != nil {
		return 0, err
	}
	l.heads.Store(tx.Tenant(), h)
	return h.tree.size - 1, tx.SetCheckpoint(h.checkpoint)
}

func seal(box keyring.Box, seq int64, entry Entry) (store.Record, error) {
	content, err := json.Marshal(entry.Content)
	if err != nil {
		return store.Record{}, err
	}
	salted := make([]byte, saltSize, saltSize+len(content))
	rand.Read(salted)
	salted = append(salted, content...)
	commitment := sha256.Sum256(salted)
	return store.Record{
		Seq: seq, At: time.Now().UnixMilli(), SessionID: entry.Session, Kind: entry.Content.EventKind(),
		Commitment: commitment[:], Content: box.Seal(rowName(seq), salted),
	}, nil
}

func rowName(seq int64) string { return fmt.Sprintf("record %d", seq) }

func leaf(tenant string, r store.Record) []byte {
	return fmt.Appendf(nil, "%q %d %d %q %q %x\n", tenant, r.Seq, r.At, r.SessionID, r.Kind, r.Commitment)
}

func leafHash(tenant string, r store.Record) tlog.Hash { return tlog.RecordHash(leaf(tenant, r)) }

type head struct {
	identity   keyring.Identity
	tree       frontier
	checkpoint string
}

// head returns a private copy of the log's head. It checks the stored tree against
// its signature first, or the next append would sign whatever had been done to it.
func (l *Log) head(tx *store.Tx) (*head, error) {
	checkpoint, err := tx.Checkpoint()
	if errors.Is(err, store.ErrNotFound) {
		if _, err := l.keys.Identity(tx, false); !errors.Is(err, keyring.ErrDestroyed) {
			return nil, damaged(tx, errors.Join(errNoCheckpoint, err))
		}
		identity, err := l.keys.Identity(tx, true)
		return &head{identity: identity}, err
	} else if err != nil {
		return nil, err
	}
	if cached, ok := l.heads.Load(tx.Tenant()); ok && cached.(*head).checkpoint == checkpoint {
		h := *cached.(*head)
		return &h, nil
	}
	identity, signed, err := l.openHead(tx, checkpoint)
	if err != nil {
		return nil, damaged(tx, err)
	}
	tree, err := loadFrontier(tx, signed.N)
	if err == nil && tree.root() != signed.Hash {
		err = errRootDiffers
	}
	if err != nil {
		return nil, damaged(tx, err)
	}
	return &head{identity: identity, tree: tree}, nil
}

func damaged(tx *store.Tx, cause error) error {
	if fault.Is(cause, fault.Unavailable) {
		return cause
	}
	return fault.New(fault.Unavailable, "the audit log of tenant %q is damaged: %v", tx.Tenant(), cause).
		Next("Nothing happens that cannot be recorded. Run `interlock audit verify`, and restore the store from a backup.")
}

type erased struct {
	By string `json:"by"`
}

func (erased) EventKind() string { return kindErased }

type expired struct{}

func (expired) EventKind() string { return kindExpired }

// Erase destroys a session's keys and content, and records who asked.
func (l *Log) Erase(tx *store.Tx, session, by string) error {
	if err := tx.EraseTrail(session); err != nil {
		return err
	}
	_, err := l.Append(tx, Entry{Session: session, Content: erased{by}})
	return err
}

// Expire is Erase for a session whose retention has run out.
func (l *Log) Expire(tx *store.Tx, session string) error {
	// This record's key goes too, or the session would fall due again.
	_, err := l.Append(tx, Entry{Session: session, Content: expired{}})
	if err != nil {
		return err
	}
	return tx.EraseTrail(session)
}
