package browser

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// These widgets are drawn by the page, and hold a number that only keys can change.

func (r reading) number() float64 { return number(cmp.Or(r.Number, r.Value), math.NaN()) }

// planSlider moves a slider by its arrow keys. Its step is not declared, so the first key measures it.
func (e *element) planSlider(text string) (run, error) {
	const maxSteps, rounds = 2000, 6
	low, high, want := number(e.Min, math.Inf(-1)), number(e.Max, math.Inf(1)), number(text, math.NaN())
	if !(want >= low && want <= high) {
		return nil, e.refuse("takes a number").Next("Give one from %v to %v.", low, high)
	}
	return func(ctx context.Context) error {
		var now reading
		err := e.focus(ctx)
		if err == nil {
			err = e.world.call(ctx, &now, "readBack", e.Ref)
		}
		up, down, step := "ArrowRight", "ArrowLeft", 0.0
		for round := 0; err == nil && round < rounds && now.number() != want; round++ {
			from, key, steps := now.number(), up, 1.0
			if step != 0 {
				steps = math.Round(math.Abs(want-from) / step)
			}
			if want < from {
				key = down
			}
			if !(steps <= maxSteps) {
				return e.refuse("is more than %d steps from that value", maxSteps).Next("Drag it closer first.")
			}
			if err = e.world.tab.press(ctx, slices.Repeat([]string{key}, int(steps))...); err == nil {
				err = e.world.call(ctx, nil, "nextFrame")
			}
			if err == nil {
				err = e.world.call(ctx, &now, "readBack", e.Ref)
			}
			if moved := (now.number() - from) * math.Copysign(1, want-from); moved <= 0 { // it is upright, or runs from right to left
				up, down = "ArrowUp", "ArrowDown"
			} else if step == 0 {
				step = moved
			}
		}
		if err != nil || now.Gone || now.number() == want {
			return err
		}
		return e.notTaken(now)
	}, nil
}

// fillSection types into one part of a date or a time, which takes keys as they come and then passes the keyboard on.
func (e *element) fillSection(ctx context.Context, text string) error {
	if err := e.focus(ctx); err != nil {
		return err
	}
	if _, err := e.watchTyping(ctx, true, 0, func(typingStart) error {
		if text == "" {
			return e.world.tab.press(ctx, "Delete")
		}
		return e.typeText(ctx, text, slowly)
	}); err != nil {
		return err
	}
	return e.confirm(ctx, func(now reading) bool {
		return now.holds(text) || now.number() == number(text, math.Inf(1)) || text == "" && now.Number == ""
	})
}
