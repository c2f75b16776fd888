// Package evidence keeps screenshots and downloads in a folder, each encrypted
// under its session's key for that class, and each named in the audit log.
package evidence

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"interlock/internal/audit"
	"interlock/internal/fault"
	"interlock/internal/identity"
	"interlock/internal/keyring"
	"interlock/internal/store"
)

// The kinds of evidence, which are also their ids' prefixes and their keys' classes.
const (
	Screenshot = "screenshot"
	Download   = "download"
)

// An Item describes one piece of evidence.
type Item struct {
	Handle string `json:"handle"`
	Name   string `json:"name,omitempty"`
	Size   int    `json:"size"`
	SHA256 string `json:"sha256"`
}

// A Locker holds the evidence of one store.
type Locker struct {
	Dir  string
	DB   *store.Store
	Keys *keyring.Keyring
	Log  *audit.Log
}

var handleSyntax = regexp.MustCompile(`^(` + Screenshot + `|` + Download + `)_[a-z0-9]+$`)

// Put records and stores data under a handle from store.NewID(kind). Admit
// runs in the same transaction, so that nothing is added to an erased session.
func (l *Locker) Put(ctx context.Context, tenant, session string, item Item, data []byte, admit func(*store.Tx) error) (Item, error) {
	item.Size, item.SHA256 = len(data), fmt.Sprintf("%x", sha256.Sum256(data))
	kind := handleSyntax.FindStringSubmatch(item.Handle)[1]
	described, err := json.Marshal(item)
	if err != nil {
		return item, err
	}
	return item, l.DB.Write(ctx, tenant, func(tx *store.Tx) error {
		if err := admit(tx); err != nil {
			return err
		}
		box, err := l.Keys.Writer(tx, session, keyring.Class(kind))
		if err != nil {
			return err
		}
		dir := filepath.Join(l.Dir, tenant, session)
		if err = os.MkdirAll(dir, 0o700); err == nil {
			err = os.WriteFile(filepath.Join(dir, item.Handle), box.Seal(item.Handle, bytes.Join([][]byte{described, data}, []byte("\n"))), 0o600)
		}
		if err != nil {
			return fault.New(fault.Unavailable, "cannot store evidence: %v", err).Next("Check the disk that holds the data folder.")
		}
		_, err = l.Log.Append(tx, audit.Entry{Session: session, Kind: "evidence." + kind, Content: item})
		return err
	})
}

// Get returns a piece of evidence to a person, and records that they saw it.
func (l *Locker) Get(ctx context.Context, person identity.Actor, session, handle string) (item Item, data []byte, err error) {
	if err := person.Require(identity.Auditor, identity.Approver); err != nil {
		return item, nil, err
	}
	missing := fault.New(fault.NotFound, "there is no such evidence here").Next("It may have expired or been erased, or be in another node's data folder.")
	tx, kind := l.DB.Read(ctx, person.Tenant), handleSyntax.FindStringSubmatch(handle)
	if _, err := tx.Session(session); err != nil || kind == nil {
		return item, nil, missing
	}
	if kind[1] == Download { // an approver decides on writes, and needs no file that was only read
		if err := person.Require(identity.Auditor); err != nil {
			return item, nil, err
		}
	}
	box, keyErr := l.Keys.Reader(tx, session, keyring.Class(kind[1]))
	sealed, err := os.ReadFile(filepath.Join(l.Dir, person.Tenant, session, handle))
	if errors.Join(keyErr, err) != nil {
		return item, nil, missing
	}
	content, err := box.Open(handle, sealed)
	if err != nil {
		return item, nil, err
	}
	described, data, _ := bytes.Cut(content, []byte("\n"))
	if err := json.Unmarshal(described, &item); err != nil {
		return item, nil, err
	}
	return item, data, l.Log.Record(ctx, person.Tenant, audit.Entry{Kind: "evidence.read", Content: audit.Fields{"session": session, "handle": handle, "by": person}})
}

// Remove deletes a session's files of one kind, or for any other class all of them, once their key has been destroyed.
func (l *Locker) Remove(tenant, session, class string) error {
	dir := filepath.Join(l.Dir, tenant, session)
	if class != Screenshot && class != Download {
		return os.RemoveAll(dir)
	}
	entries, _ := os.ReadDir(dir) // they may be on another node
	var err error
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), class+"_") {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
