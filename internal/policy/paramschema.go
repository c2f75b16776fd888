package policy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/internal/fault"
)

// A paramSchema is a parameter's JSON Schema, every keyword of which is enforced.
type paramSchema struct {
	*jsonschema.Resolved
	byDefault any
}

var (
	// keywordsByType are those that say something of a value of that type, and nothing of any other.
	keywordsByType = map[string][]string{
		"string":  strings.Fields("minLength maxLength pattern format"),
		"integer": strings.Fields("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf"),
		"number":  strings.Fields("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf"),
		"array":   strings.Fields("items prefixItems minItems maxItems uniqueItems contains minContains maxContains"),
		"object":  strings.Fields("properties additionalProperties required minProperties maxProperties"),
	}
	// Of these, the last four are only notes for a reader.
	keywordsForAny = strings.Fields("type enum const allOf anyOf oneOf not if then else $ref $defs title description examples $comment")
	// keywordNeeds names the keyword without which another does nothing.
	keywordNeeds = map[string][]string{"then": {"if"}, "else": {"if"}, "if": {"then", "else"}, "minContains": {"contains"}, "maxContains": {"contains"}}
)

func parseSchema(at place, name string, spec map[string]any) *paramSchema {
	if !identifier.MatchString(name) {
		at.fail("%q cannot name a parameter; use letters, digits and underscores", name)
	}
	known, declared := len(at.source.problems), spec
	spec = maps.Clone(spec)
	delete(spec, "required")
	delete(spec, "default")
	if required, given := declared["required"]; given && required != false && (required != true || declared["default"] != nil) {
		at.key("required").fail("required is true or false, and a parameter with a default is not required")
	}
	checkKeywords(at, spec, "")
	if kind, _ := spec["type"].(string); !slices.Contains([]string{"string", "integer", "number", "boolean", "array"}, kind) {
		at.key("type").fail("parameter %q needs a type: string, integer, number, boolean or array", name)
	}
	resolved, err := resolveSchema(spec)
	if err != nil {
		if len(at.source.problems) == known {
			at.fail("parameter %q is not a JSON Schema: %v", name, err)
		}
		return nil
	}
	schema := &paramSchema{Resolved: resolved}
	if given, has := declared["default"]; has {
		text, _ := json.Marshal(given) // what JSON cannot hold stays nil, and so does not fit
		_ = json.Unmarshal(text, &schema.byDefault)
		if err := schema.Validate(schema.byDefault); err != nil {
			at.key("default").fail("the default does not fit parameter %q: %s", name, schemaNoise.ReplaceAllString(err.Error(), "$1"))
		}
	}
	return schema
}

func resolveSchema(spec any) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	text, err := json.Marshal(spec)
	if err == nil {
		err = json.Unmarshal(text, &schema)
	}
	if err != nil {
		return nil, err
	}
	return schema.Resolve(nil)
}

// checkKeywords refuses each keyword that would have no effect. Kind is the value's type, if an outer schema gives it.
func checkKeywords(at place, value any, kind string) {
	spec, _ := value.(map[string]any)
	if own, given := spec["type"]; given {
		kind, _ = own.(string)
	}
	for _, keyword := range slices.Sorted(maps.Keys(spec)) {
		at := at.key(keyword)
		if problem := keywordProblem(spec, keyword, kind); problem != "" {
			at.fail("%s", problem)
			continue
		}
		inner := ""
		if slices.Contains(keywordsForAny, keyword) && keyword != "$defs" {
			inner = kind
		}
		eachSubschema(keyword, spec[keyword], at, func(at place, sub any) { checkKeywords(at, sub, inner) })
	}
}

func keywordProblem(spec map[string]any, keyword, kind string) string {
	isTyped := slices.ContainsFunc(slices.Collect(maps.Values(keywordsByType)), func(keywords []string) bool { return slices.Contains(keywords, keyword) })
	_, isList := spec[keyword].([]any)
	switch needs := keywordNeeds[keyword]; {
	case keyword == "default":
		return "default would be ignored here; give it at the top of the parameter"
	case keyword == "required" && kind != "object" && kind != "":
		return "required would be ignored here; give it at the top of the parameter"
	case !isTyped && !slices.Contains(keywordsForAny, keyword):
		return fmt.Sprintf("unknown key %q; it is not a JSON Schema keyword that Interlock enforces, so remove it, or use one of: %s",
			keyword, strings.Join(append(slices.Clone(keywordsByType[kind]), "enum", "const", "description"), ", "))
	case isTyped && kind != "" && !slices.Contains(keywordsByType[kind], keyword):
		return fmt.Sprintf("%s would be ignored for the type %s; remove it, or change the type", keyword, kind)
	case needs != nil && !slices.ContainsFunc(needs, func(other string) bool { return spec[other] != nil }):
		return fmt.Sprintf("%s would be ignored without %s; add that, or remove it", keyword, strings.Join(needs, " or "))
	case keyword == "items" && isList:
		return "items as a list would be ignored; give one schema, or use prefixItems"
	case keyword == "format" && formats[fmt.Sprint(spec[keyword])].fits == nil:
		return fmt.Sprintf("the format %q cannot be checked; give a pattern, or one of: %s", fmt.Sprint(spec[keyword]), strings.Join(slices.Sorted(maps.Keys(formats)), ", "))
	}
	return ""
}

// eachSubschema visits the schemas in a keyword's value.
func eachSubschema(keyword string, value any, at place, visit func(place, any)) {
	switch keyword {
	case "items", "contains", "additionalProperties", "not", "if", "then", "else":
		visit(at, value)
	case "allOf", "anyOf", "oneOf", "prefixItems":
		list, _ := value.([]any)
		for i, sub := range list {
			visit(at.index(i), sub)
		}
	case "properties", "$defs":
		byName, _ := value.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			visit(at.key(name), byName[name])
		}
	}
}

// Validate checks a value. The library takes formats for notes, so each is first rewritten
// as a list of the value's strings that do not fit it. That holds under anyOf and not too.
func (s *paramSchema) Validate(value any) error {
	var spec any
	text, _ := json.Marshal(s.Schema()) // it came from JSON
	if !bytes.Contains(text, []byte(`"format"`)) {
		return s.Resolved.Validate(value)
	}
	if err := json.Unmarshal(text, &spec); err != nil {
		return err
	}
	misfit := excludeMisfits(spec, stringsIn(value))
	strict, err := resolveSchema(spec)
	if err != nil {
		return err
	}
	if err = strict.Validate(value); err != nil && misfit != nil && s.Resolved.Validate(value) == nil {
		return misfit
	}
	return err
}

// excludeMisfits makes each schema with a format refuse the texts that do not fit it, and describes the first.
func excludeMisfits(value any, texts []string) (first error) {
	spec, _ := value.(map[string]any)
	for _, keyword := range slices.Sorted(maps.Keys(spec)) {
		eachSubschema(keyword, spec[keyword], place{source: &source{}}, func(_ place, sub any) {
			if err := excludeMisfits(sub, texts); first == nil {
				first = err
			}
		})
	}
	name, _ := spec["format"].(string)
	format, known := formats[name]
	if !known {
		return first
	}
	misfits := slices.DeleteFunc(slices.Clone(texts), format.fits)
	if len(misfits) == 0 {
		return first
	}
	others, _ := spec["allOf"].([]any)
	spec["allOf"] = append(others, map[string]any{"not": map[string]any{"enum": misfits}})
	return fmt.Errorf("%q is not a valid %s, such as %s", fault.Clip(misfits[0], 60), name, format.example)
}

func stringsIn(value any) (texts []string) {
	switch v := value.(type) {
	case string:
		return []string{v}
	case []any:
		for _, item := range v {
			texts = append(texts, stringsIn(item)...)
		}
	case map[string]any:
		return stringsIn(slices.Collect(maps.Values(v)))
	}
	return texts
}
