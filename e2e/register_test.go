package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"testing"
)

// A register is a small app of customers. Each page has new tokens, and says of each row that it is a minute older.
type register struct {
	*site
	mu     sync.Mutex
	limits map[int]string
	tokens map[string]bool
	loads  int
	// guarded is set if it needs a sign-in.
	guarded bool
}

func newRegister(t *testing.T, customers int) *register {
	g := &register{site: newSite(t), limits: map[int]string{}, tokens: map[string]bool{}}
	for id := 1; id <= customers; id++ {
		g.limits[id] = "100"
	}
	g.handle("GET /{$}", g.list)
	g.handle("GET /customers/{id}", func(w http.ResponseWriter, r *http.Request, id int) {
		html(fmt.Sprintf(`<h1>Customer %d</h1><a href="/">All</a><form method=post>%s<input type=hidden name=from value="%s">
			<table><tr><td>Limit<td><input name=limit value="%s"><tr><td>Note<td><input name=note></table><button>Save</button></form>`, id, g.token(), r.Referer(), g.limits[id]))(w, r)
	})
	g.handle("POST /customers/{id}", func(w http.ResponseWriter, r *http.Request, id int) {
		g.limits[id] = r.FormValue("limit")
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	g.handle("POST /delete/{id}", func(w http.ResponseWriter, r *http.Request, id int) {
		delete(g.limits, id)
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	g.handle("GET /app", func(w http.ResponseWriter, r *http.Request, _ int) {
		html(g.token()+`<h1>Limits</h1><div id=form></div><script>
			const put = (path, body) => fetch(path + '?token=' + document.querySelector('[name=token]').value, {method: 'PUT', body: JSON.stringify(body)});
			(onhashchange = async () => {
				const id = location.hash.slice(2), {limit} = await (await fetch('/api/' + id)).json();
				form.innerHTML = '<label>Limit <input value="' + limit + '"></label><button>Save</button>';
				form.lastChild.onclick = () => { put('/api/' + id, {limit: form.querySelector('input').value}); put('/notes/' + id, {text: 'Limit changed'}) };
				onbeforeunload = e => e.preventDefault();
			})()</script>`)(w, r)
	})
	g.handle("GET /api/{id}", func(w http.ResponseWriter, r *http.Request, id int) { asJSON(object{"limit": g.limits[id]})(w, r) })
	g.handle("PUT /api/{id}", func(_ http.ResponseWriter, r *http.Request, id int) {
		var body struct{ Limit string }
		_ = json.NewDecoder(r.Body).Decode(&body)
		g.limits[id] = body.Limit
	})
	g.page("/login", `<h1>Sign in</h1><form method=post><input name=user aria-label=Name autofocus><input type=password name=password aria-label=Password><button>Sign in</button></form>`)
	g.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: r.FormValue("user") + rand.Text(), Path: "/", HttpOnly: true})
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	return g
}

func (g *register) handle(pattern string, do func(http.ResponseWriter, *http.Request, int)) {
	g.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		defer g.mu.Unlock()
		id, _ := strconv.Atoi(r.PathValue("id"))
		_, signedOut := r.Cookie("sid")
		switch _, known := g.limits[id]; {
		case g.guarded && signedOut != nil:
			http.Redirect(w, r, "/login", http.StatusSeeOther)
		case r.Method != http.MethodGet && !g.tokens[r.FormValue("token")]:
			http.Error(w, "Bad token", http.StatusForbidden)
		case id != 0 && !known:
			http.NotFound(w, r)
		default:
			do(w, r, id)
		}
	})
}

func (g *register) token() string {
	token := rand.Text()
	g.tokens[token] = true
	return `<input type=hidden name=token value=` + token + `>`
}

func (g *register) list(w http.ResponseWriter, r *http.Request, _ int) {
	g.loads++
	page := `<h1>Customers</h1><table><tr><th>Name<th>Limit<th>Seen<th>`
	for _, id := range slices.Sorted(maps.Keys(g.limits)) {
		page += fmt.Sprintf(`<tr><td>Customer %d<td>%s<td><a href="/customers/%[1]d">%[3]d minutes ago</a>
			<td><form method=post action="/delete/%[1]d" onsubmit="return confirm('Delete it?')">%[4]s<button>Delete</button></form>`, id, g.limits[id], g.loads, g.token())
	}
	html(page+"</table>")(w, r)
}

// change does as a colleague would. The tokens end too, as with a sign-in.
func (g *register) change(do func(limits map[int]string)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	do(g.limits)
	clear(g.tokens)
}

func (g *register) holds(want map[int]string) {
	g.t.Helper()
	g.mu.Lock()
	defer g.mu.Unlock()
	if !maps.Equal(g.limits, want) {
		g.t.Fatalf("the register holds %v, want %v", g.limits, want)
	}
}
