package session

import (
	"encoding/json"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
)

// What ways in need in order to translate other tools into these.

// Decode reads a call's arguments as the tools do: strictly, and with faults in plain words.
func Decode(raw json.RawMessage, into any) error { return decode(raw, into) }

// PlainTypes gives each member of a schema one type, as in the tools' own.
func PlainTypes(schema *jsonschema.Schema) { dropNull(schema) }

// Ran returns how many of a batch's actions were done, going by what stage said of them.
func (r *Result) Ran(batch int) (ran int) {
	if r.Error != nil {
		if r.View+r.URL == "" { // the batch was refused whole, or the session has gone
			return 0
		}
		_, _ = fmt.Sscanf(r.Error.Message, "action %d of", &ran) // with no number, it was the first
		return min(max(ran, 1), batch) - 1
	}
	for _, n := range r.Notices {
		if n.Code == "batch_stopped" {
			_, _ = fmt.Sscanf(n.Message, "a write is held, so the actions after number %d", &ran)
			return ran
		}
	}
	return batch
}
