package wire

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestLimits(t *testing.T) {
	const form, json, multipart = 0, 1, 2
	nested := func(depth int) string { return strings.Repeat("[", depth) + "1" + strings.Repeat("]", depth) }
	for _, c := range []struct {
		kind              int
		query, body, want string
	}{
		{form, strings.Repeat("q", MaxURL), strings.Repeat("a&", maxFields-1) + "a", "<nil>"},
		{form, strings.Repeat("q", MaxURL+1), "", "longer than 64 KiB"},
		{form, "", strings.Repeat("a", MaxBody+1), "larger than 32 MiB"},
		{form, "", strings.Repeat("a&", maxFields) + "a", "100000 fields"},
		{multipart, "", strings.Repeat("\r\n--B", maxFields+1), "100000 fields"},
		{json, "", "[" + strings.Repeat("1,", maxFields) + "1]", "100000 fields"},
		{json, "", nested(maxJSONDepth), "<nil>"},
		{json, "", nested(maxJSONDepth + 1), "100 deep"},
		{json, "", `{"` + strings.Repeat("k", 1<<20) + `": [` + strings.Repeat("1,", 20) + "1]}", "names of its fields"},
	} {
		r := Request{Method: "POST", URL: URL{Query: c.query}, Header: http.Header{"Content-Type": {bodyTypes[c.kind]}}, Body: []byte(c.body)}
		if got := fmt.Sprint(r.CheckLimits()); !strings.Contains(got, c.want) {
			t.Errorf("%.40q: got %s, want %s", c.body, got, c.want)
		}
	}
}
