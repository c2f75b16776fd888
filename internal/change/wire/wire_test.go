package wire

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"interlock/internal/change"
)

const (
	formType  = "application/x-www-form-urlencoded"
	partsType = "multipart/form-data; boundary=B0"
	parts     = "--B0\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n1\r\n" +
		"--B0\r\nContent-Disposition: form-data; name=\"f\"; filename=\"x.txt\"\r\nContent-Type: text/plain\r\n\r\nhi\r\n--B0--\r\n"
)

func post(kind, body string) Request {
	return Request{Method: "POST", URL: URL{"http", "app.test", "80", "/save", ""}, Header: http.Header{"Content-Type": {kind}}, Body: []byte(body)}
}

func listed(r Request) string {
	var pairs []string
	for _, f := range r.Fields() {
		pairs = append(pairs, fmt.Sprintf("%s=%.24s", f.Name, f.Value))
	}
	return strings.Join(pairs, " | ")
}

func TestFields(t *testing.T) {
	for _, c := range [][3]string{
		{formType, "a=1+2&a=%C3%A4&flag&bad=%zz%4&latin=%E4", "a=1 2 | a=ä | flag= | bad=%zz%4 | latin=%E4"},
		{formType, `{"q":"&action=delete&"}`, `{"q":"= | action=delete | "}=`},
		{"application/json", `{"a":{"b":[1.10,null,{}]},"a.b":"x","d":true,"d":false}`, `a.b[0]=1.10 | a.b[1]=null | a.b[2]={} | ["a.b"]=x | d=true | d=false`},
		{"text/plain;charset=UTF-8", ` [ "x" ] `, "[0]=x"},
		{"application/json", `{"a":1} {"b":2}`, `(body)={"a":1} {"b":2}`},
		{"application/json", strings.Repeat("[", 200) + strings.Repeat("]", 200), "(body)=" + strings.Repeat("[", 24)},
		{partsType, parts, "a=1 | f=x.txt (text/plain), 2 by"},
		{partsType, "hidden\r\n" + parts, "(body)=hidden\r\n--B0\r\nContent-Di"},
		{partsType, parts + "hidden", "(body)=--B0\r\nContent-Dispositio"},
		{partsType, strings.Replace(parts, "\r\n\r\n1", "\r\nContent-Transfer-Encoding: base64\r\n\r\n1", 1), "(body)=--B0\r\nContent-Dispositio"},
		{"application/octet-stream", "\x00\x01", "(body)=2 bytes, SHA-256 b413f47"},
	} {
		if got := listed(post(c[0], c[1])); got != c[2] {
			t.Errorf("%q:\n got %q\nwant %q", c[1], got, c[2])
		}
	}
}

func TestEdit(t *testing.T) {
	set := func(id string, value any) change.Edit { return change.Edit{Field: id, Set: value} }
	for _, c := range []struct {
		kind, body string
		edits      []change.Edit
		want       string // the body, or part of the error
	}{
		{formType, "a=%7e&b=1&c=2", []change.Edit{{Field: "b2", Remove: true}, set("b3", "x&y=z"), {Add: "d e", Set: ""}}, "a=%7e&c=x%26y%3Dz&d+e="},
		{"application/json", `{"a":"\u00e4","n":1,"l":[1,2]}`, []change.Edit{set("b2", "2.50"), {Field: "b3", Remove: true}}, `{"a":"\u00e4","n":2.50,"l":[2]}`},
		{"application/json", `{"a":"x"}`, []change.Edit{set("b1", `","admin":"1`), {Add: "n", Set: 1.0}}, `{"a":"\",\"admin\":\"1","n":1}`},
		{"application/json", `{ "n": 1 }`, nil, `{ "n": 1 }`},
		{partsType, parts, []change.Edit{set("b1", "2\r\n3")}, strings.Replace(parts, "\r\n1\r\n", "\r\n2\r\n3\r\n", 1)},
		{"application/json", `{"n":1}`, []change.Edit{set("b1", `1,"admin":1`)}, "must stay a number"},
		{"application/json", `{"n":1}`, []change.Edit{set("b1", "")}, "must stay a number"},
		{"application/json", `{"n":1}`, []change.Edit{{Add: "n", Set: "2"}}, "already has it"},
		{partsType, parts, []change.Edit{set("b1", "\r\n--B0\r\n")}, "boundary"},
		{partsType, parts, []change.Edit{set("b2", "x")}, "read-only"},
		{formType, "a=1", []change.Edit{set("b2", "x")}, "no field has that id"},
		{formType, "a=1", []change.Edit{set("b1", "x"), {Field: "b1", Remove: true}}, "twice"},
		{formType, "a=1", []change.Edit{{Field: "b1"}}, "an edit is"},
	} {
		edited, err := post(c.kind, c.body).Edit(c.edits)
		if err == nil && string(edited.Body) != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q with %v: got %q, %v; want %q", c.body, c.edits, edited.Body, err, c.want)
		}
	}
}

func TestDigestCoversAllAndContentOnlyMeaning(t *testing.T) {
	base := post(formType, "a=1&csrf=x").Change()
	for name, c := range map[string]struct {
		alter       func(*Request)
		sameContent bool
	}{
		"method": {func(r *Request) { r.Method = "PUT" }, true},
		"host":   {func(r *Request) { r.URL.Host = "other.test" }, true},
		"header": {func(r *Request) { r.Header.Set("X-Request-Id", "1") }, true},
		"token":  {func(r *Request) { r.Body = []byte("a=1&csrf=y") }, true},
		"query":  {func(r *Request) { r.URL.Query = "?b=1" }, false},
		"value":  {func(r *Request) { r.Body = []byte("a=2&csrf=x") }, false},
	} {
		r := post(formType, "a=1&csrf=x")
		c.alter(&r)
		if got := r.Change(); got.Digest == base.Digest || (got.Content == base.Content) != c.sameContent {
			t.Errorf("another %s: %+v", name, got)
		}
	}
	if post(partsType, parts).Change().Content != post(partsType+"1", strings.ReplaceAll(parts, "B0", "B01")).Change().Content {
		t.Error("a new boundary hides a repeat")
	}
}

func TestURLsAreNormalised(t *testing.T) {
	for raw, want := range map[string]string{
		`HTTP://0x7f.1:80\a\%2e%2e\b?x#y`: "http://127.0.0.1/b?x",
		"https://Bücher.test:443//a|b?":   "https://xn--bcher-kva.test//a|b?",
		"http://[::1]:8080/%zz":           "http://[::1]:8080/%zz",
	} {
		u, err := ParseURL(raw)
		if err != nil || u.String() != want {
			t.Errorf("%s: got %s, %v", raw, u, err)
		}
	}
}

// Setting one field changes that field and no other.
func FuzzEdit(f *testing.F) {
	f.Add(formType, "a=1&b=2", "x&c=3")
	f.Add(partsType, parts, "--B")
	f.Add("application/json", `{"a":["x",{"b":1}]}`, `"]`)
	f.Fuzz(func(t *testing.T, kind, body, value string) {
		r := post(kind, body)
		before := r.Fields()
		edited, err := r.Edit([]change.Edit{{Field: "b1", Set: value}})
		if err != nil || before[0].Name == BodyName || before[0].Type != "" || strings.ToValidUTF8(value, "") != value {
			return
		}
		before[0].Value = value
		if after := edited.Fields(); fmt.Sprint(after) != fmt.Sprint(before) {
			t.Errorf("got %v, want %v", after, before)
		}
	})
}
