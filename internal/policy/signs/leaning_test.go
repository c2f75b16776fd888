package signs

import (
	"strings"
	"testing"
)

func TestLeaningOf(t *testing.T) {
	for want, commands := range map[Leaning]string{
		Reads:   "search|getOrder|model.party.search_read|notifications.get|orders/list|Vorschau|検索|get_and_count",
		Writes:  "save|host.massdelete|model.party.write|get_or_create|findAndDelete|search.delete|Löschen|setPreview",
		Opens:   "edit|metadata",
		Unclear: "|frobnicate|" + strings.Repeat("get ", 200),
	} {
		for command := range strings.SplitSeq(commands, "|") {
			if got := LeaningOf(command); got != want {
				t.Errorf("%.40q: got %d, want %d", command, got, want)
			}
		}
	}
}

func TestPathLeaning(t *testing.T) {
	for path, want := range map[string]Leaning{"orders/search": Reads, "orders/delete/list": Writes, "messages/41/read": Writes, "posts/41/view": Unclear} {
		if got := PathLeaning(strings.Split(path, "/")); got != want {
			t.Errorf("%s: got %d, want %d", path, got, want)
		}
	}
}

func TestSignsOfFailure(t *testing.T) {
	for name, c := range map[string]struct {
		is      func(string) bool
		yes, no string
	}{
		"class":   {func(class string) bool { return MayMarkError(class, "") }, "errorlist|alert-danger|is-invalid", "no-error|notice|"},
		"alert":   {func(class string) bool { return MayMarkError(class, "alert") }, "|toast", "alert-success|info"},
		"success": {SaysSuccess, "Customer saved|Successfully added", "Customer not saved|Could not be updated|Too high"},
		"member":  {IsErrorMember, "error|errors[0].message|data.create.userErrors[0].message|[1].error.data", "record.error|error_count|terror"},
		"outcome": {func(value string) bool { return SaysFailure("status", value) }, "false|Error|failed", "true|ok|"},
	} {
		for want, texts := range map[bool]string{true: c.yes, false: c.no} {
			for text := range strings.SplitSeq(texts, "|") {
				if c.is(text) != want {
					t.Errorf("%s %q: want %v", name, text, want)
				}
			}
		}
	}
}
