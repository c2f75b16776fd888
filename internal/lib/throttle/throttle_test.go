package throttle

import (
	"errors"
	"net/http"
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
	now = now.Add(time.Second)
	if calls.Take("a") != nil || calls.Take("a") == nil {
		t.Error("a second should give back one call")
	}
}

func TestOneHostIsOneSource(t *testing.T) {
	of := func(address string) string { return Source(&http.Request{RemoteAddr: address}) }
	if of("[2001:db8::1]:1") != of("[2001:db8::2]:2") || of("[2001:db8::1]:1") == of("[2001:db8:1::1]:1") ||
		of("[::ffff:192.0.2.1]:1") != of("192.0.2.1:2") || of("192.0.2.1:1") == of("192.0.2.2:1") {
		t.Error("a source should be an IPv4 address, or an IPv6 /64")
	}
}
