package browser

import (
	"context"
	"slices"

	"interlock/api"
	"interlock/internal/surface"
)

// field describes an element whose value a fill, a select or a check could enter. It is nil for any other.
func (e *element) field() *surface.Field {
	isBox := e.Checked != nil && slices.Contains([]string{"checkbox", "radio", "switch"}, e.Role)
	isPicker := e.Kind == "range" || e.Kind == "color" || e.Kind == "week" || momentLayouts[e.Kind] != nil
	if e.Disabled || e.ReadOnly || !isBox && !isPicker && e.Kind != "select" && !e.takesText() {
		return nil
	}
	entry := func(now reading) api.Action {
		switch {
		case isBox:
			return api.Action{Kind: "check", Checked: now.Checked}
		case e.Kind != "select":
			return api.Action{Kind: "fill", Text: &now.Value}
		}
		a := api.Action{Kind: "select"}
		for _, o := range now.Options {
			if o.Selected {
				a.Values = append(a.Values, o.Label)
			}
		}
		return a
	}
	return &surface.Field{
		Holds:      entry(reading{Value: e.Value, Checked: e.Checked, Options: e.Options}),
		TakesEnter: e.takesLines() || e.Kind == "select", TakesArrows: e.takesLines() || isPicker || isBox || e.Kind == "select" || e.Kind == "number",
		Read: func(ctx context.Context) (api.Action, bool) {
			var now reading
			if e.world.tab.browser.isBlocked(e.world.tab, e.world.session) || e.world.call(ctx, &now, "readBack", e.Ref) != nil || now.Gone {
				return api.Action{}, false
			}
			return entry(now), true
		},
	}
}
