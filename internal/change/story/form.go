package story

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/policy/signs"
)

// News is what the network tells of a page since it was last looked at.
type News struct {
	// Opened is set if another page was opened, Saved if the app took a write, and Fetched if the page was given data.
	Opened, Saved, Fetched bool
}

// A Form follows a page's controls from how they were first shown, through what is entered, to a write. The zero value is ready.
type Form struct {
	first, last map[string]change.Control // by key
	order       []string
	present     map[string]bool // in the latest look
	// entered has the controls that input went into, and chosen the names of the options that were clicked.
	entered map[string]bool
	chosen  []string
	// derived has the boxes that the page itself ticked or unticked as something else was entered.
	derived map[string]bool
	address string
	editing bool // the last action entered something
	wasSo   bool // and its control held that already
}

const maxControls = 5000

// noCents finds a whole amount. Other zeros may matter, as in version 1.10.
var noCents = regexp.MustCompile(`^(-?\d+)\.00+$`)

// Look takes the controls as they are before an action, and returns them with Edited set.
func (f *Form) Look(controls []change.Control, address string, news News) []change.Control {
	if news.Opened || news.Saved || f.first == nil || len(f.first) > maxControls {
		*f = Form{first: map[string]change.Control{}, last: map[string]change.Control{}, entered: map[string]bool{}, derived: map[string]bool{}, address: address}
	}
	afresh := f.showsAnother(controls, address != f.address, news.Fetched)
	wasEditing := f.editing
	f.present, f.address, f.editing = map[string]bool{}, address, false
	for _, c := range controls {
		if last, known := f.last[c.Key]; known && wasEditing && !f.entered[c.Key] && c.Checked != nil && Shown(c) != Shown(last) {
			f.derived[c.Key] = true
		}
		if _, known := f.first[c.Key]; !known {
			first := c
			if wasEditing && c.Hidden && c.Checked == nil && strings.HasSuffix(firstOf(c.Names), "[]") { // a widget has added it to its list
				first.Text, first.Value = "", ""
			}
			f.first[c.Key], f.order = first, append(f.order, c.Key)
		} else if afresh {
			f.first[c.Key] = c
			delete(f.entered, c.Key)
		}
		f.last[c.Key], f.present[c.Key] = c, true
	}
	return f.Controls(controls)
}

// showsAnother reports whether the same controls now hold another record, as in an app of one page.
func (f *Form) showsAnother(controls []change.Control, moved, fetched bool) bool {
	changed := 0
	for _, c := range controls {
		last, known := f.last[c.Key]
		switch {
		case !known:
		case f.entered[c.Key] && Shown(c) != Shown(f.first[c.Key]) && (f.editing || Shown(c) == Shown(last)):
			return false
		case Shown(c) != Shown(last) && !c.Hidden:
			changed++
		}
	}
	return !f.editing && (moved || changed > 1 || changed == 1 && fetched)
}

// Controls returns the controls as the form now has them.
func (f *Form) Controls(controls []change.Control) []change.Control {
	now := make([]change.Control, len(controls))
	for i, c := range controls {
		now[i] = f.last[c.Key]
		now[i].Edited = Shown(now[i]) != Shown(f.first[c.Key])
	}
	return now
}

// Enter notes what an action is about to put into the control of a ref. The next look corrects it.
func (f *Form) Enter(ref string, a api.Action) {
	f.editing, f.wasSo = true, false
	for key := range f.present {
		c := f.last[key]
		was := Shown(c)
		c.Showing = nil // the page may answer by changing any of them
		if f.last[key] = c; c.Ref != ref || ref == "" {
			continue
		}
		switch f.entered[key] = true; {
		case c.Checked != nil && (a.Kind == "check" || a.Kind == "click"):
			c.Checked = new(a.Kind == "check" && (a.Checked == nil || *a.Checked) || a.Kind == "click" && (c.Options != nil || !*c.Checked))
		case a.Kind == "fill":
			c.Text, c.Value = a.Typed(), a.Typed()
		case a.Kind == "type":
			c.Text, c.Value = c.Text+a.Typed(), c.Value+a.Typed()
		case a.Kind == "select" && len(a.Values) == 1:
			if i := slices.IndexFunc(c.Options, func(o change.Option) bool { return o.Label == a.Values[0] || o.Value == a.Values[0] }); i >= 0 {
				c.Text, c.Value = c.Options[i].Label, c.Options[i].Value
			} else {
				continue
			}
		default:
			continue
		}
		f.last[key], f.wasSo = c, noCents.ReplaceAllString(Shown(c), "$1") == noCents.ReplaceAllString(was, "$1") && !c.Masked
	}
}

// Boxes returns what the form's text boxes held when it was first shown, by label.
func (f *Form) Boxes() map[string][]string {
	boxes := map[string][]string{}
	for _, key := range f.order {
		if c := f.first[key]; f.present[key] && !f.last[key].Hidden && !c.Masked && !c.Private && !isSearch(c) && c.Checked == nil && len(c.Text) <= longText {
			label := labelOf(f.last[key])
			boxes[label] = append(boxes[label], oneLine(c.Text))
		}
	}
	return boxes
}

// WasSo reports whether the last entry is known to have left its control as it was.
func (f *Form) WasSo() bool { return f.wasSo }

// Choose notes a click on what may be an option of a widget that has no control of its own. Sure is set if its role says so.
func (f *Form) Choose(name string, sure bool) {
	const most = 50
	f.editing, f.chosen = sure, append(f.chosen[max(0, len(f.chosen)+1-most):], name)
}

// Editing reports whether the last action entered something.
func (f *Form) Editing() bool { return f.editing }

// Correct replaces what Enter expected with what the controls turned out to hold.
func (f *Form) Correct(controls []change.Control) {
	for _, c := range controls {
		if f.present[c.Key] && (Shown(c) != "" || c.Checked != nil) { // a page may empty a field as it sends it
			f.last[c.Key] = c
		}
	}
}

// record returns what the form's first text field but an id held as it was shown, if that is one line, and whether the form has the id of a record.
// With grid, it looks at that row alone.
func (f *Form) record(grid string) (name string, hasID bool) {
	isFirst := true
	for _, key := range f.order {
		switch c := f.first[key]; {
		case !f.present[key] || c.Grid != grid || c.Foreign || c.Button || c.Checked != nil || c.Options != nil:
		case c.Hidden:
			hasID = hasID || len(c.Names) > 0 && signs.IsIdentifierName(c.Names[0]) && c.Text != "0" && c.Text != ""
		case isFirst && !isSearch(c):
			isFirst = signs.IsRecordID(c.Text) // the name follows
			if !isFirst && !c.Editor && !c.Masked && !c.Private && !strings.Contains(c.Text, "\n") && strings.ContainsFunc(c.Text, unicode.IsLetter) {
				name = c.Text
			}
		}
	}
	return fault.Clip(name, 100), hasID
}

func isSearch(c change.Control) bool {
	return strings.HasPrefix(c.Line, "searchbox") || c.Label != "" && signs.IsSearchField(signs.Field{Label: c.Label})
}

// selected returns the rows whose boxes have been ticked. Unless they are to be deleted, a row with no column headings may only lay out a form.
func (f *Form) selected(destroys bool) (rows []change.Row) {
	for _, key := range f.order {
		if c := f.last[key]; f.present[key] && c.Row != nil && (destroys || c.Row.Heads != nil) && c.Checked != nil && *c.Checked && Shown(f.first[key]) != api.Ticked {
			rows = append(rows, *c.Row)
		}
	}
	return rows
}
