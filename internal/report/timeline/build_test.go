package timeline

import (
	"fmt"
	"testing"

	"interlock/internal/storage/audit"
)

func TestAStepHasItsOwnPictureOrNone(t *testing.T) {
	var events []audit.Event
	add := func(kind string, content audit.Fields) {
		events = append(events, audit.Event{Kind: kind, Time: fmt.Sprint("time ", len(events)), Content: content})
	}
	act := func(kind, before string) {
		add("action", audit.Fields{"action": audit.Fields{"kind": kind}, "before": before})
	}
	act("fill", "p1")
	act("fill", "p1")
	act("click", "p2")
	add("observation", audit.Fields{"screenshot": ""}) // it was missed
	act("press", "")
	add("action.refused", audit.Fields{"action": audit.Fields{"kind": "click"}, "error": audit.Fields{"message": "no"}})
	add("observation", audit.Fields{"screenshot": "p3"})
	add("observation", audit.Fields{"screenshot": "p4"})
	add("person.acted", audit.Fields{"kind": "type"})
	add("observation", audit.Fields{"screenshot": "p5"})
	got := ""
	for _, a := range Of(events).Actions {
		got += fmt.Sprintf("[%s %s]", a.After, a.AfterTime)
	}
	if want := "[ ][p2 time 2][ ][p3 time 6][ ][ ]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
