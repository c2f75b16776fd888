package shape

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/policy/signs"
)

// post reads "PATH BODY", where the body is JSON or a form's.
func post(t *testing.T, line string, controls ...change.Control) change.Change {
	t.Helper()
	path, body, _ := strings.Cut(line, " ")
	u, err := wire.ParseURL("https://app.test" + path)
	if err != nil {
		t.Fatal(err)
	}
	r := wire.Request{Method: http.MethodPost, URL: u, Body: []byte(body), Header: http.Header{}}
	if !strings.HasPrefix(body, "{") && !strings.HasPrefix(body, "[") && strings.Contains(body, "=") {
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	c := r.Change()
	c.Fields = change.Label(c.Fields, controls)
	return c
}

func matches(s Shape, c change.Change) bool {
	for _, sample := range Of(c) {
		if !s.Matches(sample) {
			return false
		}
	}
	return true
}

func TestWhatAShapeLetsVary(t *testing.T) {
	for first, others := range map[string]map[string]bool{
		"/app.php?action=host.list q=birch&page=1&csrf_token=a1b2c3d4e5f6a7b8": {
			"/app.php?action=host.list q=alder&page=7&csrf_token=0f1e2d3c4b5a6978": true,
			"/app.php?action=host.list q=alder":                                    true,
			"/app.php?action=host.delete q=birch&page=1":                           false,
			"/app.php?action=host.list q=birch&action=host.delete":                 false,
			"/app.php?action=host.list q=birch&save=1":                             false,
			"/app.php?action=host.list q=birch&_method=DELETE":                     false,
			"/app.php q=birch":                    false,
			"/other.php?action=host.list q=birch": false,
		},
		"/orders/1041/lines {}": {"/orders/77/lines {}": true, "/orders/delete/lines {}": false, "/orders/77/lines/3 {}": false},
		`/rpc {"id":1,"method":"model.party.read","params":[[4],{"lang":"en"}]}`: {
			`/rpc {"id":2,"method":"model.party.read","params":[[9,10],{}]}`:             true,
			`/rpc [{"method":"model.party.read"},{"method":"model.party.read","id":8}]`:  true,
			`/rpc [{"method":"model.party.read"},{"method":"model.party.write","id":8}]`: false,
			`/rpc {"method":"model.party.read","method":"model.party.write"}`:            false,
			`/rpc {"method":"model.party.read","params":[{"action":"delete"}]}`:          false,
		},
		"/do was=zeigen":                   {"/do was=zeigen": true, "/do was=vernichten": false},
		`/call data={"cmd":"list","id":4}`: {`/call data={"cmd":"list","id":5}`: true, `/call data={"cmd":"drop","id":4}`: false},
		"/rpc action=*":                    {"/rpc action=delete": false},
	} {
		learnt := Of(post(t, first)).Shapes()[0]
		for other, want := range others {
			if got := matches(learnt, post(t, other)); got != want {
				t.Errorf("%s against %s: got %v", other, learnt, got)
			}
		}
	}
}

func TestTypingACommandDoesNotLeaveItOpen(t *testing.T) {
	typed := func(text string) change.Change {
		return post(t, "/app mode="+text+"&q="+text, change.Control{Key: "q", Names: []string{"q"}, Label: "Find", Value: text, Edited: true})
	}
	if learnt := Of(typed("search")).Shapes()[0]; matches(learnt, typed("delete")) {
		t.Errorf("%s matches a deletion", learnt)
	}
}

func TestAFamilyKeepsItsVerb(t *testing.T) {
	family, found := Of(post(t, `/rpc {"method":"model.party.read"}`)).Shapes()[0].Family()
	if !found || !matches(family, post(t, `/rpc {"method":"model.sale.line.read"}`)) || matches(family, post(t, `/rpc {"method":"model.party.write"}`)) {
		t.Errorf("the family is %s", family)
	}
	if family, found := Of(post(t, `/rpc {"method":"model.party.write"}`)).Shapes()[0].Family(); found {
		t.Errorf("a write has the family %s", family)
	}
}

func TestWhatHasNoShapeOrCarriesCode(t *testing.T) {
	for line, want := range map[string]bool{"/q text=DELETE+FROM+customers": true, `/q {"a":{"sql":"show grants"}}`: true, "/q text=select+a+colour": false} {
		if got := Of(post(t, line)).HasCode(); got != want {
			t.Errorf("%s has code: %v", line, got)
		}
	}
	tokenInPath := post(t, "/in/kx7fa9shortone {}")
	tokenInPath.RedactedPath = "/in/" + change.MaskToken("kx7fa9shortone")
	for name, c := range map[string]change.Change{
		"a long text":      post(t, "/q "+strings.Repeat("word ", 50)),
		"a password":       post(t, "/q opensesame", change.Control{Label: "Password", Value: "opensesame", Masked: true}),
		"a masked command": post(t, "/q action=list", change.Control{Names: []string{"action"}, Value: "list", Private: true}),
		"a token":          tokenInPath,
	} {
		if shapes := Of(c).Shapes(); shapes != nil {
			t.Errorf("%s has the shape %s", name, shapes)
		}
	}
}

func TestAKeptWriteHasNoValuesAndIsStillKnown(t *testing.T) {
	write := post(t, `/people/ada-lovelace {"method":"model.party.write","action":"Call Mrs Smith","city":"Leeds"}`)
	kept := Of(write)[0].Kept()
	text, _ := json.Marshal(kept)
	for _, value := range []string{"lovelace", "Smith", "Leeds"} {
		if strings.Contains(string(text), value) {
			t.Errorf("%s keeps %s", text, value)
		}
	}
	read := Of(post(t, `/people/ada-lovelace {"method":"model.party.read","action":"Call Mrs Smith","city":"Leeds"}`))[0].Shape
	family, _ := read.Family()
	if !Of(write)[0].CouldMatch(kept) || read.CouldMatch(kept) || family.CouldMatch(kept) {
		t.Errorf("%s is not told from a read", text)
	}
}

func TestLikely(t *testing.T) {
	for _, c := range []struct {
		line string
		in   Context
		want string
	}{
		{`/rpc {"method":"model.party.search_read"}`, Context{Mark: signs.Changes}, api.LikelyRead},
		{"/orders/search q=x", Context{Searched: true}, api.LikelyRead},
		{"/x {}", Context{Loading: true}, api.LikelyRead},
		{"/x {}", Context{}, api.LikelyWrite},
		{"/x a=1", Context{Loading: true, Entered: true}, api.LikelyWrite},
		{"/orders/4/delete {}", Context{Loading: true, Control: "Search"}, api.LikelyWrite},
		{`/rpc [{"method":"get"},{"method":"write"}]`, Context{}, api.LikelyWrite},
		{"/search sql=SELECT+*+FROM+a", Context{Searched: true}, api.LikelyWrite},
		{"/search _method=DELETE", Context{Searched: true}, api.LikelyWrite},
	} {
		if request := post(t, c.line); Of(request).Likely(request, c.in) != c.want {
			t.Errorf("%s with %+v is no likely %s", c.line, c.in, c.want)
		}
	}
}
