// Package console is the web interface for people who approve. It shows all
// that came from a page as text, under a policy that runs no script but its own.
package console

import (
	"bytes"
	"context"
	"embed"
	"html/template"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"interlock/internal/agent/teach"
	"interlock/internal/core"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/report/stats"
	"interlock/internal/server/fleet"
)

// Path is where the console is served. Its cookie goes to nothing else on the host.
const Path = "/console"

const (
	cookieName    = "interlock"
	maxForm       = 64 << 20
	maxSignInForm = 16 << 10 // anyone may send this one
)

//go:embed templates static
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"join": func(all []string) string { return strings.Join(all, ", ") }, "title": titleOf, "gist": gistOf, "pressed": pressed, "noun": nounOf,
		"status": statusOf, "readable": readableAddress, "moment": momentOf, "words": words, "span": span, "iso": isoMoment, "notable": notable,
		"clip": fault.Clip, "heading": headingOf, "explain": explain, "explainFault": explainFault, "ending": ending, "answer": answerOf, "badAnswer": answerIsBad, "count": count,
	}).ParseFS(files, "templates/*.html"))
})

// A Console serves one node's pages.
type Console struct {
	Directory *identity.Directory
	Core      *core.Core
	Stats     stats.Source
	Teacher   teach.Teacher
	// URL is where people reach the console, with no slash at its end.
	URL   string
	Fleet *fleet.Fleet
	// Provider is where people sign in by OpenID Connect, or nil.
	Provider *identity.Provider
	// Public is where people reach it from elsewhere, or nil.
	Public *url.URL

	// Tenant is the one that the owner signs in to, unless their link names another.
	Tenant string
	// OpenSetup opens the page at which to become the owner, in this machine's browser.
	OpenSetup func(ctx context.Context, next string) error
}

// Register adds the console's routes to mux.
func (c *Console) Register(mux *http.ServeMux) {
	pages := http.NewServeMux()
	people := newSignIns(c)
	people.register(pages)
	pages.Handle("GET /static/", http.FileServerFS(files))
	for pattern, page := range map[string]page{
		"GET /{$}": c.showInbox, "POST /{$}": c.approveSelected, "GET /live": c.live, "GET /live/count": c.liveCount,
		"GET /effects/{id}": c.showEffect, "GET /effects/{id}/receipt": c.receipt, "POST /effects/{id}/{decision}": c.decide,
		"GET /effects/{id}/files/{field}": c.patchFile,
		"GET /reconcile":                  c.queue, "GET /sessions": c.sessions, "GET /sessions/{id}": c.showSession, "POST /sessions/{id}/{command}": c.command,
		"GET /sessions/{id}/screen": c.screen, "GET /sessions/{id}/evidence/{handle}": c.evidence,
		"GET /sessions/{id}/frames": c.frames, "POST /sessions/{id}/inputs": c.inputs,
		"GET /sessions/{id}/login": c.reviewLogin, "POST /sessions/{id}/login": c.saveLogin,
		"GET /sessions/{id}/timeline": c.timeline, "GET /sessions/{id}/export": c.export,
		"GET /runs/{id}": c.showRun, "GET /runs/{id}/results": c.results, "POST /runs/{id}/{command}": c.runCommand,
		"GET /operations/{target}/{name}/run": c.upload, "POST /operations/{target}/{name}/run": c.upload,
		"GET /reads": c.reads, "GET /reads/export": c.exportReads, "POST /reads/{command}": c.readsCommand,
		"GET /operations": c.listOperations, "GET /operations/{target}": c.exportOperations,
		"GET /operations/{target}/{name}": c.showOperation, "POST /operations/{target}/{name}": c.changeOperation,
		"POST /effects/{id}/operation": c.rehearse, "POST /effects/{id}/operation/save": c.saveLesson,
		"GET /dashboard": c.dashboard, "GET /controls": c.controls, "POST /controls/{command}": c.control,
	} {
		pages.Handle(pattern, people.signedIn(page))
	}
	// This compares whole origins, so a page on another port of this host cannot post here either.
	protection := http.NewCrossOriginProtection()
	if c.Public != nil {
		_ = protection.AddTrustedOrigin(c.Public.Scheme + "://" + c.Public.Host) // it was parsed as one
	}
	guarded := protection.Handler(http.StripPrefix(Path, pages))
	mux.HandleFunc(Path+"/", func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "+
			"connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		r.Body = http.MaxBytesReader(w, r.Body, maxForm)
		if r.TLS == nil && !c.answersTo(r.Host) { // with TLS, the certificate says which names are ours
			http.Error(w, "Interlock does not answer to that name. If it is yours, start Interlock with --public-url.", http.StatusMisdirectedRequest)
			return
		}
		guarded.ServeHTTP(w, r)
	})
	mux.Handle("GET /{$}", http.RedirectHandler(Path+"/", http.StatusFound))
}

// answersTo refuses a name that someone else's DNS could have pointed here.
func (c *Console) answersTo(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return net.ParseIP(name) != nil || strings.EqualFold(name, "localhost") || c.Public != nil && strings.EqualFold(name, c.Public.Hostname())
}

// A page serves someone who is signed in. Its error is shown to them.
type page func(http.ResponseWriter, *http.Request, identity.Actor) error

// A frame is what every template is given.
type frame struct {
	Title   string
	Actor   identity.Actor
	Problem *fault.Error
	// Live is the address of the stream that says when the page is out of date.
	Live string
	// Section is the part of the navigation that the page belongs to, and Wide is set if it needs the whole window.
	Section string
	Wide    bool
	// Waiting is how many things need the viewer. Render sets it.
	Waiting int
	Banner  banner // likewise
	Body    any
}

// Can says which controls to show. Package core decides whether they work.
func (f frame) Can(p identity.Permission) bool { return f.Actor.Can(p) }

// A pageWriter lets render fill in what every page has, for someone who is signed in.
type pageWriter struct {
	http.ResponseWriter
	complete func(*frame)
}

func (w pageWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// framed returns the writer for an actor's page. It notes the log's position before the page reads anything, so no change is missed.
func (c *Console) framed(w http.ResponseWriter, r *http.Request, actor identity.Actor) http.ResponseWriter {
	position, _ := c.Core.Position(r.Context(), actor.Tenant) // the page itself reports a failing store
	return pageWriter{w, func(f *frame) {
		f.Banner = c.bannerFor(r.Context(), actor)
		if f.Waiting, _ = c.waiting(r.Context(), actor); f.Live != "" {
			f.Live += "&since=" + strconv.FormatInt(position, 10)
		}
	}}
}

func render(w http.ResponseWriter, status int, name string, data frame) {
	if page, isPage := w.(pageWriter); isPage {
		page.complete(&data)
	}
	var html bytes.Buffer
	if err := templates().ExecuteTemplate(&html, name, data); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w)
}
