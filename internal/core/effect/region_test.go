package effect

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/lib/background"
	"interlock/internal/lib/pulse"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

const orderPolicy = `
version: 1
targets:
  shop:
    origins: [https://shop.test]
    level: 2
    admission: {owner: a, technical_owner: a, missing_api: a, why_not_simpler: a, drift_cost: a, retire_when: a, retirement_owner: a}
    operations:
      order:
        request: POST /orders
        readback: {http: {url: "%s/"}, expect: size(added) == 1}
`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOnlyANodeInItsRegionReadsATenantBack(t *testing.T) {
	var reads atomic.Int32
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reads.Add(1)
		_, _ = w.Write([]byte(`[{"id": 1}]`))
	}))
	defer source.Close()
	ctx, place := t.Context(), storetest.Place{Dir: t.TempDir()}
	db := place.Open(t)
	keys, err := keyring.Open(ctx, place.Dir+"/master.key", db)
	check(t, err)
	p, err := policy.Parse("", fmt.Appendf(nil, orderPolicy, source.URL))
	check(t, err)
	log := audit.New(db, keys)
	a := authority.New(authority.Config{DB: db, Keys: keys, Log: log}, p)
	verifier := New(Config{DB: db, Keys: keys, Log: log, Authority: a, Work: background.New(), Changed: &pulse.Pulse{}, Now: time.Now}).Verifier
	scope, err := a.Scope(ctx, authority.Request{Actor: identity.StdioAgent("local")})
	check(t, err)

	r := verifier.records
	e := r.begin(scope)
	e.Operation, e.Sent, e.Readback, e.Sending = "order", api.SentMaybe, api.ReadbackPending, &Sending{}
	check(t, db.Write(ctx, "local", func(tx *store.Tx) error {
		return errors.Join(tx.AddSession(scope.Row(1)), tx.SetRegion("eu"), r.move(tx, e, Event{Name: "sent"}, append(slices.Clone(toPrepared), api.Staged, api.Committing, api.Unknown)...))
	}))
	job := store.Ref{Tenant: "local", ID: e.ID}

	db.Region = "us"
	if again, err := verifier.job(ctx, job); err != nil || again == 0 || reads.Load() > 0 {
		t.Errorf("elsewhere, it made %d reads, and would run again in %s: %v", reads.Load(), again, err)
	}
	db.Region = "eu"
	_, err = verifier.job(ctx, job)
	check(t, err)
	if e, err := r.load(r.read(ctx, e), e.ID); err != nil || e.State != api.Verified {
		t.Errorf("in its region: %+v, %v", e, err)
	}
}
