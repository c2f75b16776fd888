package keyring

import (
	"context"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

var errWrongMaster = fault.New(fault.Unavailable, "the master key does not open this store's keys").
	Next("Put the store's own master.key in the data folder, or name it with --master-key. Processes that share a database must share that file.")

// Open loads the master key's file. It makes one only for an empty store, and
// refuses one that the store was not written with.
func Open(ctx context.Context, path string, db *store.Store) (*Keyring, error) {
	tenants, err := db.Tenants(ctx)
	if err != nil {
		return nil, err
	}
	k := &Keyring{path: path}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && len(tenants) == 0 {
		// Linked, so that of several processes that start at once exactly one supplies the key.
		if err := place(path, newMaster(), os.Link); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, fault.New(fault.Unavailable, "cannot make the master key: %v", err).Next("Check that this user may write there.")
		}
	}
	if err := k.load(); err != nil {
		return nil, err
	}
	if len(tenants) > 0 {
		if _, err := k.Identity(db.Read(ctx, tenants[0]), false); errors.Is(err, errWrongMaster) {
			return nil, err
		}
	}
	return k, nil
}

func newMaster() string {
	key := make([]byte, keySize)
	rand.Read(key)
	return hex.EncodeToString(key) + "\n"
}

// read returns the keys in the file: the current one, and then any that a rotation is leaving.
func (k *Keyring) read() (keys [][]byte, err error) {
	text, err := os.ReadFile(k.path)
	if err != nil {
		return nil, fault.New(fault.Unavailable, "cannot read the master key: %v", err).Next("%s", errWrongMaster.Hint)
	}
	for line := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n") {
		key, err := hex.DecodeString(strings.TrimSpace(line))
		if err != nil || len(key) != keySize {
			return nil, fault.New(fault.Unavailable, "%s is not 64 hex digits", k.path).Next("Restore it from a backup.")
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// Derive returns a secret for one purpose from each key that the file now holds, the current one first.
func (k *Keyring) Derive(purpose string) (secrets [][]byte, err error) {
	keys, err := k.read()
	for _, key := range keys {
		secret, err := hkdf.Key(sha256.New, key, nil, purpose, keySize)
		if err != nil {
			return nil, err
		}
		secrets = append(secrets, secret)
	}
	return secrets, err
}

func (k *Keyring) load() error {
	keys, err := k.read()
	if err != nil {
		return err
	}
	var masters []cipher.AEAD
	for _, key := range keys {
		master, err := newAEAD(key)
		if err != nil {
			return err
		}
		masters = append(masters, master)
	}
	k.masters.Store(&masters)
	return nil
}

func (k *Keyring) wrap(key []byte, context string) []byte {
	return (*k.masters.Load())[0].Seal(nil, nil, key, []byte(context))
}

// unwrap reads the file again before it gives up, since another process may have rotated the key.
func (k *Keyring) unwrap(wrapped []byte, context string) ([]byte, error) {
	for again := false; ; again = true {
		for _, master := range *k.masters.Load() {
			if key, err := master.Open(nil, nil, wrapped, []byte(context)); err == nil {
				return key, nil
			}
		}
		if again || k.load() != nil {
			return nil, errWrongMaster
		}
	}
}

// place puts a finished, durable file at path, by os.Link or os.Rename.
func place(path, content string, move func(from, to string) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".master-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.WriteString(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := move(file.Name(), path); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
