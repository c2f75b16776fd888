package browser

import (
	"context"
	"slices"
	"strings"

	"interlock/internal/fault"
)

func (e *element) planSelect(values []string) (run, error) {
	if e.Kind != "select" {
		return nil, e.refuse("is not a select").Next("Click it, then click the option.")
	}
	if len(values) != 1 && !e.Multiple {
		return nil, fault.New(fault.InvalidAction, "%s %q takes exactly one option", e.Role, e.Name).Next("Give one value.")
	}
	want := make([]bool, len(e.Options))
	for _, value := range values {
		i, err := e.optionIndex(value)
		if err != nil {
			return nil, err
		}
		want[i] = true
	}
	took := func(options []option) bool {
		return slices.EqualFunc(options, want, func(o option, selected bool) bool { return o.Selected == selected })
	}
	return func(ctx context.Context) (err error) {
		if took(e.Options) {
			return nil
		}
		if e.Role == "listbox" {
			err = e.clickOptions(ctx, want)
		} else {
			err = e.pickFromMenu(ctx, slices.Index(want, true))
		}
		if err != nil {
			return err
		}
		return e.confirm(ctx, func(now reading) bool { return took(now.Options) })
	}, nil
}

// optionIndex prefers a label, since that is what the agent was shown.
func (e *element) optionIndex(value string) (int, error) {
	for _, same := range []func(option) bool{
		func(o option) bool { return o.Label == value },
		func(o option) bool { return o.Value == value },
		func(o option) bool { return strings.EqualFold(o.Label, strings.TrimSpace(value)) },
	} {
		if i := slices.IndexFunc(e.Options, func(o option) bool { return same(o) && o.Usable }); i >= 0 {
			return i, nil
		}
	}
	return 0, e.refuse("has no option %q that can be chosen", fault.Clip(value, 100)).Next("Observe its ref to list its options.")
}

// pickFromMenu opens the menu first, so that the page hears one change and not one for each option passed.
func (e *element) pickFromMenu(ctx context.Context, index int) error {
	if err := e.focus(ctx); err != nil {
		return err
	}
	t := e.world.tab
	if err := t.press(ctx, "Space"); err != nil {
		return err
	}
	keys := []string{"Home"}
	for _, o := range e.Options[:index] {
		if o.Usable {
			keys = append(keys, "ArrowDown")
		}
	}
	return t.press(ctx, append(keys, "Enter")...)
}

func (e *element) clickOptions(ctx context.Context, want []bool) error {
	for i, o := range e.Options {
		g := leftClick
		if g.option = i; e.Multiple {
			g.modifiers = control
		}
		if o.Selected != want[i] && (e.Multiple || want[i]) {
			if err := e.click(ctx, g); err != nil {
				return err
			}
		}
	}
	return nil
}
