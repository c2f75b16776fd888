package suggest

import (
	"reflect"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
)

func TestSessionTextStaysText(t *testing.T) {
	for _, text := range []string{"", "3", "null", "a: b # c", "x}, then: pass, y: {", "one\nlevel: 4", "one\rlevel: 4", `"'\`, "*a &b !c", "\x1b[0m\u2028é"} {
		draft := render(mapping{
			comment(text),
			{key: "key " + text, value: text, comment: "REVIEW: " + text},
			pair("empty", list{comment("REVIEW: kept")}),
			pair("steps", list{
				comment("REVIEW: above"),
				item(inline{pair("null", word("true")), pair("values", []string{text})}).note("REVIEW: beside"),
				item(mapping{pair("html", block{"<p>", "# text"}), pair("params", map[string]any{"n": true, "none": nil})}),
				comment("REVIEW: below"),
			}),
		})
		want := map[string]any{"key " + text: text, "steps": []any{
			map[string]any{"null": "true", "values": []any{text}},
			map[string]any{"html": "<p>\n# text\n", "params": map[string]any{"n": true, "none": nil}},
		}}
		var got map[string]any
		if err := yaml.Unmarshal([]byte(draft), &got); err != nil || !reflect.DeepEqual(got, want) || strings.Count(draft, "# REVIEW:") != 5 {
			t.Errorf("%q came back as %v, %v from:\n%s", text, got, err, draft)
		}
	}
}
