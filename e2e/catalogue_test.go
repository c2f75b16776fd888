package e2e

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"testing"
)

// A catalogue is a small app of parts, with a list and one form. Its first box has no label.
type catalogue struct {
	*site
	mu    sync.Mutex
	parts map[int]url.Values
	// button is what its form's is called, and extra more of that form. With loses, it says Saved and stores nothing.
	button, extra string
	loses         bool
}

var cataloguePage = template.Must(template.New("").Parse(`{{if .Part}}<h1>Part</h1><form method=post action=/save>
	<input type=hidden name=token value={{.Token}}><input type=hidden name=id value="{{.ID}}"><input type=hidden name=db value=stock>
	<table><tr><th>Name<td><input name=title value="{{.Part.Get "title"}}"></table>
	<label>Price <input type=number step=any name=price value="{{.Part.Get "price"}}"></label>
	<label>Due <input type=date name=due value="{{.Part.Get "due"}}"></label>
	<label>Shelf <select name=shelf>{{range $i, $name := .Shelves}}<option value={{$i}} {{if eq (print $i) ($.Part.Get "shelf")}}selected{{end}}>{{$name}}{{end}}</select></label>
	<label><input type=checkbox name=sold value=sold {{if .Part.Get "sold"}}checked{{end}}> For sale</label>{{.Extra}}<button>{{.Button}}</button></form>
	{{else}}<h1>Parts</h1><a href=/form>New part</a><table><tr><th>No.<th>Name<th>Price<th>Due<th>Shelf<th>For sale<th>
	{{range .Rows}}<tr><td>{{.Get "id"}}<td>{{.Get "title"}}<td>{{.Get "price"}}<td>{{.Get "due"}}<td>{{.Get "shelf name"}}<td>{{if .Get "sold"}}yes{{else}}no{{end}}
	<td><a href="/form?id={{.Get "id"}}">Edit</a><form method=post action=/remove onsubmit="return confirm('Delete {{.Get "title"}}?')"><input type=hidden name=id value={{.Get "id"}}><button>Delete</button></form>{{end}}</table>{{end}}`))

func newCatalogue(t *testing.T, names ...string) *catalogue {
	c, shelves := &catalogue{site: newSite(t), parts: map[int]url.Values{}}, []string{"Front", "Back", "Cellar"}
	for i, name := range names {
		c.parts[i+1] = url.Values{"id": {fmt.Sprint(i + 1)}, "title": {name}, "price": {fmt.Sprint(10 + i)}, "shelf": {"0"}, "shelf name": {"Front"}, "sold": {"sold"}}
	}
	handle := func(pattern string, do func(r *http.Request, id int) (page object)) {
		c.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			c.mu.Lock()
			defer c.mu.Unlock()
			id, _ := strconv.Atoi(r.FormValue("id"))
			if page := do(r, id); page != nil {
				w.Header().Set("Content-Type", "text/html")
				must(0, cataloguePage.Execute(w, page))
			} else {
				http.Redirect(w, r, "/", http.StatusSeeOther)
			}
		})
	}
	handle("GET /{$}", func(*http.Request, int) object { return object{"Rows": c.parts} })
	handle("GET /form", func(r *http.Request, id int) object {
		part := url.Values{"shelf": {"0"}}
		maps.Copy(part, c.parts[id])
		return object{"Part": part, "ID": r.FormValue("id"), "Token": rand.Text(), "Shelves": shelves, "Button": cmp.Or(c.button, "Save"), "Extra": template.HTML(c.extra)}
	})
	handle("POST /save", func(r *http.Request, id int) object {
		id = cmp.Or(id, slices.Max(append(slices.Collect(maps.Keys(c.parts)), 0))+1)
		r.PostForm.Set("id", fmt.Sprint(id))
		if r.PostForm.Set("shelf name", shelves[must(strconv.Atoi(r.FormValue("shelf")))]); !c.loses {
			c.parts[id] = r.PostForm
		}
		return nil
	})
	handle("POST /remove", func(_ *http.Request, id int) object {
		delete(c.parts, id)
		return nil
	})
	return c
}

func (c *catalogue) change(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
}

// holds takes each part as its name, price, date, shelf and whether it is for sale.
func (c *catalogue) holds(want ...string) {
	c.t.Helper()
	var got []string
	c.change(func() {
		for _, id := range slices.Sorted(maps.Keys(c.parts)) {
			p := c.parts[id]
			got = append(got, fmt.Sprint(p.Get("title"), "|", p.Get("price"), "|", p.Get("due"), "|", p.Get("shelf name"), "|", p.Get("sold")))
		}
	})
	if !slices.Equal(got, want) {
		c.t.Fatalf("the catalogue holds %q, want %q", got, want)
	}
}
