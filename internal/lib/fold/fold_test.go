package fold

import (
	"strings"
	"testing"
)

func TestCaseIsTakenOut(t *testing.T) {
	for a, b := range map[string]string{"Cedar MILLS and Sons": "cedar mills AND sons", "Straße": "STRASSE", "ΟΔΟΣ": "οδος", "İSTANBUL": "istanbul", "МОСКВА": "Москва"} {
		if String(a) != String(b) {
			t.Errorf("%q is not %q", String(a), String(b))
		}
	}
	for c := range rune(128) {
		if text := strings.Repeat(string(c), 11); String(text) != strings.ToLower(text) {
			t.Errorf("%q became %q", text, String(text))
		}
	}
}
