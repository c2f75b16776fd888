package browser

import (
	"context"

	"interlock/internal/surface"
)

// planUndo returns the Plan.Undo of an action on the element.
func (e *element) planUndo(a surface.Action) func(context.Context) (run, error) {
	if a.Kind != "fill" {
		return nil
	}
	before := e.Value
	return func(ctx context.Context) (run, error) {
		var now reading
		err := e.world.call(ctx, &now, "readBack", e.Ref)
		if isGone(err) || err == nil && (now.Gone || now.Value == before) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		return e.planFill(before)
	}
}
