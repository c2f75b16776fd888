package toolset

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"interlock/api"
)

// OfOperation returns the tool that queues an operation.
func (s *Set) OfOperation(offer api.Offer) (Tool, error) {
	properties := map[string]any{"operation_id": map[string]any{
		"type": "string", "minLength": 1, "maxLength": 200, "description": "Your name for this one change. A repeat with it returns the same effect, and sends nothing more.",
	}}
	required := []string{"operation_id"}
	for _, name := range slices.Sorted(maps.Keys(offer.Params)) {
		param := maps.Clone(offer.Params[name])
		if param["required"] != false && param["default"] == nil {
			required = append(required, name)
		}
		delete(param, "required")
		properties[name] = param
	}
	tool := Tool{
		Name: offer.Tool, Title: Title(offer.Tool), Sends: true, Idempotent: true, Schema: &jsonschema.Schema{},
		Description: offer.Description + " It needs no session: it is queued, and sent once it is approved. Wait with " + s.Wait + "; only the state verified means done.",
	}
	text, err := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required, "additionalProperties": false})
	if err == nil {
		err = json.Unmarshal(text, tool.Schema)
	}
	return tool, err
}
