package policy

import (
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"
)

// Schema describes a policy file's keys and their types, for editors. It is
// read off the types that the file is decoded into. What they mean together is for Parse to check.
func Schema() *jsonschema.Schema {
	defs := definitions{}
	root := defs.object(reflect.TypeFor[Policy]())
	root.Schema, root.Title, root.Required, root.Definitions = "http://json-schema.org/draft-07/schema#", "Interlock policy", []string{"version", "targets"}, defs
	return root
}

type definitions map[string]*jsonschema.Schema

func (d definitions) of(t reflect.Type) *jsonschema.Schema {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[Level]():
		return &jsonschema.Schema{Type: "integer", Minimum: new(float64(Observe)), Maximum: new(float64(Admin))}
	case kind == reflect.Pointer:
		return d.of(t.Elem())
	case kind == reflect.Struct && t.Name() == "":
		return d.object(t)
	case kind == reflect.Struct:
		if _, begun := d[t.Name()]; !begun {
			d[t.Name()] = nil // in case it holds itself
			d[t.Name()] = d.object(t)
		}
		choices := []*jsonschema.Schema{{Ref: "#/definitions/" + t.Name()}} // in a list, since draft 7 ignores what is beside a $ref
		if reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.InterfaceUnmarshaler]()) {
			return &jsonschema.Schema{AnyOf: append(choices, &jsonschema.Schema{Type: "string"})} // its short form
		}
		return &jsonschema.Schema{AllOf: choices}
	case kind == reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: d.of(t.Elem())}
	case kind == reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: d.of(t.Elem())}
	case kind == reflect.String: // unquoted, 007 and true are text too
		return &jsonschema.Schema{Types: []string{"string", "number", "boolean"}}
	case kind == reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case t.ConvertibleTo(reflect.TypeFor[float64]()):
		return &jsonschema.Schema{Type: "number"}
	}
	return &jsonschema.Schema{}
}

func (d definitions) object(t reflect.Type) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}}
	d.addKeys(s, t, t.Name())
	return s
}

func (d definitions) addKeys(s *jsonschema.Schema, t reflect.Type, owner string) {
	for field := range t.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case slices.Contains(strings.Split(options, ","), "inline"):
			inner := field.Type
			if inner.Kind() == reflect.Pointer {
				inner = inner.Elem()
			}
			d.addKeys(s, inner, owner)
		case key != "" && key != "-":
			property, note := d.of(field.Type), keyNotes[owner+"."+key]
			property.Description = note.text
			for example := range strings.FieldsSeq(note.examples) {
				property.Examples = append(property.Examples, example)
			}
			s.Properties[key], s.PropertyOrder = property, append(s.PropertyOrder, key)
		}
	}
}
