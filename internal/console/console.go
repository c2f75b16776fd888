// Package console is the web interface for people who approve. It shows all
// that came from a page as text, under a policy that runs no script but its own.
package console

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"interlock/internal/effect"
	"interlock/internal/fault"
	"interlock/internal/identity"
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
	return template.Must(template.New("").Funcs(template.FuncMap{"status": statusOf, "moment": momentOf}).ParseFS(files, "templates/*.html"))
})

// A Console serves one node's pages.
type Console struct {
	Directory *identity.Directory
	Engine    *effect.Engine
}

// SignInURL returns the link that signs in with a one-time code, and then opens the page at next.
func SignInURL(consoleURL, code, next string) string {
	query := url.Values{"code": {code}}
	if next != "" {
		query.Set("next", next)
	}
	return consoleURL + "/signin?" + query.Encode()
}

// Register adds the console's routes to mux.
func (c *Console) Register(mux *http.ServeMux) {
	pages := http.NewServeMux()
	pages.Handle("GET /static/", http.FileServerFS(files))
	pages.HandleFunc("GET /signin", c.signIn)
	pages.HandleFunc("POST /signin", c.signIn)
	for pattern, page := range map[string]page{
		"POST /signout": c.signOut, "GET /{$}": c.inbox, "GET /live": c.live,
		"GET /effects/{id}": c.showEffect, "GET /effects/{id}/receipt": c.receipt, "POST /effects/{id}/{decision}": c.decide,
	} {
		pages.Handle(pattern, c.signedIn(page))
	}
	// This compares whole origins, so a page on another port of this host cannot post here either.
	guarded := http.NewCrossOriginProtection().Handler(http.StripPrefix(Path, pages))
	mux.HandleFunc(Path+"/", func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "+
			"connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		r.Body = http.MaxBytesReader(w, r.Body, maxForm)
		guarded.ServeHTTP(w, r)
	})
	mux.Handle("GET /{$}", http.RedirectHandler(Path+"/", http.StatusFound))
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
	Body any
}

func (c *Console) signedIn(serve page) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		actor, err := c.Directory.SignedIn(r.Context(), token(r))
		if fault.Is(err, fault.Unauthenticated) {
			render(w, http.StatusUnauthorized, "signin.html", frame{Title: "Sign in", Body: destination(r.URL.Path)})
			return
		}
		if err == nil {
			err = serve(w, r, actor)
		}
		if f := fault.From(err); f != nil {
			render(w, f.Code.Status(), "problem.html", frame{Title: "That did not work", Actor: actor, Problem: f})
		}
	})
}

func token(r *http.Request) string {
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return ""
	}
	return cookie.Value
}

func setToken(w http.ResponseWriter, r *http.Request, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: value, Path: Path, MaxAge: seconds, HttpOnly: true, Secure: r.TLS != nil, SameSite: http.SameSiteLaxMode,
	})
}

var effectPage = regexp.MustCompile(`^/effects/\w+`)

// destination keeps a sign-in from leading anywhere but to our own pages.
func destination(next string) string {
	if found := effectPage.FindString(next); found != "" {
		return found
	}
	return "/"
}

func (c *Console) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxSignInForm)
	secret, next := strings.TrimSpace(r.PostFormValue("key")), destination(r.FormValue("next"))
	if code := r.URL.Query().Get("code"); r.Method == http.MethodGet && identity.IsCode(code) { // a key never goes in an address
		secret = code
	}
	value, err := c.Directory.SignIn(r.Context(), secret)
	if err == nil {
		setToken(w, r, value, int(identity.SignInLife.Seconds()))
	} else if _, notYet := c.Directory.SignedIn(r.Context(), token(r)); notYet != nil || r.Method == http.MethodPost {
		render(w, fault.From(err).Code.Status(), "signin.html", frame{Title: "Sign in", Problem: fault.From(err), Body: next})
		return
	}
	http.Redirect(w, r, Path+next, http.StatusSeeOther)
}

func (c *Console) signOut(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	if err := c.Directory.SignOut(r.Context(), actor, token(r)); err != nil {
		return err
	}
	setToken(w, r, "", -1)
	http.Redirect(w, r, Path+"/", http.StatusSeeOther)
	return nil
}

func render(w http.ResponseWriter, status int, name string, data frame) {
	var html bytes.Buffer
	if err := templates().ExecuteTemplate(&html, name, data); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w)
}
