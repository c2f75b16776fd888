package program

import (
	"context"
	"time"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

// settleTimeout is how long a program that never rests is waited for.
const settleTimeout = 2 * time.Second

// A pace is how the last input is waited for. Neither time is a sleep: the first ends
// when the program answers, and the second is the pause that shows it to be done.
type pace struct {
	input, lastOutput time.Time
	answer, pause     time.Duration
}

// Expect notes that input is about to be given. Any goroutine may call it.
func (b *Base) Expect(answer, pause time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pace = pace{input: time.Now(), answer: answer, pause: pause}
}

// Stir notes that the program has drawn or written something. Any goroutine may call it.
func (b *Base) Stir() {
	b.mu.Lock()
	b.pace.lastOutput = time.Now()
	b.mu.Unlock()
	b.changed.Fire()
}

// Until waits for a condition on the program or the exit, which may name a time at which to ask it again.
func (b *Base) Until(ctx context.Context, condition func() (met bool, again time.Time)) error {
	for {
		changed, exitChanged := b.changed.Next(), b.Config.Exit.Changed()
		met, again := condition()
		if met {
			return nil
		}
		select {
		case <-changed:
		case <-exitChanged:
		case <-time.After(time.Until(again)):
		case <-b.life.Done():
			return b.Err()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Settle returns when the program has answered the last input and paused, or waits on a held write.
func (b *Base) Settle(ctx context.Context, _ surface.Patience) error {
	began := time.Now()
	return b.Until(ctx, func() (bool, time.Time) {
		b.mu.Lock()
		p := b.pace
		b.mu.Unlock()
		rested := p.input.Add(p.answer)
		if !p.lastOutput.IsZero() {
			rested = p.lastOutput.Add(p.pause)
		}
		holding, relaying := b.Config.Exit.Traffic()
		// A command that was waiting for its write usually ends once that is answered.
		if limit := began.Add(max(settleTimeout, p.answer)); rested.After(limit) || relaying || b.Job != nil && !b.Job.Ended() {
			rested = limit
		}
		return holding || !time.Now().Before(rested), rested
	})
}

func (b *Base) wait(ctx context.Context, a surface.Action, shows func(context.Context, string) bool) error {
	timeout := time.Duration(a.Seconds * float64(time.Second))
	if b.Job != nil && a.Typed() == "" {
		return b.awaitJob(ctx, jobTimeout)
	}
	deadline, over := time.Now().Add(timeout), false
	err := b.Until(ctx, func() (bool, time.Time) {
		holding, _ := b.Config.Exit.Traffic()
		over = holding || a.Typed() != "" && shows(ctx, a.Typed())
		return over || time.Now().After(deadline), deadline
	})
	if err != nil || over || a.Typed() == "" {
		return err
	}
	return fault.New(fault.NotFound, "%q did not appear in %s", fault.Clip(a.Typed(), 100), timeout).Next("Look at the fresh view, or wait longer.")
}
