package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/change"
	"interlock/internal/fault"
)

// Params are an operation's arguments, as encoding/json decodes them.
type Params map[string]any

// A constant is a value from the policy, which must be sent exactly as written.
type constant string

// An identifier names a parameter or an environment variable.
var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// DigestSuffix makes, from a parameter that names a file, the one in which Interlock puts that file's SHA-256.
const DigestSuffix = "_sha256"

// Files lists the parameters that name a file in the target's uploads folder.
func (o *Operation) Files() (names []string) {
	for _, f := range o.matcher.fields {
		if f.file != "" {
			names = append(names, f.file)
		}
	}
	return names
}

func (o *Operation) hasParam(name string) bool {
	file, isDigest := strings.CutSuffix(name, DigestSuffix)
	return o.Params[name] != nil || isDigest && slices.Contains(o.Files(), file)
}

// IsOptional reports whether a caller may leave a parameter out.
func (o *Operation) IsOptional(name string) bool {
	return o.Params[name]["default"] != nil || o.Params[name]["required"] == false
}

// WithDefaults returns a copy of params that has the default of each one that was left out. A null counts as left out.
func (o *Operation) WithDefaults(params Params) Params {
	whole := Params{}
	for name, value := range params {
		if value != nil || !o.IsOptional(name) {
			whole[name] = value
		}
	}
	for name, schema := range o.schemas {
		if whole[name] == nil && schema.byDefault != nil {
			whole[name] = schema.byDefault
		}
	}
	return whole
}

// Validate checks that params are the operation's, each of its type, and that none is missing.
func (o *Operation) Validate(params Params) error {
	var problems []string
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if !o.hasParam(name) {
			problems = append(problems, fmt.Sprintf("%q is not a parameter", fault.Clip(name, 60)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.schemas)) {
		value, given := params[name]
		if !given && o.IsOptional(name) {
			continue
		} else if !given {
			problems = append(problems, fmt.Sprintf("%q is missing", name))
		} else if err := o.schemas[name].Validate(value); err != nil {
			problems = append(problems, fmt.Sprintf("%q: %s", name, fault.Clip(schemaNoise.ReplaceAllString(err.Error(), "$1"), 200)))
		} else if slices.ContainsFunc(listOf(value), isInexact) {
			problems = append(problems, fmt.Sprintf("%q is too large to be exact as a number", name))
		}
	}
	if len(problems) == 0 {
		return nil
	}
	schemas, _ := json.Marshal(o.Params) // it was marshalled when the policy was read
	return fault.New(fault.InvalidAction, "the parameters do not fit %s: %s", o.name, strings.Join(problems, "; ")).
		Next("Its parameters are %s.", schemas)
}

// schemaNoise is how the validator begins, and how it spells whole numbers.
var schemaNoise = regexp.MustCompile(`^validating root: |(\d)(?:/1|\.0{6})\b`)

func isInexact(value any) bool {
	n, isNumber := value.(float64)
	return isNumber && math.Abs(n) >= 1<<53
}

func listOf(value any) []any {
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}

func textOf(value any) string {
	if n, ok := value.(float64); ok {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// decimal leaves out exponents, hex and leading zeros, which servers read differently.
var decimal = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?$`)

// typed reads wire text as a JSON Schema type. Text that does not fit stays text.
func typed(text, kind string) any {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	switch kind {
	case "integer", "number":
		if n, err := strconv.ParseFloat(text, 64); err == nil && decimal.MatchString(text) {
			return n
		}
	case "boolean":
		if i := slices.Index([]string{"true", "1", "on", "yes", "false", "0", "off", "no"}, text); i >= 0 {
			return i < 4
		}
	}
	return text
}

// sameValue allows a parameter the changes that a form makes: line ends,
// trimming, and an option's value in place of its label.
func sameValue(f change.Field, want any) bool {
	switch want := want.(type) {
	case constant:
		return f.Value == string(want)
	case upload:
		return want.isIn(f)
	case string:
		return typed(f.Value, "") == typed(want, "") || f.Option != "" && f.Option == want
	case float64:
		return typed(f.Value, "number") == want
	case bool:
		value := typed(f.Value, "boolean")
		return value == want || want && f.Box && value != false // a ticked box may send any word
	}
	return false
}

func placeholdersIn(template string) (names []string) {
	for _, found := range placeholder.FindAllStringSubmatch(template, -1) {
		names = append(names, found[1])
	}
	return names
}

func (o *Operation) checkKnown(at place, template string) {
	for _, name := range placeholdersIn(template) {
		if !o.hasParam(name) {
			at.fail("{%s} is not a parameter of the operation", name)
		}
	}
}

// checkTemplate is checkKnown for a text that cannot do without its parameters.
func (o *Operation) checkTemplate(at place, template string) {
	o.checkKnown(at, template)
	for _, name := range placeholdersIn(template) {
		if o.mayBeAbsent(name) {
			at.fail("{%s} is needed here, so it cannot have required: false; give it a default instead", name)
		}
	}
}

func (o *Operation) mayBeAbsent(name string) bool {
	return o.IsOptional(name) && o.Params[name]["default"] == nil
}

// Fill puts the parameters into text, as they are.
func (p Params) Fill(template string) string {
	return p.fill(template, func(s string) string { return s })
}

// FillURL puts the parameters into an address, each escaped for its place.
func (p Params) FillURL(template string) (string, error) {
	path, query, hasQuery := strings.Cut(template, "?")
	var err error
	address := p.fill(path, func(value string) string {
		if strings.Trim(value, ".") == "" {
			err = fault.New(fault.InvalidAction, "%q cannot be part of a path", value).Next("Give the parameter another value.")
		}
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	})
	if hasQuery {
		address += "?" + p.fill(query, url.QueryEscape)
	}
	return address, err
}

func (p Params) fill(template string, escape func(string) string) string {
	return placeholder.ReplaceAllStringFunc(template, func(mark string) string {
		if value, known := p[mark[1:len(mark)-1]]; known {
			return escape(textOf(value))
		}
		return mark
	})
}

// Typed reads text as the value of a parameter. Text that does not fit stays text.
func (o *Operation) Typed(name, text string) any {
	kind, _ := o.Params[name]["type"].(string)
	var list []any
	if kind == "array" && json.Unmarshal([]byte(text), &list) == nil {
		return list
	}
	return typed(text, kind)
}

// Text returns a parameter as Typed would read it.
func (p Params) Text(name string) string {
	if list, isList := p[name].([]any); isList {
		text, _ := json.Marshal(list) // it came from JSON
		return string(text)
	}
	return textOf(p[name])
}
