package timeline

import (
	"fmt"
	"testing"

	"interlock/internal/storage/audit"
)

func TestAStepHasItsOwnPictureOrNone(t *testing.T) {
	var events []audit.Event
	add := func(kind string, content map[string]any) {
		events = append(events, audit.Event{Kind: kind, Time: fmt.Sprint("time ", len(events)), Content: content})
	}
	act := func(kind, before string) {
		add("action", map[string]any{"action": map[string]any{"kind": kind}, "before": before})
	}
	act("fill", "p1")
	act("fill", "p1")
	act("click", "p2")
	add("observation", map[string]any{"screenshot": ""}) // it was missed
	act("press", "")
	add("action.refused", map[string]any{"action": map[string]any{"kind": "click"}, "error": map[string]any{"message": "no"}})
	add("observation", map[string]any{"screenshot": "p3"})
	add("observation", map[string]any{"screenshot": "p4"})
	add("person.acted", map[string]any{"kind": "type"})
	add("observation", map[string]any{"screenshot": "p5"})
	got := ""
	for _, a := range Of(events).Actions {
		got += fmt.Sprintf("[%s %s]", a.After, a.AfterTime)
	}
	if want := "[ ][p2 time 2][ ][p3 time 6][ ][ ]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
