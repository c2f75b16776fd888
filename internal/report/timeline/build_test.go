package timeline

import (
	"encoding/json"
	"fmt"
	"strings"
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

func TestEachSentWriteIsExportedUnderTheActionThatRan(t *testing.T) {
	var events []audit.Event
	add := func(kind string, content map[string]any) {
		events = append(events, audit.Event{Seq: int64(len(events) + 1), Kind: kind, Content: content})
	}
	move := func(id, name string, states ...string) {
		add("effect."+name, map[string]any{"effect": id, "states": states, "decision": map[string]any{"by": map[string]any{"name": "owner"}}})
	}
	add("action", map[string]any{"action": map[string]any{"kind": "click"}})
	add("action", map[string]any{"action": map[string]any{"kind": "fill"}})
	move("sent", "staged", "staged")
	add("action.stopped", map[string]any{"not_run": 1})
	move("dropped", "staged", "staged")
	move("rejected", "staged", "staged")
	move("sent", "approved", "staged")
	move("sent", "committing", "staged", "committing")
	move("sent", "verified", "committing", "verified")
	move("dropped", "expired", "staged", "expired")
	move("rejected", "commit_requested", "staged")
	move("rejected", "rejected", "staged", "denied")

	var out strings.Builder
	e, _ := newExporter(&out, "jsonl")
	if err := e.write(Of(events)); err != nil {
		t.Fatal(err)
	}
	got := ""
	for line := range strings.Lines(out.String()) {
		var a Action
		if err := json.Unmarshal([]byte(line), &a); err != nil {
			t.Fatal(err)
		}
		got += fmt.Sprintf("[%s %s %s %s]", a.Kind, a.Effect, a.Status, a.Decision)
	}
	if want := "[click sent completed approved][click rejected failed rejected][fill  failed ]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
