package shape

import (
	"regexp"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/policy/signs"
)

// A role is what a field's value is to its request's shape.
type role int

const (
	// varies is for what was typed or chosen, ids, tokens and times.
	varies role = iota
	// constant is for any other plain value at the top level. It may be a command in words that we do not know.
	constant
	// present is for a field whose name alone says what is to be done.
	present
	command
)

func isTyped(f change.Field) bool {
	return f.Typed && f.Options == nil && !f.Box && !f.Button
}

func isOff(value string) bool {
	return slices.Contains([]string{"", "0", "false", "no", "off", "null"}, strings.ToLower(value))
}

func isFlag(value string) bool {
	return isOff(value) || slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(value))
}

func leans(text string) bool { return signs.LeaningOf(text) >= signs.Reads }

var (
	identifier = regexp.MustCompile(`^[\pL/_][\pL\d_./:#-]{0,100}$`)
	// argument matches a plain value in a call's list of arguments, as in params[1] or params.args[4].
	argument    = regexp.MustCompile(`^(\w+(\.\w+)?)?\[\d+\]$`)
	smallNumber = regexp.MustCompile(`^\d{1,2}$`)
)

// roleOf takes the field's name as a shape has it.
func roleOf(f change.Field, name string) role {
	leaf, depth := leafOf(name), len(nesting.FindAllString(name[min(1, len(name)):], -1))
	isChoice := f.Options != nil || f.Box
	switch {
	case f.Name == wire.BodyName, wire.IsOverride(f.Name), f.Button:
		return command
	case signs.IsAntiForgery(f.Name), f.Masked, f.Private:
		return varies
	case signs.IsCommandName(leaf) && (depth < 2 || !signs.IsRecordID(f.Value)), depth == 1 && signs.IsCommandName(topOf(name)):
		return command
	case isTyped(f) && (!signs.IsModeName(leaf) || !leans(f.Value)): // it may only equal what was typed
		return varies
	case isChoice:
		return roleOfChoice(f, leaf)
	case signs.IsModeName(leaf) && f.Value != "" && (depth < 3 || leans(f.Value)):
		return command
	case isFlag(f.Value) && depth < 3 && leans(leaf) && !signs.IsSubjectName(leaf):
		return command
	case depth < 2 && identifier.MatchString(f.Value) && leans(f.Value) && !signs.IsSearchField(signs.Field{Name: leaf}) && !isRecordName(leaf):
		return command
	case argument.MatchString(name) && identifier.MatchString(f.Value) && leans(f.Value):
		return command
	case depth < 3 && (signs.NamesDestroying(leaf) || namesCall(name)) && !signs.IsSubjectName(leaf):
		return present
	case depth > 0, signs.IsSubjectName(leaf), signs.IsVolatileName(leaf), signs.IsPageState(f.Name), signs.IsCounter(signs.Field{Name: f.Name, Value: f.Value}):
		return varies
	case signs.TokensIn(f.Name, f.Value, signs.FromField) != nil, signs.IsRecordID(f.Value) && !smallNumber.MatchString(f.Value), f.Type == change.Literal:
		return varies
	case f.Value == "" || smallNumber.MatchString(f.Value) || identifier.MatchString(f.Value):
		return constant
	}
	return varies
}

var recordName = regexp.MustCompile(`(?i)^(id|db|table|title|slug|sort|order|url|back_?url|return_?url|goto|redirect\w*)$`)

// isRecordName reports whether a verb under this name is only part of what something is called.
func isRecordName(name string) bool { return recordName.MatchString(name) }

// namesCall reports whether a nested name has a method for a key, as in {"request": {"deleteUser": {"id": 5}}}.
func namesCall(name string) bool {
	parts := strings.Split(name, ".")
	return len(parts) > 2 && leans(parts[1])
}

// roleOfChoice tells a menu of commands, or a box such as "Preview only", from a choice of what to read.
func roleOfChoice(f change.Field, leaf string) role {
	if f.Box && (leans(leaf) || leans(f.Label)) || leans(f.Value) || slices.ContainsFunc(f.Options, func(o change.Option) bool { return signs.LeaningOf(o.Label) == signs.Writes }) {
		return command
	}
	return varies
}

// MarkCommands notes which fields say what is to be done, and to what.
func MarkCommands(fields []change.Field) {
	for i := 0; i < len(fields) && len(fields) <= maxFields; i++ {
		f := &fields[i]
		if f.In == change.InHeader || f.Name == wire.BodyName {
			continue
		}
		name := memberName.ReplaceAllString(f.Name, "$2")
		leaf, isPlain := leafOf(name), f.Value != "" && !isTyped(*f) && !f.Token
		f.Command = roleOf(*f, name) == command
		f.Salient = f.Command && f.Value != "" || isPlain && signs.NamesRecord(leaf) && len(nesting.FindAllString(name, -1)) < 2 ||
			len(f.Value) <= maxValue && signs.IsCode(signs.Field{Name: leaf, Value: f.Value})
	}
}
