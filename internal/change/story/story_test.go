package story

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"interlock/api"
	"interlock/internal/change"
	request "interlock/internal/change/wire"
)

func text(name, label, value string) change.Control {
	return change.Control{Key: name, Names: []string{name}, Label: label, Value: value, Text: value, Hidden: label == ""}
}

func box(name, label string, checked bool) change.Control {
	return change.Control{Key: name, Names: []string{name}, Label: label, Value: "on", Checked: &checked}
}

func menu(value, label string) change.Control {
	c := text("prio", "Priority", value)
	c.Text, c.Options = label, []change.Option{{Value: "1", Label: "Low"}, {Value: "3", Label: "High"}}
	return c
}

func fieldsOf(body string) []change.Field {
	r := request.Request{Method: http.MethodPost, Body: []byte(body), Header: http.Header{}}
	if !strings.HasPrefix(body, "{") {
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	return r.Fields()
}

type controls = []change.Control

// tell follows a form from how it was shown, through an edit, to a write.
func tell(shown, edited controls, body, loaded string) (Story, []change.Field) {
	var f Form
	f.Look(shown, "/edit", News{Opened: true})
	f.Enter("", api.Action{Kind: "fill"})
	fields := change.Label(fieldsOf(body), f.Look(edited, "/edit", News{}))
	return f.Tell(Act{Alone: true}, fields, fieldsOf(loaded)), fields
}

func listed(changes []api.Change) (all []string) {
	for _, c := range changes {
		all = append(all, fmt.Sprintf("%s: %s > %s", c.Label, c.Before, c.After))
	}
	return all
}

func asItIs(_, text string) string { return text }

func TestChanges(t *testing.T) {
	name, credit, raised := text("name", "Name", "Birch Freight"), text("credit", "Credit", "2500"), text("credit", "Credit", "9300")
	for title, c := range map[string]struct {
		shown, edited controls
		body, loaded  string
		want          []string
	}{
		"only what differs":       {controls{name, credit}, controls{name, raised}, "name=Birch+Freight&credit=9300", "", []string{"Credit: 2500 > 9300"}},
		"nothing":                 {controls{name, credit}, controls{name, credit}, "name=Birch+Freight&credit=2500", "", nil},
		"an unticked box":         {controls{name, box("on", "Active", true)}, controls{name, box("on", "Active", false)}, "name=Birch+Freight", "", []string{"Active: ticked > not ticked"}},
		"a choice":                {controls{menu("1", "Low")}, controls{menu("3", "High")}, "prio=3", "", []string{"Priority: Low > High"}},
		"the wire, not screen":    {controls{credit}, controls{raised}, "credit=93000", "", []string{"Credit: 2500 > 93000"}},
		"a hidden value":          {controls{name, text("role", "", "user")}, controls{name, text("role", "", "user")}, "name=Birch+Freight&role=admin", "", []string{"role: user > admin"}},
		"a field that is new":     {controls{name, credit}, controls{name, credit}, "name=Birch+Freight&credit=2500&role=admin", "", []string{"role:  > admin"}},
		"a fresh token":           {controls{name, text("csrf", "", "aa")}, controls{name, text("csrf", "", "bb")}, "name=Birch+Freight&csrf=bb", "", nil},
		"JSON of other names":     {controls{credit}, controls{raised}, `{"id":7,"limit":"9300"}`, "", []string{"Credit: 2500 > 9300"}},
		"a text that is not sent": {controls{text("note", "Note", "")}, controls{text("note", "Note", "call them back")}, `{"id":7}`, "", nil},
		"a document": {
			nil, nil, `{"nodes":[{"id":"c","to":"x"},{"id":"a","to":"z"}]}`, `{"nodes":[{"id":"a","to":"x"},{"id":"b"},{"id":"c","to":"x"}]}`,
			[]string{`nodes[id "a"].to: x > z`, `nodes[id "b"]: id: b > `},
		},
		"another record's document": {nil, nil, `{"id":8,"city":"York"}`, `{"id":7,"city":"Leeds"}`, nil},
	} {
		s, fields := tell(c.shown, c.edited, c.body, c.loaded)
		if got := listed(s.Changes(fields, asItIs)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", title, got, c.want)
		}
	}
}

func TestAnApproversEditsChangeTheStory(t *testing.T) {
	name := text("name", "Name", "Birch")
	s, fields := tell(controls{name, text("credit", "Credit", "2500")}, controls{name, text("credit", "Credit", "9300")}, "name=Birch&credit=9300", "")
	for _, c := range []struct {
		edit change.Edit
		want []string
	}{
		{change.Edit{Field: "b2", Set: "5100"}, []string{"Credit: 2500 > 5100"}},
		{change.Edit{Field: "b2", Set: "2500"}, nil},
		{change.Edit{Field: "b1", Set: "Alder"}, []string{"Credit: 2500 > 9300", "Name: Birch > Alder"}},
	} {
		if got := listed(s.Edited(fields, []change.Edit{c.edit}).Changes(fields, asItIs)); !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestSecretsAreMaskedBeforeAndAfter(t *testing.T) {
	form := func(pin, salary string) controls {
		all := controls{text("pin", "PIN", pin), text("salary", "Salary", salary)}
		all[0].Masked, all[1].Private = true, true
		return all
	}
	s, fields := tell(form("1111", "500"), form("2222", "600"), "pin=2222&salary=600", "")
	changes, hidden := s.Changes(fields, asItIs), change.Mask+" > "+change.Mask
	if got := listed(changes); !slices.Equal(got, []string{"PIN: " + hidden, "Salary: 500 > 600"}) {
		t.Errorf("a person sees %q", got)
	}
	if got := listed(ForAgent(changes)); !slices.Equal(got, []string{"PIN: " + hidden, "Salary: " + hidden}) {
		t.Errorf("the agent sees %q", got)
	}
}

func TestAnEditInAGridNamesItsOwnRow(t *testing.T) {
	cell := func(row, label, value string) change.Control {
		c := text(label+row, label, value)
		c.Grid = row
		return c
	}
	grid := func(quantity string) controls {
		return controls{cell("1", "name", "Hammer"), cell("1", "qty", "8"), cell("2", "name", "Rake"), cell("2", "qty", quantity)}
	}
	var f Form
	f.Look(grid("21"), "/tools", News{Opened: true})
	f.Enter("", api.Action{Kind: "fill"})
	fields := change.Label(fieldsOf("name1=Hammer&qty1=8&name2=Rake&qty2=33"), f.Look(grid("33"), "/tools", News{}))
	if s := f.Tell(Act{Heading: "Tools", Alone: true}, fields, nil); s.Record != "Tools | Rake" {
		t.Errorf("got %q", s.Record)
	}
}

func TestADeletionNamesABoxThatMayWidenIt(t *testing.T) {
	row := box("row", "", true)
	row.Row = &change.Row{Cells: []string{"Hammer"}}
	var f Form
	f.Look(controls{box("row", "", false), box("all", "All 5 rows", false)}, "/tools", News{Opened: true})
	f.Enter("", api.Action{Kind: "check"})
	f.entered["all"] = true
	fields := change.Label(fieldsOf("row=on&all=on"), f.Look(controls{row, box("all", "All 5 rows", true)}, "/tools", News{}))
	if s := f.Tell(Act{Destroys: true, Alone: true}, fields, nil); s.Record != "“All 5 rows”; Hammer" {
		t.Errorf("got %q", s.Record)
	}
}
