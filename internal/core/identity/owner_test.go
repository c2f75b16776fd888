package identity

import (
	"path/filepath"
	"testing"
	"time"

	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

const passphrase = "caf\u00e9 and three more words"

func TestMain(m *testing.M) {
	defer storetest.Stop()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func wantFault(t *testing.T, code fault.Code, err error) {
	t.Helper()
	if !fault.Is(err, code) {
		t.Fatalf("got %v, want %s", err, code)
	}
}

func newDirectory(t *testing.T, place storetest.Place) *Directory {
	db := place.Open(t)
	return NewDirectory(db, audit.New(db, must(keyring.Open(t.Context(), filepath.Join(t.TempDir(), "master.key"), db))))
}

func TestOnlyTheFirstSetupCodeMakesAnOwner(t *testing.T) {
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		d, ctx := newDirectory(t, place), t.Context()
		first, late := must(d.IssueSetupCode(ctx, "local")), must(d.IssueSetupCode(ctx, "acme"))
		fromFolder := must(d.SignIn(ctx, must(d.IssueCode(ctx, Owner("local")))))
		wantFault(t, fault.Forbidden, errorOf(d.SetPassphrase(ctx, fromFolder, passphrase)))
		wantFault(t, fault.InvalidInput, errorOf(d.SetPassphrase(ctx, first, "too short")))

		if !must(d.SignedIn(ctx, must(d.SetPassphrase(ctx, first, passphrase)))).IsOwner() {
			t.Error("the owner is not signed in")
		}
		wantFault(t, fault.Conflict, errorOf(d.SetPassphrase(ctx, late, "chosen by someone else")))
		wantFault(t, fault.Conflict, errorOf(d.IssueSetupCode(ctx, "local")))
		must(d.Prove(ctx, "acme", "cafe\u0301 and three more words"))
	})
}

func TestGuessesAreThrottledAcrossProcesses(t *testing.T) {
	d, ctx := newDirectory(t, storetest.Place{Dir: t.TempDir()}), t.Context()
	must(d.SetPassphrase(ctx, must(d.IssueSetupCode(ctx, "local")), passphrase))
	for range freeGuesses {
		wantFault(t, fault.Unauthenticated, errorOf(NewDirectory(d.db, d.log).Prove(ctx, "local", "a guess")))
	}
	setRetry := func(at time.Time) {
		must(0, d.db.Write(ctx, "local", func(tx *store.Tx) error {
			return changeOwnership(tx, func(o *Ownership) error {
				if o.RetryAt.IsZero() {
					t.Error("no wait was set")
				}
				o.RetryAt = at
				return nil
			})
		}))
	}
	setRetry(time.Now().Add(time.Hour)) // however slow this machine is
	wantFault(t, fault.LimitReached, errorOf(d.Prove(ctx, "local", passphrase)))
	setRetry(time.Now())
	must(d.Prove(ctx, "local", passphrase))
	if failures := must(d.Ownership(ctx)).Failures; failures != 0 {
		t.Errorf("%d failures are still counted", failures)
	}
}

func TestAProviderCountsOnlyIfTheOwnerAgreedToIt(t *testing.T) {
	d, ctx := newDirectory(t, storetest.Place{Dir: t.TempDir()}), t.Context()
	clerk := Actor{Tenant: "local", ID: "o_1", Name: "clerk", Role: Approver, FromFolder: true}
	earlier := must(d.Admit(ctx, clerk))
	must(d.SetPassphrase(ctx, must(d.IssueSetupCode(ctx, "local")), passphrase))
	wantFault(t, fault.Unauthenticated, errorOf(d.SignedIn(ctx, earlier)))
	wantFault(t, fault.Forbidden, errorOf(d.Admit(ctx, clerk)))
	clerk.FromFolder = false
	must(d.SignedIn(ctx, must(d.Admit(ctx, clerk))))
}

func TestWhenTheFolderIsTrusted(t *testing.T) {
	fresh, wanted, reset := Ownership{}, Ownership{Required: true}, Ownership{ResetAt: time.Now()}
	owned := Ownership{Passphrase: &passphraseHash{}}
	for trust, want := range map[Trust][4]bool{
		TrustNever:        {false, false, false, false},
		TrustUntilOwned:   {true, true, false, false},
		TrustWhileUnowned: {true, true, true, false},
		TrustAgreed:       {true, true, true, true},
	} {
		if got := [4]bool{trust.holds(fresh), trust.holds(wanted), trust.holds(reset), trust.holds(owned)}; got != want {
			t.Errorf("trust %d: got %v, want %v", trust, got, want)
		}
	}
}
