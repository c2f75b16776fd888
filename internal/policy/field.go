package policy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
)

// AnyNumber stands for a whole number, in the text that a field must be like.
const AnyNumber = "<number>"

// A fieldRule with no values, param or file admits any value.
type fieldRule struct {
	name     string
	values   []string
	param    string
	layout   string // in which it holds the parameter, a date
	file     string // the parameter that names the file whose bytes it holds
	like     *regexp.Regexp
	template string // text with parameters in it
	revision bool
	kept     bool // it is as its form was loaded
	orKept   bool // it may be that instead
	absent   bool
	optional bool
}

func (f fieldRule) isPattern() bool { return strings.Contains(f.name, "*") }

// breadth orders rules, the narrowest first.
func (f fieldRule) breadth() int {
	if f.kept && f.name == "*" {
		return math.MaxInt
	}
	return strings.Count(f.name, "*")
}

func (f fieldRule) admitsAny() bool {
	return f.values == nil && f.param == "" && f.file == "" && f.template == "" && f.like == nil
}

func parseFieldRule(at place, spec any, op *Operation) (f fieldRule) {
	switch {
	case spec == "any" || spec == "volatile":
		return fieldRule{optional: op == nil}
	case spec == "absent":
		return fieldRule{absent: true, optional: true}
	case spec == "revision" && op != nil:
		return fieldRule{revision: true}
	case spec == "kept" && op != nil:
		return fieldRule{kept: true, optional: true}
	}
	keys, _ := spec.(map[string]any)
	kinds := 0
	for key, value := range keys {
		valid := false
		switch key {
		case "value":
			f.values, valid = constants(at.key(key), value)
		case "param", "file":
			name, _ := value.(string)
			valid = true
			switch {
			case op == nil || op.Params[name] == nil:
				at.key(key).fail("%q is not a parameter of the operation", name)
			case key == "param":
				f.param = name
			case op.Params[name]["type"] == "string":
				op.checkTemplate(at.key(key), "{"+name+"}")
				f.file = name
			default:
				at.key(key).fail("%q names a file, so its type must be string", name)
			}
		case "template":
			f.template, _ = value.(string)
			if op != nil {
				op.checkTemplate(at.key(key), f.template)
				valid = f.template != ""
			}
		case "like":
			var text string
			text, valid = value.(string)
			f.like = regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(text), AnyNumber, `\d+`) + "$")
		case "or":
			f.orKept, valid = true, value == "kept" && op != nil
		case "optional":
			f.optional, valid = value.(bool)
		case "as":
			f.layout, _ = value.(string)
			if valid = true; keys["param"] == nil || !layoutSyntax.MatchString(f.layout) {
				at.key(key).fail("as goes with param, and is the layout of a date, such as DD.MM.YYYY")
			}
		}
		if key != "optional" && key != "as" && key != "or" {
			kinds++
		}
		if !valid {
			kinds = 2
		}
	}
	if len(keys) == 0 || kinds > 1 {
		at.fail("a field is any, volatile, absent, {value: TEXT}, {like: TEXT} or, in an operation, kept, revision, {param: NAME}, {file: NAME} or {template: TEXT}; a mapping may add optional: true")
	}
	return f
}

func constants(at place, value any) ([]string, bool) {
	list, isList := value.([]any)
	if !isList {
		text, ok := at.text(value)
		return []string{text}, ok
	}
	texts := make([]string, len(list))
	for i, item := range list {
		var ok bool
		if texts[i], ok = at.index(i).text(item); !ok {
			return nil, false
		}
	}
	return texts, len(texts) > 0
}

// difference compares the fields that the rule covers with what it wants.
func (f fieldRule) difference(got []change.Field, params Params) (d fault.Difference, differs bool) {
	if f.kept || f.param != "" && params[f.param] == nil {
		return f.firstNotKept(got)
	}
	var want []any
	for _, value := range f.values {
		want = append(want, constant(value))
	}
	switch {
	case f.template != "":
		want = []any{constant(params.Fill(f.template))}
	case f.layout != "":
		want = []any{inLayout(textOf(params[f.param]), f.layout)}
	case f.param != "":
		want = listOf(params[f.param])
	case f.file != "":
		want = []any{upload{name: path.Base(textOf(params[f.file])), digest: textOf(params[f.file+DigestSuffix])}}
	}
	switch {
	case len(got) == 0:
		differs = !f.optional && (f.param == "" || len(want) > 0 && want[0] != false)
	case f.absent:
		differs = true
	case f.like != nil:
		differs = slices.ContainsFunc(got, func(field change.Field) bool { return !f.like.MatchString(field.Value) })
	case f.revision: // the query and the body must agree on it
		want = []any{constant(got[0].Value)}
		fallthrough
	case !f.admitsAny():
		differs = !carries(got, want)
	}
	if !differs || f.orKept && !slices.ContainsFunc(got, func(field change.Field) bool { return !IsKept(field) }) {
		return d, false
	}
	d = fault.Difference{Kind: fault.OfField, Name: f.name, Expected: cmp.Or(quoteAll(want), "present"), Seen: quoteAll(valuesOf(got))}
	if f.absent {
		d.Expected = ""
	} else if len(want) == 0 && f.param != "" {
		d.Expected = "absent"
	}
	return d, true
}

// firstNotKept finds a field that is not as its form was loaded. A pattern covers only the form's own inputs, and no command.
func (f fieldRule) firstNotKept(got []change.Field) (d fault.Difference, differs bool) {
	//without:kept-fields return d, false
	for _, field := range got {
		if field.Changed || f.isPattern() && !IsKept(field) {
			return fault.Difference{Kind: fault.OfField, Name: fault.Clip(field.Name, 60), Expected: "as its form was loaded", Seen: fault.Quoted(change.ForAgent(field))}, true
		}
	}
	return d, false
}

// IsKept reports whether a pattern of kept fields covers one.
func IsKept(f change.Field) bool {
	return (f.Typed || f.Hidden) && !f.Changed && !f.Button && (!f.Command || !f.Hidden)
}

// An upload is a file, as a parameter and its digest name it.
type upload struct{ name, digest string }

func (u upload) String() string { return u.name + ", SHA-256 " + u.digest }

func (u upload) isIn(f change.Field) bool {
	if f.Type != change.Binary {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(f.Value))) == u.digest
	}
	return strings.HasSuffix(f.Value, " SHA-256 "+u.digest) && (f.Name == wire.BodyName || strings.HasPrefix(f.Value, u.name+" ("))
}

// carries reports whether the fields hold the wanted values in order. One
// value may be repeated, as when the query and the body both give it.
func carries(got []change.Field, want []any) bool {
	// Rails sends a hidden "off" before each checkbox, and reads the last.
	if len(got) == 2 && len(want) == 1 && want[0] == true && sameValue(got[0], false) {
		got = got[1:]
	}
	if len(want) == 1 {
		return !slices.ContainsFunc(got, func(f change.Field) bool { return !sameValue(f, want[0]) })
	}
	return slices.EqualFunc(got, want, sameValue)
}

func valuesOf(fields []change.Field) (values []any) {
	for _, f := range fields {
		values = append(values, change.ForAgent(f))
	}
	return values
}

func quoteAll(values []any) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fault.Quoted(textOf(value))
	}
	return strings.Join(texts, ", ")
}
