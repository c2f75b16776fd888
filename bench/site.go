package main

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
)

var fields = []string{"First name", "Last name", "Email", "Phone", "Company", "Job title", "Street", "City", "Region", "Postcode", "Country", "Notes"}

// newSite serves the pages, and passes on each form that is submitted.
func newSite(submitted chan<- url.Values) *httptest.Server {
	var form, table strings.Builder
	for _, name := range fields {
		fmt.Fprintf(&form, `<p><label>%s <input name="%[1]s"></label></p>`, name)
	}
	for i := 1; i <= 2000; i++ {
		fmt.Fprintf(&table, `<tr><td><a href="/item?id=%d">Order %[1]d</a><td>Customer %d<td>%d.50<td><button>Edit %[1]d</button>`, i, i%97, i*7%1000)
	}
	pages := map[string]string{
		"/small":  `<h1>Welcome</h1><p>A small page.</p><nav><a href="/form">Form</a> <a href="/table">Orders</a></nav><label>Search <input></label><button>Find</button>`,
		"/form":   `<h1>Customer</h1><form method="post" action="/submit">` + form.String() + `<button>Submit</button></form>`,
		"/submit": `<h1>Thank you</h1>`,
		"/table":  `<h1>Orders</h1><table><thead><tr><th>Order<th>Customer<th>Total<th>Action<tbody>` + table.String() + `</table>`,
		"/app": `<h1>Settings</h1><button id="b">Save</button><div role="status" id="s"></div><script>b.onclick = async () => {
			await (await fetch('/api', {method: 'POST', body: new URLSearchParams('v=1')})).text(); s.innerHTML = '<h2>Saved OK</h2>' }</script>`,
	}
	var mu sync.Mutex
	pages["/form"] += `<table><tr><th>` + strings.Join(fields, "<th>") // of what has been submitted, so that a write can be verified
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if r.URL.Path == "/submit" && r.ParseForm() == nil {
			pages["/form"] += "<tr>"
			for _, name := range fields {
				pages["/form"] += "<td>" + html.EscapeString(r.PostForm.Get(name))
			}
			submitted <- r.PostForm
		}
		w.Header().Set("Cache-Control", "no-store")
		_, _ = fmt.Fprintf(w, `<!doctype html><html lang="en"><meta charset="utf-8"><title>Bench</title><link rel="icon" href="data:,"><main>%s</main>`, pages[r.URL.Path])
	}))
}
