package change

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"interlock/internal/policy/signs"
)

// A Control is an input as the interface showed it just before an action.
type Control struct {
	// Key is the same for one control in each look at its form, and Ref is what the latest view called it.
	Key   string   `json:"key"`
	Ref   string   `json:"ref"`
	Names []string `json:"names"` // what it may be called on the wire
	Label string   `json:"label"`
	Value string   `json:"value"`

	Options []Option `json:"options"`
	// Checked is set for a box or a radio button.
	Checked *bool `json:"checked"`
	// Line is its role and name, if it is a visible input of the form that is acted on.
	Line string `json:"line"`
	// Showing is what a visible text field or menu holds, and Initial what a long text was when the page loaded.
	Showing *string `json:"showing"`
	Initial string  `json:"initial"`
	// Text is all that it holds, in the screen's words.
	Text string `json:"text"`
	// Row is the record that a box selects.
	Row *Row `json:"row"`
	// Grid names its row, in a table that has a record to edit in each.
	Grid    string `json:"grid"`
	Button  bool   `json:"button"`
	Hidden  bool   `json:"hidden"`
	Masked  bool   `json:"masked"`
	Private bool   `json:"private"`
	// Account is set if it says that it takes the name that someone signs in with, and its form has little else.
	Account bool `json:"account"`
	// Editor is set for a rich text that is no input of HTML's.
	Editor bool `json:"editor"`
	// Foreign is set if it belongs to another form than the one that is acted on.
	Foreign bool `json:"foreign"`
	// Edited is set if it differs from its form as that was first shown.
	Edited bool `json:"-"`
}

// A Row is one record of a table or a list.
type Row struct {
	Cells []string `json:"cells"`
	// Heads are the cells' column headings, where a table has them.
	Heads []string `json:"heads"`
	Links []Link   `json:"links"`
	// IDs are what its markup has that may tell it from its twin.
	IDs string `json:"ids"`
	// List is the same for the rows of one table or list.
	List string `json:"list"`
}

// A Link is a link in a row.
type Link struct {
	Text string `json:"text"`
	URL  string `json:"url"`
	// Icon is as in signs.Control. Guarded is set if its markup asks for a confirmation or another method.
	Icon    string `json:"icon"`
	Guarded bool   `json:"guarded"`
}

// String leaves out the cells that are empty, or only a command such as "Edit".
func (r Row) String() string {
	return strings.Join(slices.DeleteFunc(slices.Clone(r.Cells), func(cell string) bool {
		isLink := slices.ContainsFunc(r.Links, func(l Link) bool { return strings.HasSuffix(l.Text, cell) })
		return cell == "" || isLink && !strings.Contains(cell, " ") && signs.LeaningOf(cell) != signs.Unclear
	}), " | ")
}

// maxComparedValue is longer than any value that a control reports.
const maxComparedValue = 16 << 10

// Label returns the fields with what the interface called them. A field takes a label from the control of its name or,
// failing that, from the only control that shows its value, if that cannot be chance.
func Label(fields []Field, controls []Control) []Field {
	if len(controls) == 0 {
		return slices.Clone(fields)
	}
	byName, byValue, carriers := map[string][]Control{}, map[string][]Control{}, map[string]int{}
	for _, c := range controls {
		for _, name := range c.Names {
			byName[name] = append(byName[name], c)
		}
		if c.Value != "" && (!c.Hidden || c.Masked || c.Private) {
			byValue[c.Value] = append(byValue[c.Value], c)
		}
	}
	for _, f := range fields {
		if len(f.Value) < maxComparedValue && byValue[lines(f.Value)] != nil {
			carriers[lines(f.Value)]++
		}
	}
	labelled := slices.Clone(fields)
	for i := range labelled {
		f := &labelled[i]
		var sameValue []Control
		if len(f.Value) < maxComparedValue {
			sameValue = byValue[lines(f.Value)]
		}
		named := slices.Concat(byName[f.Name], byName[listIndex.ReplaceAllString(f.Name, "[]")], byName[f.Name[strings.LastIndex(f.Name, ".")+1:]])
		named = slices.CompactFunc(named, func(a, b Control) bool { return a.Key != "" && a.Key == b.Key })
		for _, c := range slices.Concat(named, sameValue) {
			f.Masked, f.Private = f.Masked || c.Masked, f.Private || c.Private
		}
		candidates := slices.DeleteFunc(slices.Clone(byName[f.Name]), func(c Control) bool { return c.Foreign && !c.holds(f.Value) })
		if len(candidates) == 0 {
			candidates = slices.DeleteFunc(named, func(c Control) bool { return !c.holds(f.Value) })
		}
		if len(candidates) == 0 && len(sameValue) == 1 && f.In == InBody && sameValue[0].Checked == nil && !sameValue[0].Button && isTelling(*f, sameValue[0], carriers[lines(f.Value)]) {
			candidates = sameValue
		}
		if len(candidates) > 0 && f.In != InHeader {
			label(f, candidates)
		}
	}
	return labelled
}

// listIndex finds the index that a script may give a field of a name such as groups[].
var listIndex = regexp.MustCompile(`\[\d+\]$`)

func lines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func (c Control) holds(value string) bool {
	return plain(c.Value) == plain(value) || plain(c.Text) == plain(value) || c.Checked != nil && value == strconv.FormatBool(*c.Checked)
}

// isTelling reports whether a value that a control and a field share must have come from that control.
func isTelling(f Field, c Control, carriers int) bool {
	const longEnough = 6
	if len(f.Value) >= longEnough && strings.ContainsFunc(f.Value, unicode.IsLetter) {
		return true
	}
	return c.Edited && carriers == 1 && (len(f.Value) > 2 || !signs.IsIdentifierName(f.Name))
}

func label(f *Field, candidates []Control) {
	c := likeliest(candidates, f.Value)
	f.Label, f.Hidden, f.Options = c.Label, c.Hidden, nil
	for _, candidate := range candidates {
		f.Options = append(f.Options, candidate.Options...)
	}
	f.Option, f.Button, f.Initial = OptionLabel(f.Options, f.Value), c.Button, c.Initial
	f.Box, f.Typed, f.Changed, f.Control = c.Checked != nil && c.Options == nil, !c.Hidden && !c.Button || c.Edited, c.Edited, c.Key
	if c.Showing != nil && len(candidates) == 1 && slices.Contains(c.Names, f.Name) && plain(*c.Showing) != plain(f.Value) {
		f.OnScreen = new(cmp.Or(OptionLabel(f.Options, *c.Showing), *c.Showing))
	}
}

func plain(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }

// OptionLabel returns what a value is called, or nothing where the label could as well mean another option.
func OptionLabel(options []Option, value string) string {
	i := slices.IndexFunc(options, func(o Option) bool { return o.Value == value })
	if i < 0 || slices.ContainsFunc(options, func(o Option) bool {
		return o.Value != value && (o.Label == options[i].Label || o.Value == options[i].Label)
	}) {
		return ""
	}
	return options[i].Label
}

// likeliest chooses among controls of one name, such as radio buttons, or a
// checkbox and the hidden input that stands for it when it is off.
func likeliest(controls []Control, value string) Control {
	score := func(c Control) (n int) {
		if c.Value == value || OptionLabel(c.Options, value) != "" {
			n++
		}
		if !c.Hidden {
			n += 2
		}
		return n
	}
	return slices.MaxFunc(controls, func(a, b Control) int { return score(a) - score(b) })
}

// Opens reports whether the link's words say nothing of changing anything.
func (l Link) Opens() bool {
	return signs.Control{Role: "link", Name: l.Text, Icon: l.Icon}.Mark() == signs.Unmarked && !l.Guarded
}
