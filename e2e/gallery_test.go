//go:build apps

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

// A widget is one page of the gallery. Its script defines saved(), whose result the Save button posts.
type widget struct {
	name, page string
	// module is bundled with what it imports, and run after the page.
	module string
	work   func(hands)
	want   string
}

// hands work a page by the lines of its view, as a model does.
type hands struct{ *node }

// line returns the ref on the first line that matches, waiting for a widget that is still starting.
func (h hands) line(pattern string) (ref string) {
	h.t.Helper()
	var view string
	looks := 0
	comesTrue(func() bool {
		view = h.observe(object{}).View
		for line := range strings.Lines(view) {
			if found := regexp.MustCompile(`\[ref=(\w+)\]`).FindStringSubmatch(line); found != nil && regexp.MustCompile(pattern).MatchString(line) {
				ref = found[1]
				return true
			}
		}
		looks++
		return looks == 40
	})
	if ref == "" {
		h.t.Fatalf("no ref for %s in:\n%.5000s\n%s", pattern, view, h.observe(object{"problems": true}).View)
	}
	return ref
}

func (h hands) do(kind, pattern string, more ...any) result {
	h.t.Helper()
	action := object{"kind": kind, "ref": h.line(pattern)}
	for i := 0; i < len(more); i += 2 {
		action[more[i].(string)] = more[i+1]
	}
	return h.stage(action).ok()
}

func (h hands) put(pattern, text string) { h.t.Helper(); h.do("fill", pattern, "text", text) }

func (h hands) choose(pattern string, values ...string) {
	h.t.Helper()
	h.do("select", pattern, "values", values)
}

func (h hands) key(key string) { h.t.Helper(); h.stage(object{"kind": "press", "key": key}).ok() }

// serveWidget returns a site whose first page is the widget's.
func serveWidget(t *testing.T, folder string, w widget) *site {
	s := newSite(t)
	s.Handle("/lib/", http.StripPrefix("/lib", http.FileServer(http.Dir(folder))))
	if w.module != "" {
		built := esbuild.Build(esbuild.BuildOptions{
			Stdin: &esbuild.StdinOptions{Contents: w.module, ResolveDir: folder, Loader: esbuild.LoaderJSX}, Bundle: true, JSX: esbuild.JSXAutomatic,
			Define: map[string]string{"process.env.NODE_ENV": `"production"`}, MinifyWhitespace: true,
		})
		if len(built.Errors) > 0 {
			t.Fatal(built.Errors)
		}
		s.HandleFunc("/bundle.js", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = w.Write(built.OutputFiles[0].Contents)
		})
		w.page += `<div id=root></div><script src=/bundle.js></script>`
	}
	s.page("/", `<p><button onclick="fetch('/in', {method: 'POST', body: saved()})">Save</button></p>`+w.page)
	return s
}

// TestTheGallery works each widget through the tools, and judges by what the server got. With -matrix it measures the coverage too.
func TestTheGallery(t *testing.T) {
	folder := installKit(t, "gallery")
	all := coverage{name: "The gallery"}
	for _, w := range gallery {
		t.Run(w.name, func(t *testing.T) {
			s, uploads := serveWidget(t, folder, w), t.TempDir()
			must(0, os.WriteFile(filepath.Join(uploads, "scan.txt"), []byte("scan-bytes"), 0o644))
			h := hands{start(t, setup{flags: []string{"--allow", s.URL, "--allow-uploads", uploads}})}
			h.navigate(s.URL).ok()
			w.work(h)
			h.approve(h.commit(h.do("click", `button "Save"`).held()))
			eventually(t, "the write arrives", func() bool { return len(s.got("POST /in")) > 0 })
			s.wantBody(w.want)
			if *wholeMatrix {
				all.add(t, h.node, newOracle(t), s.URL)
			}
		})
	}
	if *wholeMatrix {
		fmt.Print(coverageTable(all))
	}
}
