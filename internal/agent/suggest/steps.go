package suggest

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
	"interlock/internal/session"
	"interlock/internal/surface"
)

// suggestionTime is how many seconds a page is given to offer something for what was typed.
const suggestionTime = 1.5

func enters(s session.Step) bool {
	return slices.Contains([]string{"fill", "type", "select", "check", "upload"}, s.Action.Kind)
}

func anchorOf(s session.Step) surface.Anchor { return *cmp.Or(s.On.Anchor, &surface.Anchor{}) }

// meaningful leaves out the steps that only looked, and an entry that the next one replaced.
func meaningful(steps []session.Step) (kept []session.Step) {
	from := ""
	for _, s := range steps {
		s.From, from = cmp.Or(s.From, from), ""
		if s.Action.Kind == "type" && s.On.Role != "" {
			s.Action.Kind = "fill"
		}
		switch last := len(kept) - 1; {
		case slices.Contains([]string{"scroll", "wait", "copy"}, s.Action.Kind):
			from = s.From
		case last >= 0 && enters(s) && s.On.Role != "" && kept[last].Action.Kind == s.Action.Kind && reflect.DeepEqual(kept[last].On, s.On):
			kept[last].Action = s.Action
		default:
			kept = append(kept, s)
		}
	}
	return kept
}

// recordIn returns the name by which a step chooses the write's record, and whether that is a cell of its control's row.
func (o *Operation) recordIn(s session.Step, isLast bool) (name string, isCell bool) {
	longest := func(fits func(string) bool) string {
		return slices.MaxFunc(append(slices.DeleteFunc(slices.Clone(o.names), func(name string) bool { return !fits(name) }), ""), func(a, b string) int { return len(a) - len(b) })
	}
	anchor := anchorOf(s)
	switch typed := s.Action.Typed(); {
	case s.Action.Kind == "fill":
		if o.carriersOf(s) == nil && typed != "" { // a search
			return longest(func(name string) bool { return policy.Shows(name, typed) }), false
		}
		return "", false
	case enters(s) && s.Action.Kind != "check" || s.Action.Kind == "navigate" || o.write.Write.IsNew:
		return "", false
	}
	if name = longest(func(name string) bool {
		return policy.Shows(s.On.Name, name) && (isTelling(name) || name == s.On.Name) && (strings.Contains(name, " ") || signs.LeaningOf(name) == signs.Unclear)
	}); name != "" {
		return name, false
	}
	if i := anchor.RowName - 1; i >= 0 && (isLast || slices.Contains(o.names, anchor.Row[i])) {
		return anchor.Row[i], true
	}
	i := slices.IndexFunc(anchor.Row, func(cell string) bool { return isTelling(cell) && slices.Contains(o.names, cell) })
	if i >= 0 && s.Action.Kind != "check" {
		return anchor.Row[i], true
	}
	return "", false
}

// starts returns where the steps may begin: at the last page that was opened before a record was chosen or anything was entered, or at the first.
func (o *Operation) starts(steps []session.Step) []int {
	latest := 0
	for i, s := range steps {
		if s.From != "" || s.Action.Kind == "navigate" {
			latest = i
		}
		if name, _ := o.recordIn(s, i == len(steps)-1); name != "" || enters(s) {
			break
		}
	}
	return slices.Compact([]int{latest, 0})
}

func (o *Operation) draftSteps(steps []session.Step) error {
	last := len(steps) - 1
	for last > 0 && steps[last].Action.Kind == "dialog" {
		last--
	}
	for i, s := range steps {
		if name, _ := o.recordIn(s, i == last); name != "" && o.record == nil {
			o.nameRecord(name)
		}
	}
	for _, s := range steps {
		if name, _ := o.recordIn(s, false); name != "" && s.Action.Kind == "fill" { // a part of a name is the example's too
			o.names = append(o.names, s.Action.Typed())
		}
	}
	if from := steps[0].From; from != "" && steps[0].Action.Kind != "navigate" {
		steps, last = slices.Insert(slices.Clone(steps), 0, session.Step{Action: api.Action{Kind: "navigate", URL: from}}), last+1
	}
	for i, s := range steps {
		keys, err := o.draftStep(s, i == last)
		if err != nil {
			return err
		}
		if s.Action.Kind == "press" && i > 0 && enters(steps[i-1]) && o.carriersOf(steps[i-1]) == nil { // the key may choose from suggestions
			o.steps = append(o.steps, item(inline{pair("kind", word("wait")), pair("seconds", suggestionTime)}))
		}
		if keys != nil {
			o.steps = append(o.steps, item(keys))
		}
	}
	return nil
}

func (o *Operation) draftStep(s session.Step, isLast bool) (inline, error) {
	a, keys := s.Action, inline{pair("kind", word(s.Action.Kind))}
	switch {
	case a.Kind == "dialog" && *a.Accept && a.Text == nil:
		o.confirm = o.withMarks(o.write.Write.Subject.Question)
		return nil, nil
	case a.Kind == "navigate":
		return append(keys, pair("url", o.withIDs(relative(a.URL, o.base), true))), nil
	case a.Kind == "press" && !policy.IsStepRole(s.On.Role):
		return append(keys, pair("key", a.Key)), nil
	case a.Kind == "type":
		return append(keys, o.draftEntry(s)), nil
	case !policy.IsStepRole(s.On.Role) || !enters(s) && !slices.Contains([]string{"click", "hover", "press"}, a.Kind) || a.Modifiers != nil || cmp.Or(a.Button, "left") != "left":
		return nil, cannotSave("a %s on %s led to it, and no step can do that", a.Kind, s.On)
	}
	keys = append(keys, o.locate(s, isLast)...)
	switch {
	case enters(s):
		keys = append(keys, o.draftEntry(s))
	case a.Kind == "press":
		keys = append(keys, pair("key", a.Key))
	case a.Count > 1:
		keys = append(keys, pair("count", a.Count))
	}
	return keys, nil
}

var changingNumber = regexp.MustCompile(`\d{3,}|\(\d+\)`)

// locate names a step's element by the least that tells it from others, and by nothing that is the example's own.
func (o *Operation) locate(s session.Step, isLast bool) inline {
	anchor, name := anchorOf(s), s.On.Name
	keys := inline{pair("role", word(s.On.Role))}
	record, isCell := o.recordIn(s, isLast)
	chooses := record != "" && record == o.record.text && s.Action.Kind != "fill"
	if chooses && !isCell {
		return append(keys, pair("name", strings.ReplaceAll(name, record, o.record.mark())))
	}
	if name = o.withMarks(name); anchor.Field != "" && (o.hasValue(name) || changingNumber.MatchString(name) || name != s.On.Name) {
		name = ""
	}
	if name != "" || anchor.Field+anchor.Under+anchor.Place == "" {
		keys = append(keys, pair("name", name))
	}
	switch byField := anchor.Field != "" && (name == "" || anchor.Twins || enters(s)); {
	case chooses:
		return append(keys, pair("row", o.record.mark()), pair("cell", slices.Index(anchor.Row, record)+1))
	case byField:
		keys = append(keys, pair("html_name", anchor.Field))
	case name == "" && len(anchor.Row) > 0 && anchor.Row[0] != "" && !o.hasValue(anchor.Row[0]):
		keys = append(keys, pair("row", anchor.Row[0]))
	case name == "" && anchor.Under != "" && !o.hasValue(anchor.Under):
		keys = append(keys, pair("under", anchor.Under))
	}
	if anchor.Place != "" && (anchor.Twins || name == "" && anchor.Field == "") {
		keys = append(keys, pair("place", anchor.Place))
	}
	return keys
}

// entered returns what a step puts into its element, as text.
func entered(s session.Step) string {
	switch a := s.Action; a.Kind {
	case "check":
		return fmt.Sprint(a.Checked == nil || *a.Checked)
	case "select", "upload":
		return strings.Join(slices.Concat(a.Values, a.Paths), "\n")
	}
	return s.Action.Typed()
}

func plain(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }

// carriersOf returns the write's fields that hold what a step entered: those of its control or, failing that, any with a telling value.
func (o *Operation) carriersOf(s session.Step) (carriers []change.Field) {
	text, anchor := plain(entered(s)), anchorOf(s)
	for _, own := range []bool{true, false} {
		for _, f := range o.write.Write.Fields {
			holds := plain(f.Value) == text || s.Action.Kind == "select" && f.Option == text || own && isSameNumber(text, f.Value) || policy.DateLayout(text, f.Value) != ""
			switch s.Action.Kind {
			case "check":
				holds = own && s.On.Role != "radio" && anchor.Row == nil || own && f.Box && !strings.HasSuffix(f.Name, "[]") && !signs.NamesRecord(f.Name)
			case "upload":
				holds = f.Type == change.Binary && strings.HasPrefix(f.Value, path.Base(text)+" (")
			}
			isOwn := anchor.Field != "" && f.Name == anchor.Field || f.Label != "" && f.Label == s.On.Name
			if f.In != change.InHeader && holds && (own && isOwn || !own && text != "" && (isTelling(text) && f.Changed == (f.Label != "") || f.Changed)) {
				carriers = append(carriers, f)
			}
		}
		if carriers != nil {
			return carriers
		}
	}
	return nil
}

// changeOf returns the change that a step made, if the story has it.
func (o *Operation) changeOf(s session.Step, carriers []change.Field) (api.Change, bool) {
	i := slices.IndexFunc(o.write.Write.Changes, func(c api.Change) bool {
		return carriers != nil && c.Field == carriers[0].ID || !c.Hidden && (c.Label == strings.Trim(s.On.Name, " :*") || c.Type != api.BoxChange && plain(c.After) == plain(entered(s)))
	})
	if i < 0 {
		return api.Change{}, false
	}
	return o.write.Write.Changes[i], true
}

// draftEntry returns the key that says what a step enters: a parameter if the write has it, and else what the example entered.
func (o *Operation) draftEntry(s session.Step) entry {
	a, text, carriers, anchor := s.Action, entered(s), o.carriersOf(s), anchorOf(s)
	key := map[string]word{"fill": "text", "type": "text", "select": "values", "upload": "paths", "check": "checked"}[a.Kind]
	with := func(mark string) entry {
		if key == "values" || key == "paths" {
			return pair(key, []string{mark})
		}
		return pair(key, mark)
	}
	if name, _ := o.recordIn(s, false); name != "" && name == o.record.text && a.Kind == "fill" {
		return with(o.record.mark())
	}
	told, isChange := o.changeOf(s, carriers)
	isUnticked := a.Kind == "check" && text == "false" && anchor.Field != "" && isChange
	if isValue := carriers != nil || isUnticked || isChange && a.Kind != "check" && told.Type != api.ChoiceChange; !isValue || len(a.Values)+len(a.Paths) > 1 || s.On.Role == "radio" {
		o.hasFixed = true
		return pair(key, map[string]any{"text": a.Typed(), "values": a.Values, "paths": a.Paths, "checked": text == "true"}[string(key)])
	}
	first := append(carriers, change.Field{Name: anchor.Field})[0]
	if a.Kind == "select" {
		text = cmp.Or(first.Option, text)
	}
	label := cmp.Or(strings.Trim(o.withoutValues(s.On.Name), " :*"), o.rowLabel(anchor), told.Label)
	value, schema := schemaOf(a.Kind, s.On.Role, text, first)
	if label != "" && label != "Text" && label != first.Name {
		schema = append(schema, pair("title", fault.Clip(label, 60)))
	}
	isFirst := !slices.ContainsFunc(o.params, func(p *param) bool { return !p.isID && p != o.record })
	if a.Kind != "upload" && (carriers != nil || isUnticked) && (!isFirst || o.variesByRecord()) {
		schema = append(schema, pair("required", false))
	} else if _, isText := value.(string); isText && isFirst && text != "" {
		schema = append(schema, pair("minLength", 1))
	}
	p := o.addParam(slug(label, slug(first.Name, "value")), text, value, schema...)
	for _, f := range carriers {
		p.fields = append(p.fields, f.Name)
	}
	if isUnticked {
		p.fields = append(p.fields, anchor.Field)
	}
	// The record now has the example's values, and a form that is left as it is may make no write.
	if o.variesByRecord() && told.Before != "" && a.Kind != "upload" {
		if before, _ := schemaOf(a.Kind, s.On.Role, strings.Replace(told.Before, api.Ticked, fmt.Sprint(told.Before == api.Ticked), 1), first); reflect.TypeOf(before) == reflect.TypeOf(value) {
			o.Rehearsal[p.name] = before
		}
	}
	return with(p.mark())
}

// rowLabel returns the text that a layout table has beside a control with no label.
func (o *Operation) rowLabel(anchor surface.Anchor) string {
	if len(anchor.Row) == 0 || o.hasValue(anchor.Row[0]) {
		return ""
	}
	return strings.Trim(anchor.Row[0], " :*")
}
