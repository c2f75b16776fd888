package audit

import (
	"errors"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"interlock/internal/keyring"
)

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
