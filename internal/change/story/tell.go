package story

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/policy/signs"
)

// An Act is what was pressed to make a write.
type Act struct {
	Control, Question string
	// Row is the record that the control is in, Selected those that the page marks as chosen, and Heading the title of its page or dialog.
	Row      *change.Row
	Selected []change.Row
	Heading  string
	// Destroys is set if the control, its question or the request says that it deletes.
	Destroys bool
	// NamesRecord is set if the page's address has the id of a record, and IsNew if it is that of an empty form.
	NamesRecord, IsNew bool
	// Alone is set if it made no other write.
	Alone bool
}

// Tell returns the story of a write, whose fields have been labelled. Document is what the page had loaded from the same address, if anything.
func (f *Form) Tell(act Act, fields, document []change.Field) Story {
	s := Story{Subject: api.Subject{Control: act.Control, Question: act.Question}, Destroys: act.Destroys}
	if IsVersionOf(fields, document) {
		s.Values = f.nameChanges(documentChanges(fields, document))
	} else {
		s.Values = f.values(newWire(fields), act)
	}
	for i := range s.Values {
		if v := &s.Values[i]; v.Type == "" && (strings.Contains(v.Before+v.After, "\n") || len(v.Before) > longText) {
			v.Type = api.DocumentChange
		}
	}
	name, hasID := f.record("")
	hadText := slices.ContainsFunc(s.Values, func(v Value) bool {
		return v.Before != "" && !v.Hidden && (v.Type == api.DocumentChange || v.Type == "" && (name != "" || strings.ContainsFunc(v.Before, unicode.IsLetter)))
	})
	if s.Existing = !act.IsNew && (hasID || act.NamesRecord || hadText); s.Existing {
		s.Name = name
	}
	if act.Row != nil {
		s.Rows = []change.Row{*act.Row}
	} else if s.Rows = f.selected(act.Destroys); s.Rows == nil && act.Destroys {
		s.Rows = act.Selected
	}
	s.Record = f.nameRecords(s, act.Heading)
	return s
}

// nameRecords says what a write is about: its rows, the rows of a grid in which it changes a value, or else its form.
func (f *Form) nameRecords(s Story, heading string) string {
	var records []string
	for _, v := range s.Values {
		if s.Destroys && s.Rows != nil && v.After == api.Ticked && !v.Incidental { // it may widen the deletion, as "all 500" does
			records = append(records, "“"+v.Label+"”")
		}
	}
	for _, row := range s.Rows {
		records = append(records, row.String())
	}
	if records != nil {
		return strings.Join(records, "; ")
	}
	for _, v := range s.Values {
		if name, _ := f.record(f.last[v.Key].Grid); name != "" && (s.Existing || f.last[v.Key].Grid != "") && !strings.Contains(heading, name) && !slices.Contains(records, name) {
			records = append(records, name)
		}
	}
	if records == nil && !strings.Contains(heading, s.Name) {
		records = []string{s.Name}
	}
	return strings.Trim(heading+" | "+strings.Join(records, "; "), " |")
}

const longText = 200

// values compares each control with how it was first shown. Where a field carries the control, the field says what it holds now.
func (f *Form) values(w wire, act Act) (values []Value) {
	var untraced []Value
	for _, key := range f.order {
		first, c := f.first[key], f.last[key]
		v := Value{Key: key, Names: c.Names, Masked: c.Masked, Editor: c.Editor, Change: api.Change{Label: labelOf(c), Before: Shown(first), After: Shown(c), Hidden: c.Hidden, Private: c.Private}}
		carriers := w.carriersOf(key, first)
		switch {
		case c.Button, c.Checked != nil && c.Row != nil && act.Destroys, c.Hidden && (c.Checked != nil && carriers == nil || f.standsIn(c)):
			continue
		case carriers != nil && carriers[0].In == change.InQuery && strings.HasPrefix(act.Control, "link") && Shown(c) == Shown(first):
			continue // a link's address only shares a name with it
		case c.Checked != nil && c.Options != nil:
			if v.Type, v.Before, v.After = api.ChoiceChange, f.firstChoice(c), c.Options[0].Label; carriers != nil {
				v.After, v.Field = f.choiceOf(c, carriers[0]), carriers[0].ID
			} else if !*c.Checked || w.hasName(c.Names) {
				continue
			}
			v.Label = cmp.Or(c.Label, firstOf(c.Names), "Choice")
		case c.Checked != nil:
			if v.Type, v.Incidental = api.BoxChange, f.derived[key] && !f.entered[key]; len(carriers) == 1 && c.Value == carriers[0].Value && (*c.Checked || !isSwitch(carriers[0].Value)) {
				v.After, v.Field = api.Ticked, carriers[0].ID
			} else if len(carriers) == 1 && carriers[0].Type == change.Boolean {
				v.After, v.Field = shownOf(carriers[0]), carriers[0].ID
			}
		case carriers != nil:
			if v.After, v.Field = shownAll(carriers), carriers[0].ID; c.Options != nil {
				v.Type = api.ChoiceChange
			}
			if isMachinery(carriers[0]) || first.Value == carriers[0].Value && first.Value != "" && len(carriers) == 1 || carriers[0].Type == change.Binary && c.Text == "" {
				continue
			}
			v.Incidental = c.Hidden && Shown(c) == Shown(first) && isSwitch(v.After)
		case c.Options != nil:
			v.Type = api.ChoiceChange
		}
		switch {
		case strings.TrimSpace(v.Before) == strings.TrimSpace(v.After):
		case carriers != nil:
			values = append(values, v)
		case c.Hidden || c.Foreign || isSearch(c) || !f.present[key] && !f.entered[key]:
		case w.trace(&v, c):
			values = append(values, v)
		case f.present[key] && !c.Masked && !isFreeText(v) && (c.Checked != nil || !w.isForm):
			untraced = append(untraced, v)
		}
	}
	if values != nil || act.Alone && !act.Destroys || w.isForm {
		values = append(values, untraced...)
	}
	return append(withoutMirrors(values), f.extras(w, values)...)
}

func firstOf(names []string) string { return append(names[:len(names):len(names)], "")[0] }

func labelOf(c change.Control) string {
	label := strings.TrimFunc(c.Label, func(r rune) bool { return strings.ContainsRune(" :*：", r) || unicode.Is(unicode.Co, r) }) // an icon's glyph too
	if label == "" && c.Row != nil {
		label = c.Row.String()
	}
	if label == "" && !c.Editor {
		label = firstOf(c.Names)
	}
	return cmp.Or(label, "Text")
}

func isSwitch(value string) bool {
	return slices.Contains([]string{"", "0", "1", "true", "false", "on", "off", "yes", "no"}, value)
}

// isMachinery reports whether a field that the page does not show is no value of the record.
func isMachinery(f change.Field) bool {
	named := signs.IsAntiForgery(f.Name) || signs.IsVolatileName(f.Name) || signs.IsPageState(f.Name) || signs.IsCounter(signs.Field{Name: f.Name, Value: f.Value})
	return (f.Hidden || f.Label == "" && !f.Typed) && (f.Token || f.Command && !f.Changed || named)
}

// standsIn reports whether a hidden control only says that a box of its name is off.
func (f *Form) standsIn(hidden change.Control) bool {
	return hidden.Checked == nil && isSwitch(hidden.Value) && len(hidden.Names) > 0 && slices.ContainsFunc(f.order, func(key string) bool {
		return f.last[key].Checked != nil && firstOf(f.last[key].Names) == hidden.Names[0]
	})
}

// firstChoice returns the radio button of a group that was on when it was first shown.
func (f *Form) firstChoice(radio change.Control) string {
	for _, key := range f.order {
		if c := f.first[key]; c.Checked != nil && *c.Checked && c.Options != nil && firstOf(c.Names) == firstOf(radio.Names) && c.Foreign == f.first[radio.Key].Foreign {
			return c.Options[0].Label
		}
	}
	return ""
}

// choiceOf returns the radio button of a group that a field stands for.
func (f *Form) choiceOf(radio change.Control, field change.Field) string {
	for _, key := range f.order {
		if c := f.last[key]; c.Checked != nil && c.Options != nil && firstOf(c.Names) == firstOf(radio.Names) && c.Value == field.Value {
			return c.Options[0].Label
		}
	}
	return shownOf(field)
}

func shownAll(fields []change.Field) string {
	texts := make([]string, len(fields))
	for i, f := range fields {
		texts[i] = shownOf(f)
	}
	return strings.Join(texts, ", ")
}

// withoutMirrors joins an editor and the hidden field behind it: the editor gives the label, and the field the exact text.
func withoutMirrors(values []Value) (kept []Value) {
	values = slices.Clone(values)
	for i, v := range values {
		behind := slices.IndexFunc(values, func(other Value) bool {
			return other.Hidden && other.Field != "" && (other.Field == v.Field || v.Field == "" && Letters(other.After) == Letters(v.After))
		})
		if v.Hidden || behind < 0 {
			continue
		}
		if values[behind].Hidden, values[i].Label = false, ""; v.Label != "Text" {
			values[behind].Label = v.Label
		}
	}
	return slices.DeleteFunc(values, func(v Value) bool { return v.Label == "" })
}

// extras returns what is on the wire that no control accounts for: what a script added to a form, and the options that were clicked.
func (f *Form) extras(w wire, known []Value) (values []Value) {
	for _, field := range w.fields {
		if field.Control != "" || field.In != change.InBody || field.Value == "" || isMachinery(field) || slices.ContainsFunc(known, func(v Value) bool { return v.Field == field.ID }) {
			continue
		}
		v := valueOf(field)
		wasChosen := slices.ContainsFunc(f.chosen, func(name string) bool { return Letters(name) == Letters(field.Value) })
		if v.Incidental = !wasChosen && isSwitch(field.Value); wasChosen || w.isForm && !v.Incidental && !signs.IsSubjectName(field.Name) {
			values = append(values, v)
		}
	}
	return values
}
