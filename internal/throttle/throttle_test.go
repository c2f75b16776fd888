package throttle

import (
	"errors"
	"testing"
	"time"

	"interlock/internal/fault"
)

func TestEachCallerHasItsOwnAllowance(t *testing.T) {
	now, calls := time.Now(), New("calls", 1, 2)
	calls.now = func() time.Time { return now }
	if errors.Join(calls.Take("a"), calls.Take("a")) != nil || !fault.Is(calls.Take("a"), fault.LimitReached) || calls.Take("b") != nil {
		t.Error("a should have had two calls, and b its own")
	}
	if now = now.Add(time.Second); calls.Take("a") != nil || calls.Take("a") == nil {
		t.Error("a second should give back one call")
	}
}
