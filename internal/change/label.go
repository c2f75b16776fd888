package change

import (
	"cmp"
	"slices"
	"strings"
)

// A Control is an input as the interface showed it just before an action.
type Control struct {
	Names   []string `json:"names"` // what it may be called on the wire
	Label   string   `json:"label"`
	Value   string   `json:"value"`
	Options []Option `json:"options"`
	// Line is its role and name, if it is a visible input of the form that is acted on.
	Line string `json:"line"`
	// Showing is what a visible text field or menu holds, and Initial what a long text was when the page loaded.
	Showing *string `json:"showing"`
	Initial string  `json:"initial"`
	Button  bool    `json:"button"`
	Hidden  bool    `json:"hidden"`
	Masked  bool    `json:"masked"`
	Private bool    `json:"private"`
}

// maxComparedValue is longer than any value that a control reports.
const maxComparedValue = 16 << 10

// Label returns the fields with what the interface called them. A field that
// no control names takes the label of the only control that shows its value.
func Label(fields []Field, controls []Control) []Field {
	byName := map[string][]Control{}
	byValue := map[string][]Control{}
	for _, c := range controls {
		for _, name := range c.Names {
			byName[name] = append(byName[name], c)
		}
		if c.Value != "" && (!c.Hidden || c.Masked || c.Private) {
			byValue[c.Value] = append(byValue[c.Value], c)
		}
	}
	labelled := slices.Clone(fields)
	for i := range labelled {
		f := &labelled[i]
		var sameValue []Control
		if len(f.Value) < maxComparedValue {
			sameValue = byValue[strings.ReplaceAll(f.Value, "\r\n", "\n")]
		}
		candidates := byName[f.Name]
		if len(candidates) == 0 {
			candidates = byName[f.Name[strings.LastIndex(f.Name, ".")+1:]]
		}
		if len(candidates) == 0 && len(sameValue) == 1 && f.In == InBody {
			candidates = sameValue
		}
		for _, c := range slices.Concat(candidates, sameValue) {
			f.Masked, f.Private = f.Masked || c.Masked, f.Private || c.Private
		}
		if len(candidates) == 0 || f.In == InHeader {
			continue
		}
		c := likeliest(candidates, f.Value)
		f.Label, f.Hidden, f.Options = c.Label, c.Hidden, nil
		for _, candidate := range candidates {
			f.Options = append(f.Options, candidate.Options...)
		}
		f.Option, f.Button, f.Initial = optionLabel(f.Options, f.Value), c.Button, c.Initial
		if c.Showing != nil && len(candidates) == 1 && slices.Contains(c.Names, f.Name) && plain(*c.Showing) != plain(f.Value) {
			f.OnScreen = new(cmp.Or(optionLabel(f.Options, *c.Showing), *c.Showing))
		}
	}
	return labelled
}

func plain(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }

// optionLabel returns nothing where the label could as well mean another option.
func optionLabel(options []Option, value string) string {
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
		if c.Value == value || optionLabel(c.Options, value) != "" {
			n++
		}
		if !c.Hidden {
			n += 2
		}
		return n
	}
	return slices.MaxFunc(controls, func(a, b Control) int { return score(a) - score(b) })
}
