package audit

import (
	"errors"
	"fmt"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

var (
	errNoCheckpoint = errors.New("its signed checkpoint is missing")
	errRootDiffers  = errors.New("the records do not add up to the signed checkpoint")
)

// A frontier is the right edge of a tree: all that is needed to extend it.
type frontier struct {
	size int64
	// edge holds, for each level, the latest complete subtree.
	edge [63]tlog.Hash
}

func (f *frontier) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		level, _ := tlog.SplitStoredHashIndex(index)
		hashes[i] = f.edge[level]
	}
	return hashes, nil
}

// add appends a leaf, and returns the hashes to store with its record.
func (f *frontier) add(leaf tlog.Hash) []byte {
	hashes, _ := tlog.StoredHashesForRecordHash(f.size, leaf, f) // f.ReadHashes cannot fail
	f.size++
	var stored []byte
	for level, hash := range hashes {
		f.edge[level] = hash
		stored = append(stored, hash[:]...)
	}
	return stored
}

func (f *frontier) root() tlog.Hash {
	root, _ := tlog.TreeHash(f.size, f) // f.ReadHashes cannot fail
	return root
}

func loadFrontier(tx *store.Tx, size int64) (f frontier, err error) {
	f.size = size
	for level := range f.edge {
		if size>>level&1 == 1 {
			if f.edge[level], err = storedHash(tx, level, size>>level-1); err != nil {
				return f, err
			}
		}
	}
	return f, nil
}

// storedHash reads a subtree's hash from the record that completed it.
func storedHash(tx *store.Tx, level int, n int64) (hash tlog.Hash, err error) {
	seq := (n+1)<<level - 1
	stored, err := tx.RecordHashes(seq)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return hash, err
	}
	if len(stored) < (level+1)*tlog.HashSize {
		return hash, fmt.Errorf("record %d is missing or has been changed", seq)
	}
	return tlog.Hash(stored[level*tlog.HashSize:]), nil
}

// signCheckpoint writes the C2SP tlog-checkpoint format, which transparency-log witnesses understand.
func signCheckpoint(id keyring.Identity, tree frontier) (string, error) {
	text := fmt.Sprintf("%s\n%d\n%s\n", id.Signer.Name(), tree.size, tree.root())
	signed, err := note.Sign(&note.Note{Text: text}, id.Signer)
	return string(signed), err
}

func openCheckpoint(id keyring.Identity, checkpoint string) (tree tlog.Tree, err error) {
	opened, err := note.Open([]byte(checkpoint), note.VerifierList(id.Verifier))
	if err != nil {
		return tree, errors.New("a checkpoint does not carry this log's signature")
	}
	var origin, root string
	if _, err := fmt.Sscanf(opened.Text, "%s\n%d\n%s\n", &origin, &tree.N, &root); err != nil || origin != id.Verifier.Name() {
		return tree, errors.New("a checkpoint is malformed")
	}
	tree.Hash, err = tlog.ParseHash(root)
	return tree, err
}

func (l *Log) openHead(tx *store.Tx, checkpoint string) (keyring.Identity, tlog.Tree, error) {
	identity, err := l.keys.Identity(tx, false)
	if err != nil {
		return identity, tlog.Tree{}, err
	}
	tree, err := openCheckpoint(identity, checkpoint)
	return identity, tree, err
}
