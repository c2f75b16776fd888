package policy

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"
)

// fitsSchema validates a policy against the schema as it is printed.
func fitsSchema(t *testing.T, policy []byte) error {
	t.Helper()
	var schema jsonschema.Schema
	var value any
	printed, err := json.Marshal(Schema())
	if err == nil {
		err = json.Unmarshal(printed, &schema)
	}
	if err == nil {
		policy, err = yaml.YAMLToJSON(policy)
	}
	if err == nil {
		err = json.Unmarshal(policy, &value)
	}
	resolved, unresolved := schema.Resolve(nil)
	if err != nil || unresolved != nil {
		t.Fatal(err, unresolved)
	}
	return resolved.Validate(value)
}

func TestSchemaTakesTheExamples(t *testing.T) {
	files, _ := filepath.Glob("../../examples/*.yaml")
	if len(files) == 0 {
		t.Fatal("there are no examples")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err == nil {
			err = fitsSchema(t, text)
		}
		if err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func TestSchemaFindsMistakes(t *testing.T) {
	for target, valid := range map[string]bool{
		"{origins: [a], popups: true, login: {logout: GET /out}}": true,
		"{login: {logout: {request: GET /out}}}":                  true,
		"{origin: [a]}":                                           false,
		"{origins: a}":                                            false,
		"{level: 5}":                                              false,
		"{popups: often}":                                         false,
		"{login: {logout: {requst: GET /out}}}":                   false,
		"{operations: {o: {readback: {http: {uri: /}}}}}":         false,
	} {
		if err := fitsSchema(t, []byte("version: 1\ntargets: {app: "+target+"}")); (err == nil) != valid {
			t.Errorf("%s: got %v", target, err)
		}
	}
}

func TestSchemaNotesAreOfKeysThatExist(t *testing.T) {
	schema := Schema()
	schema.Definitions["Policy"] = schema
	for name := range keyNotes {
		owner, key, _ := strings.Cut(name, ".")
		if schema.Definitions[owner] == nil || schema.Definitions[owner].Properties[key] == nil {
			t.Errorf("there is no key %s", name)
		}
	}
}
