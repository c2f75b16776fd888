package audit

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// A Report is the outcome of verifying one tenant's log.
type Report struct {
	Tenant     string `json:"tenant"`
	Records    int64  `json:"records"`
	Erased     int64  `json:"erased"`
	Checkpoint string `json:"checkpoint,omitempty"`
	Problem    string `json:"problem,omitempty"`
}

// Verify checks every tenant's log. Kept, if not empty, is a saved checkpoint from
// an earlier day, which its log must still begin with. Progress may be nil.
func (l *Log) Verify(ctx context.Context, kept string, progress func(tenant string, done, total int64)) ([]Report, error) {
	tenants, err := l.db.Tenants(ctx)
	if err != nil {
		return nil, err
	}
	origin, _, _ := strings.Cut(kept, "\n")
	keptTenant := strings.TrimPrefix(origin, "interlock/")
	if kept != "" && !slices.Contains(tenants, keptTenant) {
		tenants = append(tenants, keptTenant)
	}
	reports := []Report{}
	for _, tenant := range tenants {
		v := verifier{log: l, tx: l.db.Read(ctx, tenant), report: Report{Tenant: tenant}, unexcused: map[string]int64{}, progress: progress}
		if tenant == keptTenant {
			v.kept = kept
		}
		if err := v.run(); err != nil {
			v.report.Problem = err.Error()
		}
		reports = append(reports, v.report)
	}
	return reports, ctx.Err()
}

type verifier struct {
	log      *Log
	tx       *store.Tx
	kept     string
	report   Report
	progress func(tenant string, done, total int64)

	tree      frontier
	wanted    []tlog.Tree      // signed heads that the records must pass through
	unexcused map[string]int64 // session to its first record without content
}

// run reads on until the log stops growing under it, since an erasure that
// emptied a record already read may be recorded after the first checkpoint.
func (v *verifier) run() error {
	for first := true; ; first = false {
		beyond, err := v.tx.Records(v.tree.size, 1)
		if err != nil {
			return err
		}
		checkpoint, err := v.tx.Checkpoint()
		if errors.Is(err, store.ErrNotFound) {
			return errNoCheckpoint
		} else if err != nil {
			return err
		}
		if checkpoint == v.report.Checkpoint {
			return v.finish(beyond)
		}
		if !first && len(v.unexcused) == 0 {
			return nil
		}
		identity, signed, err := v.log.openHead(v.tx, checkpoint)
		if err != nil {
			return err
		}
		v.report.Checkpoint, v.wanted = checkpoint, []tlog.Tree{signed}
		if first && v.kept != "" {
			kept, err := openCheckpoint(identity, v.kept)
			if err != nil {
				return err
			}
			if kept.N > signed.N {
				return fmt.Errorf("the log has %d records, but the kept checkpoint covers %d", signed.N, kept.N)
			}
			v.wanted = append(v.wanted, kept)
		}
		if err := v.readUpTo(signed.N); err != nil {
			return err
		}
	}
}

func (v *verifier) finish(beyond []store.Record) error {
	if len(beyond) > 0 {
		return fmt.Errorf("record %d is not covered by the signed checkpoint", beyond[0].Seq)
	}
	if len(v.unexcused) > 0 {
		return fmt.Errorf("record %d has lost its content or key, and no erasure is recorded", slices.Min(slices.Collect(maps.Values(v.unexcused))))
	}
	return nil
}

func (v *verifier) readUpTo(size int64) error {
	for v.tree.size < size {
		records, err := v.tx.Records(v.tree.size, int(min(size-v.tree.size, 1000)))
		if err != nil {
			return err
		}
		if len(records) == 0 {
			return fmt.Errorf("record %d is missing", v.tree.size)
		}
		reader := contentReader{keys: v.log.keys, tx: v.tx}
		for _, r := range records {
			if err := v.check(r, &reader); err != nil {
				return err
			}
		}
		if v.progress != nil {
			v.progress(v.report.Tenant, v.tree.size, size)
		}
	}
	return nil
}

func (v *verifier) check(r store.Record, reader *contentReader) error {
	if r.Seq != v.tree.size {
		return fmt.Errorf("record %d is missing", v.tree.size)
	}
	if !bytes.Equal(v.tree.add(leafHash(v.tx.Tenant(), r)), r.Hashes) {
		return fmt.Errorf("record %d has been changed or moved", r.Seq)
	}
	for _, signed := range v.wanted {
		if signed.N == v.tree.size && signed.Hash != v.tree.root() {
			return errRootDiffers
		}
	}
	v.report.Records++
	if r.Kind == kindErased || r.Kind == kindExpired {
		delete(v.unexcused, r.SessionID)
	}
	if r.Kind == kindExpired { // it says all by its kind
		return nil
	}
	_, err := reader.open(r)
	if errors.Is(err, keyring.ErrDestroyed) {
		v.report.Erased++
		if _, known := v.unexcused[r.SessionID]; !known {
			v.unexcused[r.SessionID] = r.Seq
		}
		return nil
	}
	return err
}

// A contentReader decrypts records and checks them against their leaves.
type contentReader struct {
	keys  *keyring.Keyring
	tx    *store.Tx
	boxes map[string]keyring.Box
}

func (c *contentReader) open(r store.Record) ([]byte, error) {
	if r.Content == nil {
		return nil, keyring.ErrDestroyed
	}
	box, known := c.boxes[r.SessionID]
	if !known {
		var err error
		if box, err = c.keys.Reader(c.tx, r.SessionID, keyring.Records); err != nil {
			return nil, err
		}
		if c.boxes == nil {
			c.boxes = map[string]keyring.Box{}
		}
		c.boxes[r.SessionID] = box
	}
	salted, err := box.Open(rowName(r.Seq), r.Content)
	if err != nil {
		return nil, err
	}
	if sum := sha256.Sum256(salted); !bytes.Equal(sum[:], r.Commitment) || len(salted) < saltSize {
		return nil, fmt.Errorf("the content of record %d has been changed", r.Seq)
	}
	return salted[saltSize:], nil
}
