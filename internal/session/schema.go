package session

import (
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/policy"
)

// Schema returns the JSON Schema of the tool's arguments.
func (t Tool) Schema() *jsonschema.Schema {
	schema, err := jsonschema.ForType(t.Args, nil)
	if err != nil {
		panic(err) // the types are fixed, and every test lists the tools
	}
	PlainTypes(schema)
	if actions := schema.Properties["actions"]; actions != nil {
		for _, kind := range policy.ActionKinds() {
			actions.Items.Properties["kind"].Enum = append(actions.Items.Properties["kind"].Enum, kind)
		}
	}
	return schema
}

// PlainTypes gives each member one type, and each object its properties, since some model vendors refuse a schema otherwise.
func PlainTypes(s *jsonschema.Schema) {
	if types := slices.DeleteFunc(s.Types, func(t string) bool { return t == "null" }); len(types) == 1 {
		s.Type, s.Types = types[0], nil
	}
	if s.Type == "object" && s.Properties == nil {
		s.Properties = map[string]*jsonschema.Schema{}
	}
	for _, property := range s.Properties {
		PlainTypes(property)
	}
	if s.Items != nil {
		PlainTypes(s.Items)
	}
}
