package gate

import (
	"testing"

	"interlock/internal/change"
)

func TestAnExpectedWriteIsHeldThoughItWouldPass(t *testing.T) {
	r := newRig(t, nil)
	defer r.Act(Cause{})()
	done := r.Expect(func(c change.Change) bool { return c.Path == "/x" })
	if held, _ := r.request("GET", "/x?n=1", ""); held == nil || len(r.got) > 0 {
		t.Fatalf("the server got %d requests", len(r.got))
	}
	done()
	if _, status := r.request("GET", "/x?n=2", ""); status != 200 {
		t.Errorf("afterwards, a read got %d", status)
	}
}
