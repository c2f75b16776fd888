package refusal

import (
	"testing"

	"interlock/internal/change"
)

func TestOf(t *testing.T) {
	const form = `<form><input name=credit></form>`
	for _, c := range []struct {
		status  int
		body    string
		refused bool
		words   string
	}{
		{200, `<ul class=errorlist><li>Too high.</ul>` + form, true, "Too high."},
		{200, `<p role=alert>Too high.</p>` + form, true, "Too high."},
		{200, `<p role=alert>Customer saved</p>` + form, false, ""},
		{200, `<p class=error>Your trial ends soon.</p>` + form, false, ""},
		{200, `<p class=error hidden>Required.</p><p class="error d-none">Required.</p>` + form, false, ""},
		{200, `<p class=error>Backup is overdue.</p><form><input name=search></form>`, false, ""},
		{200, `{"errors":[{"message":"Name is taken","path":["create"]}]}`, true, "Name is taken"},
		{200, `{"success":false,"message":"No <b>stock</b>"}`, true, "No stock"},
		{200, `{"error":null,"errors":[],"message":"Saved"}`, false, ""},
		{200, `{"record":{"error":"a column of that name"}}`, false, ""},
		{303, ``, false, ""},
		{403, `<title>x</title><script>a</script><p>Not yours.`, true, "Not yours."},
		{422, `{"name":["is too long"]}`, true, "is too long"},
		{500, `<p>It broke.`, false, "It broke."},
	} {
		reply := Reply{Status: c.status, Body: []byte(c.body), Posted: []change.Field{{Name: "credit", In: change.InBody}}, Screen: `text "Your trial ends soon."`}
		if refused, words := Of(reply); refused != c.refused || words != c.words {
			t.Errorf("%d %s: got %v, %q", c.status, c.body, refused, words)
		}
	}
}
