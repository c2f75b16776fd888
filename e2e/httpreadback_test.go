package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"interlock/api"
)

// readbackOf runs one order against a site, with this readback.
func readbackOf(t *testing.T, s *site, readback string) result {
	s.page("/new", `<form method=post action=/orders><input name=ref aria-label=Reference><button>Save</button></form>`)
	n := start(t, setup{policy: policyFor(s.URL, 2, `
operations:
  order:
    params: {ref: {type: string}}
    request: POST /orders
    fields: {ref: {param: ref}}
    steps: [{kind: navigate, url: /new}, {kind: fill, role: textbox, name: Reference, text: "{ref}"}, {kind: click, role: button, name: Save}]
    readback: {within: 1s, `+readback+`}`)})
	n.call("open_session", object{})
	return n.send(n.perform("order", "1", object{"ref": "A"}))
}

func TestADeleteIsVerifiedByA404(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.HandleFunc("GET /api/A", func(w http.ResponseWriter, r *http.Request) {
		if len(s.got("POST")) > 0 {
			http.NotFound(w, r)
			return
		}
		_, _ = fmt.Fprint(w, `{"id": 1}`)
	})
	readbackOf(t, s, `http: {url: "/api/{ref}", missing: empty}, require: size(before) == 1, expect: size(after) == 0`).is(api.Verified)
}

func TestAnOldRecordThatSlidesOntoThePageConfirmsNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.HandleFunc("GET /api", func(w http.ResponseWriter, _ *http.Request) {
		first := 1 + len(s.got("POST")) // the order is lost, and a colleague deletes the first record
		_, _ = fmt.Fprintf(w, `[{"id": %d}, {"id": %d}]`, first, first+1)
	})
	readbackOf(t, s, `http: {url: "/api?ref={ref}"}, expect: size(added) == 1`).is(api.Escalated).says("one page of a longer list")
}
