package effect

import (
	"encoding/json"
	"testing"

	"interlock/api"
	"interlock/internal/change"
)

func TestNothingLeadsBackToASend(t *testing.T) {
	for reached := []string{api.Committing}; len(reached) > 0; reached = reached[1:] {
		for _, next := range transitions[reached[0]] {
			if next == api.Committing || next == api.Staged || next == api.Prepared || next == api.Expired {
				t.Fatalf("%s leads to %s", reached[0], next)
			}
			reached = append(reached, next)
		}
	}
}

func TestAWriteOfFormat1GetsItsKind(t *testing.T) {
	for stored, want := range map[string]change.Kind{
		`{"summary": "POST https://app.test/"}`:                           change.Request,
		`{"summary": "Patch 2 files in /src", "fixed": true}`:             change.Patch,
		`{"summary": "Accept a dialog on https://a.test", "fixed": true}`: change.Consent,
		`{"summary": "Press Enter in psql", "fixed": true}`:               change.Input,
		`{"summary": "Patch it in editor", "kind": "input"}`:              change.Input,
	} {
		var w Write
		if err := json.Unmarshal([]byte(stored), &w); err != nil || w.Kind != want || w.Summary == "" {
			t.Errorf("%s is %+v: %v", stored, w, err)
		}
	}
}
