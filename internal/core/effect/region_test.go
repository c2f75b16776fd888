package effect

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

func TestOnlyANodeInItsRegionReadsATenantBack(t *testing.T) {
	var reads atomic.Int32
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reads.Add(1)
		_, _ = w.Write([]byte(`[{"id": 1}]`))
	}))
	defer source.Close()
	ctx, r := t.Context(), newNode(t, storetest.Place{Dir: t.TempDir()})
	op, scope := r.takeOrders(t, source.URL)
	e := r.begin(scope)
	e.Operation, e.Sent, e.Readback, e.Sending = op.Name(), SentMaybe, ReadbackPending, &Sending{}
	check(t, r.DB.Write(ctx, "local", func(tx *store.Tx) error {
		check(t, tx.SetRegion("eu"))
		return r.move(tx, e, "sent", nil, Authorized, SessionReady, Observing, Prepared, Staged, Committing, Unknown)
	}))
	job := store.Ref{Tenant: "local", ID: e.ID}

	r.DB.Region = "us"
	if again, err := r.readBackJob(ctx, job); err != nil || again == 0 || reads.Load() > 0 {
		t.Errorf("elsewhere, it made %d reads, and would run again in %s: %v", reads.Load(), again, err)
	}
	r.DB.Region = "eu"
	check(t, errorOf(r.readBackJob(ctx, job)))
	if e, err := r.Get(ctx, person, e.ID); err != nil || e.State != Verified {
		t.Errorf("in its region: %+v, %v", e, err)
	}
}
