package console

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/core/effect"
)

// fill stores writes in one state, ten to a session.
func (r *rig) fill(count int, state, approval string) {
	for range count / 10 {
		effects := make([]*effect.Effect, 10)
		for i := range effects {
			effects[i] = r.edit(int(r.clock%1_000_000), fmt.Sprint(3000+i))
			effects[i].State, effects[i].Approval = state, approval
		}
		r.Store(r.t, scope, effects...)
	}
}

// processorTime is less at the mercy of the machine's other work than the clock is.
func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkConsole asks for whole pages, from a store of 100,000 finished writes and 1,000 that wait.
func BenchmarkConsole(b *testing.B) {
	r := newRig(b)
	oldest := r.edit(0, "Cedar Mills")
	oldest.State = api.Expired
	r.Store(b, scope, oldest)
	r.fill(100_000, api.Verified, api.Approved)
	r.fill(1000, api.Queued, api.ApprovalPending)
	b.Run("inbox after a start", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			r.start()
			b.StartTimer()
			wantText(b, r.get("/"), "1 to 100 of 1,000")
		}
	})
	for _, page := range []struct{ name, path, want string }{
		{"inbox", "/", "1 to 100 of 1,000"},
		{"search of what waits", "/?q=3004", "100 found"},
		{"search of all writes", "/?state=all&q=cedar", "Cedar Mills"},
		{"search of all sessions", "/sessions?q=cedar", oldest.SessionID},
	} {
		b.Run(page.name, func(b *testing.B) {
			before := processorTime()
			for b.Loop() {
				wantText(b, r.get(page.path), page.want)
			}
			b.ReportMetric(float64((processorTime()-before).Milliseconds())/float64(b.N), "cpu-ms/op")
		})
	}
	b.Run("an open tab's check each second", func(b *testing.B) {
		for b.Loop() {
			_, err := r.Position(b.Context(), "local")
			if _, signedOut := r.Directory.SignedIn(b.Context(), r.token); err != nil || signedOut != nil {
				b.Fatal(err, signedOut)
			}
		}
	})
}
