package policy

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/goccy/go-yaml"

	"interlock/internal/change"
)

// Revision is a digest of all that the policy says about the target, except for its name and examples.
func (t *Target) Revision() string { return t.revision }

// Terms is Revision without the steps and screens: what may be done, and not how the interface is worked.
func (t *Target) Terms() string { return t.terms }

// Source returns what the target was read from.
func (t *Target) Source() Source { return *t.source }

// Gated reports whether the target runs only admitted releases.
func (t *Target) Gated() bool {
	return t.Releases == "admitted" || t.Evaluation != nil || slices.ContainsFunc(slices.Collect(maps.Values(t.Operations)), (*Operation).Unattended)
}

type mapping = map[string]any

// Writing out one of these defaults changes no digest. Adding to them would change the digests of
// the policies that already do, so a new key's default does not go here.
var (
	targetDefaults = mapping{
		"surface": Browser, "tenant": DefaultTenant, "resources": []any{"/**"}, "assets": []any{}, "requests": []any{},
		"popups": false, "downloads": false,
	}
	operationDefaults = mapping{"approval": "person", "reversible": false}
)

// setDigests hashes each target as the file has it, and not as this build reads it. So a key
// that a later build adds changes no digest, and neither do order, comments, quotes or aliases.
func (p *Policy) setDigests(top place) {
	var file any
	if err := yaml.NodeToValue(top.node, &file); err != nil {
		failYAML(top, err)
		return
	}
	targets, _ := canonical(top, file).(mapping)["targets"].(mapping)
	for name, t := range p.Targets {
		content, _ := targets[name].(mapping)
		operations, _ := content["operations"].(mapping)
		delete(content, "examples")
		dropDefaults(content, targetDefaults)
		for _, op := range operations {
			dropDefaults(op.(mapping), operationDefaults)
		}
		t.revision = t.hash(content)
		reduceToTerms(content)
		t.terms = t.hash(content)
	}
}

func (t *Target) hash(content mapping) string {
	text, _ := json.Marshal(content) // canonical left only what JSON holds; keys come out sorted
	return change.Hash(t.source.Profile, string(text))
}

// canonical copies a decoded value. A number keeps its spelling, since a rule tells 007 from 7.
func canonical(at place, value any) any {
	switch v := value.(type) {
	case mapping:
		copied := mapping{}
		for key, member := range v {
			copied[key] = canonical(at.key(key), member)
		}
		return copied
	case []any:
		copied := make([]any, len(v))
		for i, item := range v {
			copied[i] = canonical(at.index(i), item)
		}
		return copied
	case nil, string, bool:
		return v
	}
	text, isNumber := at.text(value)
	if !isNumber {
		at.fail("this is not text, a number, a list or a mapping; put quotes around it")
	}
	return mapping{"!number": text}
}

func dropDefaults(content, defaults mapping) {
	maps.DeleteFunc(content, func(key string, value any) bool { return reflect.DeepEqual(value, defaults[key]) })
}

// reduceToTerms takes out what may change without voiding an approval.
func reduceToTerms(content mapping) {
	delete(content, "admission")
	operations, _ := content["operations"].(mapping)
	for _, op := range operations {
		for _, key := range []string{"description", "steps", "screen", "confirm"} {
			delete(op.(mapping), key)
		}
	}
	login, hasLogin := content["login"].(mapping)
	if !hasLogin {
		return
	}
	steps, _ := login["steps"].([]any)
	delete(login, "expect")
	login["steps"] = slices.DeleteFunc(steps, func(item any) bool {
		step, _ := item.(mapping)
		delete(step, "role") // where a secret goes is a term, but not the name of its box
		delete(step, "name")
		return step["secret"] == nil && step["totp"] == nil
	})
}
