package readback

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"interlock/internal/policy"
)

// api answers each address, with any body behind it, as the table says. An answer may begin with one header and a line end.
func api(t *testing.T, answers map[string]string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		answer, known := answers[r.RequestURI+string(body)]
		if !known || (len(body) > 0) != (r.Method == http.MethodPost && r.Header.Get("Content-Type") == "application/json") {
			http.NotFound(w, r)
			return
		}
		if header, rest, found := strings.Cut(answer, "\n"); found {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
			answer = rest
		}
		_, _ = io.WriteString(w, answer)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestPagingIsFollowed(t *testing.T) {
	for _, c := range []struct{ keys, first, next, second string }{
		{"", "Link: </o?p=9>; rel=\"last\", </o?p=2>; rel=\"next\"\n[{\"id\":1}]", "/o?p=2", `[{"id":2}]`},
		{"rows: r", `{"r":[{"id":1}],"count":2,"next":"/o?p=2"}`, "/o?p=2", `{"r":[{"id":2}],"count":2,"next":null}`},
		{"rows: r", `{"r":[{"id":1}],"_links":{"next":{"href":"?p=2"}}}`, "/o?p=2", `{"r":[{"id":2}],"_links":{}}`},
		{"rows: r", `{"r":[{"id":1}],"@odata.nextLink":"/o?p=2"}`, "/o?p=2", `{"r":[{"id":2}]}`},
		{"rows: r, paging: {offset: skip}", `{"r":[{"id":1}],"total_count":2}`, "/o?skip=1", `{"r":[{"id":2}],"total_count":2}`},
		{"paging: {page: p}", `[{"id":1}]`, "/o?p=2", `[{"id":2}]`},
		{"rows: r, paging: {cursor: after, from: meta.next_cursor}", `{"r":[{"id":1}],"meta":{"next_cursor":"a b"}}`, "/o?after=a+b", `{"r":[{"id":2}],"meta":{"next_cursor":""}}`},
	} {
		url := api(t, map[string]string{"/o": c.first, c.next: c.second, "/o?p=3": "[]"})
		wantRows(t, fmt.Sprintf(`http: {url: "%s/o", %s}`, url, c.keys), nil, `[{"id":1},{"id":2}]`)
	}
}

func TestPagingThatCannotBeFollowedIsRefused(t *testing.T) {
	for _, c := range []struct{ query, keys, answer string }{
		{"", "rows: r", `{"r":[{"id":1}],"has_more":true}`},
		{"", "rows: r", `{"r":[{"id":1}],"nextPageToken":"x"}`},
		{"", "rows: r", `{"r":[{"id":1}],"meta":{"pagination":{"total":7}}}`},
		{"", "rows: r", `{"r":[{"id":1}],"total_pages":2}`},
		{"", "rows: r", `{"r":[{"id":1}],"per_page":1}`},
		{"", "rows: d.nodes", `{"d":{"nodes":[{"id":1}],"pageInfo":{"hasNextPage":true}}}`},
		{"", "", "X-Total-Count: 9\n[{\"id\":1}]"},
		{"?limit=1", "", `[{"id":1}]`},
		{"", "rows: r", `{"r":[{"id":1}],"next":"http://other.invalid/o"}`},
		{"", "rows: r", `{"r":[{"id":1}],"next":"/o"}`},
		{"", "rows: r, missing: empty", `{"r":[{"id":1}],"next":"/gone"}`},
	} {
		url := api(t, map[string]string{"/o" + c.query: c.answer}) + "/o" + c.query
		wantRefusal(t, fmt.Sprintf(`http: {url: "%s", %s}`, url, c.keys), nil, "in the policy")
		wantRows(t, fmt.Sprintf(`http: {url: "%s", paging: {none: true}, %s}`, url, c.keys), nil, `[{"id":1}]`)
	}
	for _, whole := range []string{`{"r":[{"id":1}],"total":1,"limit":1}`, `{"r":[{"id":1}],"limit":25,"next":null}`, `{"id":7,"total":250,"r":[{"id":1}]}`} {
		wantRows(t, `http: {rows: r, url: "`+api(t, map[string]string{"/": whole})+`"}`, nil, `[{"id":1}]`)
	}
}

func TestARecordThatSlidesInIsNotAdded(t *testing.T) {
	rows := func(ids string) (all Rows) {
		for _, id := range ids {
			all = append(all, map[string]any{"id": json.Number(id)})
		}
		return all
	}
	for after, slid := range map[string]bool{"234": true, "134": true, "1234": false, "412": false, "123": false, "12": false} {
		if err := Slid(policy.Records{HTTP: &policy.HTTPSource{}}, rows("123"), rows(after), "id"); (err != nil) != slid {
			t.Errorf("123 became %s: got %v", after, err)
		}
	}
}

func TestAMissingRecord(t *testing.T) {
	url := api(t, map[string]string{"/null": `{"order":null}`})
	for _, source := range []string{url + `/7"`, url + `/null", rows: order`} {
		wantRefusal(t, `http: {url: "`+source+`}`, nil, "missing: empty")
		wantRows(t, `http: {missing: empty, url: "`+source+`}`, nil, `[]`)
	}
	wantRefusal(t, `http: {missing: empty, rows: misspelt, url: "`+url+`/null"}`, nil, "where rows points")
}

func TestQueriesByPOST(t *testing.T) {
	const query = `query($ref: String, $after: String) { o(ref: $ref, after: $after) { nodes {id} } }`
	asks := func(variables string) string { return `/{"query":"` + query + `","variables":{` + variables + `}}` }
	url := api(t, map[string]string{
		asks(`"ref":"a\"b"`):             `{"data":{"o":{"nodes":[{"id":1}],"pageInfo":{"hasNextPage":true,"endCursor":"c"}}}}`,
		asks(`"after":"c","ref":"a\"b"`): `{"data":{"o":{"nodes":[{"id":2}],"pageInfo":{"hasNextPage":false,"endCursor":"d"}}}}`,
		asks(`"ref":"denied"`):           `{"data":{"o":{"nodes":null}},"errors":[{"message":"no"}]}`,

		`/{"method":"find","params":[3,"no. 3"]}`: `{"result":[{"id":3}],"error":null}`,
		`/{"method":"find","params":[4,"no. 4"]}`: `{"result":[],"error":{"code":1}}`,
	})
	graphQL := `http: {url: "` + url + `", rows: data.o.nodes, missing: empty, graphql: {query: "` + query + `", variables: {ref: "{ref}"}}, paging: {cursor: variables.after, from: data.o.pageInfo.endCursor}}`
	wantRows(t, graphQL, policy.Params{"ref": `a"b`}, `[{"id":1},{"id":2}]`)
	wantRefusal(t, graphQL, policy.Params{"ref": "denied"}, "with an error")
	wantRefusal(t, graphQL, policy.Params{"ref": "no such endpoint"}, "status 404")
	rpc := `http: {url: "` + url + `", rows: result, body: {method: find, params: ["{qty}", "no. {qty}"]}}`
	wantRows(t, rpc, policy.Params{"qty": 3.0}, `[{"id":3}]`)
	wantRefusal(t, rpc, policy.Params{"qty": 4.0}, "with an error")

	three, err := queryFor(t, rpc, policy.Params{"qty": 3.0})
	four, otherErr := queryFor(t, rpc, policy.Params{"qty": 4.0})
	if err = cmp.Or(err, otherErr); err != nil || three.String() == four.String() {
		t.Errorf("two queries are both %v: %v", three, err)
	}
	for keys, says := range map[string]string{
		`graphql: {query: "mutation { drop }"}`: "no mutation",
		`body: {query: "mutation { drop }"}`:    "write graphql",
		`body: {method: "{ref}"}`:               "may not choose the method",
		`body: {a: ["{absent}"]}`:               "not a parameter",
		`paging: {cursor: after}`:               "paging is one of",
		`missing: ok`:                           "missing must be",
	} {
		if _, err := policyWith("http: {url: /api, " + keys + "}"); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want %q", keys, err, says)
		}
	}
}
