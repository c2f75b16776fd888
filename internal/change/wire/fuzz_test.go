package wire

import (
	"net/http"
	"slices"
	"testing"
	"unicode/utf8"

	"interlock/internal/change"
)

var bodyTypes = []string{"application/x-www-form-urlencoded", "application/json", "multipart/form-data; boundary=B", "application/octet-stream"}

// An edit changes its own field to just that value, and no other.
func FuzzBody(f *testing.F) {
	for kind, body := range []string{
		"a=1&b=%zz+c&a", `{"a": [1, {"b.c": null}], "a": "x"}`, "--B\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n1\r\n--B--\r\n", "text",
	} {
		f.Add(uint8(kind), []byte(body), uint8(0), "new & \"odd\"\r\n--")
	}
	f.Fuzz(func(t *testing.T, kind uint8, body []byte, index uint8, value string) {
		r := Request{Method: "POST", Header: http.Header{"Content-Type": {bodyTypes[int(kind)%len(bodyTypes)]}}, Body: body}
		fields := r.Fields()
		if slices.ContainsFunc(fields, func(f change.Field) bool { return !utf8.ValidString(f.Name) || !utf8.ValidString(f.Value) }) {
			t.Fatalf("%q has a field that cannot be shown: %+v", body, fields)
		}
		if len(fields) == 0 || !utf8.ValidString(value) {
			return
		}
		target := &fields[int(index)%len(fields)]
		edited, err := r.Edit([]change.Edit{{Field: target.ID, Set: value}})
		if err != nil || target.Type != "" || target.Name == BodyName { // these are parsed anew, as their new text reads
			return
		}
		target.Value = value
		if got := edited.Fields(); !slices.EqualFunc(got, fields, func(a, b change.Field) bool { return a.Name == b.Name && a.Value == b.Value }) {
			t.Fatalf("%q became %q: got %+v, want %+v", body, edited.Body, got, fields)
		}
	})
}

// What is judged is what is sent: a normalised address reads as itself.
func FuzzURL(f *testing.F) {
	for _, seed := range []string{"HTTP://a.test:80/b/../%2e%2e/c?d#e", `https://0x7f.1\a`, "http://[::ffff:1.2.3.4]/?"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		u, err := ParseURL(raw)
		if err != nil {
			return
		}
		if again, err := ParseURL(u.String()); err != nil || again != u {
			t.Fatalf("%q is %+v, and then %+v, %v", raw, u, again, err)
		}
	})
}
