package session

import (
	"encoding/json"
	"strings"
	"testing"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/report/event"
	"interlock/internal/surface"
)

// waysAfter follows a script, and returns the ways to the write at its end. In a script, ">A" is a page that has just opened ("?" if it
// cannot be opened again), "+" a write that was sent, "!" one that was only caught, "=x" a fill, "@A" a navigation, and any other word a click.
func waysAfter(script string) string {
	var k routeKeeper
	var page pageNews
	for _, word := range strings.Fields(script) {
		record := event.Action{Action: api.Action{Kind: "click", Ref: "e1"}, Element: surface.Element{Role: "button", Name: word}}
		switch word[0] {
		case '>':
			page.opened, page.address = true, strings.Trim(word[1:], "?")
			continue
		case '+':
			page.saved = true
			continue
		case '!':
			k.toWrite(nil)
			continue
		case '=':
			record.Action.Kind, record.Action.Text = "fill", new(word[1:])
		case '@':
			record.Action = api.Action{Kind: "navigate", URL: word[1:]}
		}
		k.add(record, page)
		page.opened, page.saved = false, false
	}
	encoded, why := k.toWrite(nil)
	var r route
	if json.Unmarshal(encoded, &r) != nil {
		return why
	}
	var ways []string
	for _, steps := range r.ways() {
		words := []string{steps[0].From}
		for _, s := range steps {
			if !s.Wrote {
				words = append(words, s.On.Name+s.Action.URL)
			}
		}
		ways = append(ways, strings.TrimSpace(strings.Join(words, " ")))
	}
	return strings.Join(ways, " / ")
}

func TestTheWaysToAWrite(t *testing.T) {
	for script, want := range map[string]string{
		">A x y":                         "A x y",
		">A x >B y >C z >D w":            "D w / C z w / A x y z w",
		">A x @B >B =1 save":             "B =1 save",
		">A x @del ! =1 save":            "A =1 save",
		"@B >C save":                     "C save / B save",
		">A =1 save ! =2 save":           "A =2 save / A =1 =2 save",
		">A =1 save ! list >B x >C save": "C save / B x save / A list x save",
		">A =1 ! =2 save":                "A =1 =2 save",
		">A =1 save ! + >B x":            "B x",
		">A search >? x":                 "A search x",
		">A save ! + >? x":               "its page cannot be opened again by its address",
		">A =" + change.Mask + " save":   "a value that was typed for it is masked, and so is not kept",
		">A =" + change.Mask + " x >B y": "B y",
		">A" + strings.Repeat(" x", 201): "too many steps led to it since a page was last opened",
	} {
		if got := waysAfter(script); got != want {
			t.Errorf("%.60s: got %q, want %q", script, got, want)
		}
	}
}
