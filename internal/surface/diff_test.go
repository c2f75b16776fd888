package surface

import (
	"strings"
	"testing"
)

func TestAChangeStandsUnderItsOwnParent(t *testing.T) {
	view := func(texts ...string) (v View) {
		for _, text := range append(texts, strings.Repeat("x", minDiffed)) {
			v.Lines = append(v.Lines, Line{Text: text})
		}
		return v
	}
	before := view(`menu`, `  link "One"`, `dialog`, `  group`, `    text "Sure?"`)
	after := view(`menu`, `  link "One"`, `button "New"`, `dialog`, `  group`, `    text "Sure?"`, `    button "Yes"`, `    button "No"`)
	_, got, _ := strings.Cut(after.Since(before), "\n")
	if want := "+ button \"New\"\n  dialog\n    group\n+     button \"Yes\"\n+     button \"No\""; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
