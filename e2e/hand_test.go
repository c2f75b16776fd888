package e2e

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"interlock/api"
	"interlock/internal/surface"
)

// A hand gives a session input as the console's script does, with a person's cookies.
type hand struct {
	t       *testing.T
	address string
	cookie  string
}

func (p *person) hand(n *node, session string) hand {
	h := hand{t: p.t, address: n.sessionPage(session) + "/inputs"}
	for _, c := range must(p.browser.(surface.Web).Cookies(p.t.Context())) {
		h.cookie += c["name"].(string) + "=" + c["value"].(string) + "; "
	}
	return h
}

func (h hand) gives(inputs ...api.Action) hand {
	h.t.Helper()
	form := url.Values{"inputs": {string(must(json.Marshal(inputs)))}}
	request := must(http.NewRequestWithContext(h.t.Context(), http.MethodPost, h.address, strings.NewReader(form.Encode())))
	request.Header = http.Header{"Cookie": {h.cookie}, "Content-Type": {"application/x-www-form-urlencoded"}}
	reply := must(http.DefaultClient.Do(request))
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode != http.StatusNoContent {
		var problem object
		_ = json.NewDecoder(reply.Body).Decode(&problem)
		h.t.Fatalf("the input %+v got %s: %v", inputs, reply.Status, problem)
	}
	return h
}

// clicks presses the mouse on one line of a page that has the style inLines.
func (h hand) clicks(line int) hand {
	h.t.Helper()
	x, y := new(20.0), new(float64(40*line+20))
	return h.gives(api.Action{Kind: surface.MouseDown, X: x, Y: y, Count: 1}, api.Action{Kind: surface.MouseUp, X: x, Y: y, Count: 1})
}

func (h hand) types(text string, keys ...string) hand {
	h.t.Helper()
	for _, r := range text {
		h.gives(api.Action{Kind: "type", Text: new(string(r))})
	}
	for _, key := range keys {
		h.gives(api.Action{Kind: "press", Key: key})
	}
	return h
}

// opens returns once the page is there.
func (h hand) opens(address string) hand { return h.gives(api.Action{Kind: "navigate", URL: address}) }

const inLines = `<style>body, form { margin: 0 } form > * { display: block; box-sizing: border-box; height: 40px; width: 300px; margin: 0 }</style>`
