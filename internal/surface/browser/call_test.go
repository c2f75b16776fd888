package browser

import (
	"context"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"interlock/internal/surface"
)

// A holdingExit holds every request.
type holdingExit struct{ surface.Exit }

func (holdingExit) Holds(_, _ string) bool   { return true }
func (holdingExit) Relays(_, _ string) bool  { return false }
func (holdingExit) Changed() <-chan struct{} { return nil }

func TestASilentPageWithAHeldXHRIsWaitingAndNotHung(t *testing.T) {
	b := &Browser{config: surface.Config{Exit: holdingExit{}}, conn: &conn{out: io.Discard, waiting: map[int64]chan message{}}}
	b.life, b.end = context.WithCancelCause(t.Context())
	silent := &tab{browser: b, activity: newActivity()}
	silent.requests["1"] = &request{method: "POST", url: "http://app.test/orders", isXHR: true}
	ctx, cancel := context.WithTimeout(t.Context(), hangTimeout/2)
	defer cancel()
	if _, err := call(ctx, silent, silent.session, runtime.Evaluate, runtime.EvaluateParams{Expression: "0"}); !errors.Is(err, errBlocked) {
		t.Errorf("got %v", err)
	}
}

type idleExit struct{ holdingExit }

func (idleExit) Holds(_, _ string) bool { return false }

func TestARequestOnItsWayToTheExitKeepsAPageFromBeingRead(t *testing.T) {
	b := &Browser{config: surface.Config{Exit: idleExit{}}}
	for r, want := range map[*request]bool{{began: time.Now()}: true, {began: time.Now(), answered: true}: false, {began: time.Now().Add(-pollTime)}: false} {
		if b.awaitsAnswer(r) != want {
			t.Errorf("%+v: want %t", r, want)
		}
	}
}
