package effect

import (
	"encoding/json"
	"strings"

	"interlock/internal/change"
)

// UnmarshalJSON gives a kind to a write of format 1, which stored only whether it could be edited.
func (w *Write) UnmarshalJSON(data []byte) error {
	type plain Write
	stored := struct {
		*plain
		Fixed bool `json:"fixed"`
	}{plain: (*plain)(w)}
	if err := json.Unmarshal(data, &stored); err != nil || w.Kind != "" {
		return err
	}
	switch {
	case !stored.Fixed:
		w.Kind = change.Request
	case strings.HasPrefix(w.Summary, "Patch "):
		w.Kind = change.Patch
	case strings.HasPrefix(w.Summary, "Accept a dialog "):
		w.Kind = change.Consent
	default:
		w.Kind = change.Input
	}
	return nil
}
