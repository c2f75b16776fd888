package audit

import (
	"errors"
	"slices"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// A Place proves that a record is in the log.
type Place struct {
	Record     int64    `json:"record"`
	Leaf       string   `json:"leaf"`
	Proof      []string `json:"proof"`
	Checkpoint string   `json:"checkpoint"`
}

// Prove returns a record's place under the current checkpoint.
func (l *Log) Prove(tx *store.Tx, seq int64) (Place, error) {
	checkpoint, err := tx.Checkpoint()
	if err != nil {
		return Place{}, damaged(tx, err)
	}
	_, tree, err := l.openHead(tx, checkpoint)
	if err != nil {
		return Place{}, damaged(tx, err)
	}
	proof, err := tlog.ProveRecord(tree.N, seq, tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, err error) {
		hashes = make([]tlog.Hash, len(indexes))
		for i, index := range indexes {
			level, n := tlog.SplitStoredHashIndex(index)
			if hashes[i], err = storedHash(tx, level, n); err != nil {
				break
			}
		}
		return hashes, err
	}))
	if err != nil {
		return Place{}, damaged(tx, err)
	}
	records, err := tx.Records(seq, 1)
	if err != nil {
		return Place{}, err
	}
	if !slices.ContainsFunc(records, func(r store.Record) bool {
		return tlog.CheckRecord(proof, tree.N, tree.Hash, seq, leafHash(tx.Tenant(), r)) == nil
	}) {
		return Place{}, damaged(tx, errRootDiffers)
	}
	place := Place{Record: seq, Leaf: string(leaf(tx.Tenant(), records[0])), Checkpoint: checkpoint, Proof: []string{}}
	for _, hash := range proof {
		place.Proof = append(place.Proof, hash.String())
	}
	return place, nil
}

// Check verifies, with no store, that the record is under a checkpoint that the key signed.
func (p Place) Check(key note.Verifier) error {
	tree, err := openCheckpoint(keyring.Identity{Verifier: key}, p.Checkpoint)
	if err != nil {
		return err
	}
	proof := make(tlog.RecordProof, len(p.Proof))
	for i := 0; i < len(proof) && err == nil; i++ {
		proof[i], err = tlog.ParseHash(p.Proof[i])
	}
	if err != nil || tlog.CheckRecord(proof, tree.N, tree.Hash, p.Record, tlog.RecordHash([]byte(p.Leaf))) != nil {
		return errors.New("its record is not under its checkpoint")
	}
	return nil
}
