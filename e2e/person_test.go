package e2e

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"interlock/api"
	"interlock/internal/surface"
	"interlock/internal/surface/browser"
)

// A person uses the console in a real browser.
type person struct {
	t       *testing.T
	browser surface.Surface
}

// An openExit passes the person's requests on as they are.
type openExit struct {
	surface.Exit
	server *http.Server
}

func (e openExit) Serve(l net.Listener)   { go func() { _ = e.server.Serve(l) }() }
func (openExit) HasCaught() bool          { return false }
func (openExit) Pin() string              { return "" }
func (openExit) Holds(_, _ string) bool   { return false }
func (openExit) Relays(_, _ string) bool  { return false }
func (openExit) Traffic() (_, _ bool)     { return false, false }
func (openExit) Changed() <-chan struct{} { return nil }

func newPerson(t *testing.T) *person {
	t.Helper()
	exit := openExit{server: &http.Server{Handler: &httputil.ReverseProxy{
		Rewrite:      func(*httputil.ProxyRequest) {},
		Transport:    &http.Transport{},
		ErrorLog:     log.New(io.Discard, "", 0),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}}}
	b, err := browser.Opener(os.Getenv("INTERLOCK_BROWSER"))(t.Context(), surface.Config{Exit: exit, Dialog: func(d surface.Dialog) surface.Answer {
		t.Errorf("a script ran in the console: %q", d.Text)
		return surface.Cancel
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		b.Close()
		_ = exit.server.Close()
	})
	return &person{t, b}
}

// signedIn returns a person who has followed the link from `interlock console`.
func (n *node) signedIn() *person {
	n.t.Helper()
	return newPerson(n.t).open(n.cli("console"))
}

func (n *node) signedInAs(who string) *person {
	n.t.Helper()
	return newPerson(n.t).open(n.url+"/console/").fill("Or use an approver's key", n.key(who)).click("button", "Sign in")
}

func (p *person) do(a api.Action, role, name string) *person {
	p.t.Helper()
	plan, err := p.browser.Plan(p.t.Context(), surface.Action{Action: a, Step: &surface.Locator{Role: role, Name: name}})
	if err == nil {
		err = plan.Run(p.t.Context())
	}
	if err == nil {
		err = p.browser.Settle(p.t.Context(), surface.Rendering)
	}
	if err != nil {
		p.t.Fatalf("the person could not %s %s %q: %v\n%s", a.Kind, role, name, err, p.view())
	}
	return p
}

func (p *person) open(url string) *person {
	p.t.Helper()
	return p.do(api.Action{Kind: "navigate", URL: url}, "", "")
}

func (p *person) fill(name, text string) *person {
	p.t.Helper()
	return p.do(api.Action{Kind: "fill", Text: &text}, "textbox", name)
}

func (p *person) click(role, name string) *person {
	p.t.Helper()
	return p.do(api.Action{Kind: "click"}, role, name)
}

func (p *person) choose(name, option string) *person {
	p.t.Helper()
	return p.do(api.Action{Kind: "select", Values: []string{option}}, "combobox", name)
}

func (p *person) awaits(text string) *person {
	p.t.Helper()
	return p.do(api.Action{Kind: "wait", Text: &text, Seconds: 30}, "", "")
}

func (p *person) view() string { return must(p.browser.Observe(p.t.Context(), surface.Query{})).Text() }

func (p *person) sees(parts ...string) *person {
	p.t.Helper()
	wantText(p.t, p.view(), parts...)
	return p
}

// picture saves what the person sees, if SCREENSHOTS names a folder.
func (p *person) picture(name string) *person {
	if os.Getenv("SCREENSHOTS") != "" {
		savePicture(p.t, name, must(p.browser.Observe(p.t.Context(), surface.Query{Screenshot: true})).Image.Data)
	}
	return p
}

func savePicture(t *testing.T, name string, data []byte) {
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		write(t, filepath.Join(dir, name+"."+strings.NewReplacer("image/", "", "jpeg", "jpg").Replace(http.DetectContentType(data))), string(data))
	}
}
