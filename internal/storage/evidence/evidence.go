// Package evidence keeps screenshots and downloads in a folder or an S3 bucket, each
// encrypted under its session's key for that class, and each named in the audit log.
package evidence

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// The kinds of evidence, which are also their ids' prefixes and their keys' classes.
const (
	Screenshot = "screenshot"
	Download   = "download"
)

// Stored is the audit record of a piece of evidence.
type Stored struct {
	api.Evidence
	kind string
}

// EventKind implements audit.Content.
func (s Stored) EventKind() string { return "evidence." + s.kind }

// A Locker holds the evidence of one store.
type Locker struct {
	// Evidence goes to Bucket or, if that is nil, under Dir.
	Dir    string
	Bucket *Bucket

	DB   *store.Store
	Keys *keyring.Keyring
	Log  *audit.Log
}

var handleSyntax = regexp.MustCompile(`^(` + Screenshot + `|` + Download + `)_[a-z0-9]+$`)

// Put records and stores data under a handle from store.NewID(kind). Admit
// runs in the transaction that records it, so that nothing is added to an erased session.
func (l *Locker) Put(ctx context.Context, tenant, session string, item api.Evidence, data []byte, admit func(*store.Tx) error) (api.Evidence, error) {
	item.Size, item.SHA256 = len(data), fmt.Sprintf("%x", sha256.Sum256(data))
	kind := handleSyntax.FindStringSubmatch(item.Handle)[1]
	described, err := json.Marshal(item)
	if err != nil {
		return item, err
	}
	box, err := l.boxFor(ctx, tenant, session, keyring.Class(kind), admit)
	if err != nil {
		return item, err
	}
	// Outside any transaction, or a slow bucket would hold up the whole tenant.
	ctx, name := context.WithoutCancel(ctx), path.Join(tenant, session, item.Handle)
	if err := l.blobs().put(ctx, name, box.Seal(item.Handle, bytes.Join([][]byte{described, data}, []byte("\n")))); err != nil {
		return item, failed("store", err)
	}
	var refusal error
	err = l.DB.Write(ctx, tenant, func(tx *store.Tx) error {
		if refusal = admit(tx); refusal != nil {
			return refusal
		}
		_, err := l.Log.Append(tx, audit.Entry{Session: session, Content: Stored{item, kind}})
		return err
	})
	if refusal != nil {
		_ = l.blobs().remove(ctx, name) // what stays is sealed, under a key that goes with the session's
	}
	return item, err
}

// boxFor returns the key for evidence that this node may store, making it if it is the first.
func (l *Locker) boxFor(ctx context.Context, tenant, session string, class keyring.Class, admit func(*store.Tx) error) (box keyring.Box, err error) {
	tx := l.DB.Read(context.WithoutCancel(ctx), tenant)
	if err := l.DB.CheckRegion(tx); err != nil {
		return box, err
	}
	if box, err = l.Keys.Reader(tx, session, class); !errors.Is(err, keyring.ErrDestroyed) {
		return box, err
	}
	err = l.DB.Write(ctx, tenant, func(tx *store.Tx) (err error) {
		if err = admit(tx); err == nil {
			box, err = l.Keys.Writer(tx, session, class)
		}
		return err
	})
	return box, err
}

func (l *Locker) blobs() blobStore {
	if l.Bucket != nil {
		return l.Bucket
	}
	return folder(l.Dir)
}

func failed(verb string, err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Unavailable, "cannot %s evidence: %v", verb, err).Next("Check the disk that holds the data folder, or the bucket of --evidence.")
}

// Get returns a piece of evidence. The caller checks who asks.
func (l *Locker) Get(ctx context.Context, tenant, session, handle string) (item api.Evidence, data []byte, err error) {
	missing := fault.New(fault.NotFound, "there is no such evidence here").Next("It may have expired or been erased, or be in another node's data folder.")
	tx, kind := l.DB.Read(ctx, tenant), handleSyntax.FindStringSubmatch(handle)
	if _, err := tx.Session(session); err != nil || kind == nil {
		return item, nil, missing
	}
	box, err := l.Keys.Reader(tx, session, keyring.Class(kind[1]))
	var sealed []byte
	if err == nil {
		sealed, err = l.blobs().get(ctx, path.Join(tenant, session, handle))
	}
	if errors.Is(err, keyring.ErrDestroyed) || errors.Is(err, fs.ErrNotExist) {
		return item, nil, missing
	} else if err != nil {
		return item, nil, failed("read", err)
	}
	content, err := box.Open(handle, sealed)
	if err != nil {
		return item, nil, err
	}
	described, data, _ := bytes.Cut(content, []byte("\n"))
	err = json.Unmarshal(described, &item)
	return item, data, err
}

// Remove deletes a session's files of one kind, or for any other class all of them, once their key has been destroyed.
func (l *Locker) Remove(tenant, session, class string) error {
	prefix := path.Join(tenant, session) + "/"
	if class == Screenshot || class == Download {
		prefix += class + "_"
	}
	return failed("remove", l.blobs().remove(context.Background(), prefix))
}
