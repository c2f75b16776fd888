// Package surfacetest is a surface for tests that need no browser: one form, and a plain HTTP client behind the session's real gate.
//
// Its view has the textbox "Note" (ref note) and the button "Save" (ref save), which posts note=VALUE to /save.
package surfacetest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/surface"
)

// A Form is the surface.
type Form struct {
	config surface.Config
	client *http.Client
	before func(surface.Action) error
	closed chan struct{}

	mu      sync.Mutex
	address string
	note    string
	loaded  chan struct{} // closed once the last request has been answered
}

// Opener returns the way to start a Form. Before is called as each input reaches it, and its error fails that input.
func Opener(before func(surface.Action) error) surface.Opener {
	return func(_ context.Context, config surface.Config) (surface.Surface, error) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		config.Exit.Serve(listener)
		proxy := http.ProxyURL(&url.URL{Scheme: "http", Host: listener.Addr().String()})
		f := &Form{config: config, client: &http.Client{Transport: &http.Transport{Proxy: proxy}}, before: before, closed: make(chan struct{}), loaded: make(chan struct{})}
		close(f.loaded)
		return f, nil
	}
}

func (f *Form) state() (address, note string, loaded chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.address, f.note, f.loaded
}

// Observe implements surface.Surface.
func (f *Form) Observe(context.Context, surface.Query) (surface.View, error) {
	address, note, _ := f.state()
	return surface.View{Scene: address, Lines: []surface.Line{
		{Ref: "note", Text: fmt.Sprintf(`textbox "Note" [ref=note] value=%q`, note)}, {Ref: "save", Text: `button "Save" [ref=save]`},
	}}, nil
}

// Plan implements surface.Surface.
func (f *Form) Plan(_ context.Context, a surface.Action) (surface.Plan, error) {
	_, note, _ := f.state()
	plan := surface.Plan{Controls: []change.Control{{Names: []string{"note"}, Label: "Note", Value: note}}, Run: func(ctx context.Context) error { return f.Give(ctx, a) }}
	switch a.Kind {
	case "fill":
		plan.Element = surface.Element{Role: "textbox", Name: "Note"}
		plan.Undo = func(context.Context) (func(context.Context) error, error) {
			return func(ctx context.Context) error {
				return f.Give(ctx, surface.Action{Action: api.Action{Kind: "fill", Text: &note}})
			}, nil
		}
	case "click":
		plan.Element = surface.Element{Role: "button", Name: "Save"}
	case "dialog":
		return plan, fault.New(fault.NotActionable, "no dialog is open")
	}
	return plan, nil
}

// Give implements surface.Surface.
func (f *Form) Give(_ context.Context, a surface.Action) error {
	if err := f.before(a); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	switch a.Kind {
	case "navigate":
		f.address, f.note = a.URL, ""
		return f.request(http.MethodGet, a.URL, "")
	case "fill", "type":
		f.note = a.Typed()
	case "click":
		action, err := wire.Resolve(f.address, "/save")
		if err != nil {
			return err
		}
		return f.request(http.MethodPost, action, url.Values{"note": {f.note}}.Encode())
	}
	return nil
}

func (f *Form) request(method, address, body string) error {
	request, err := http.NewRequest(method, address, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Sec-Fetch-Mode": {"navigate"}, "Sec-Fetch-Dest": {"document"}}
	loaded := make(chan struct{})
	f.loaded = loaded
	go func() {
		defer close(loaded)
		if response, err := f.client.Do(request); err == nil {
			_ = response.Body.Close()
		}
	}()
	return nil
}

// Settle implements surface.Surface.
func (f *Form) Settle(ctx context.Context, _ surface.Patience) error {
	for _, _, loaded := f.state(); ; {
		changed := f.config.Exit.Changed()
		if holding, _ := f.config.Exit.Traffic(); holding {
			return nil
		}
		select {
		case <-loaded:
			return nil
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Location implements surface.Surface.
func (f *Form) Location() (shown, requested string) {
	address, _, _ := f.state()
	return address, address
}

// Capture implements surface.Surface.
func (f *Form) Capture(context.Context) (func() (*surface.Image, error), error) {
	return func() (*surface.Image, error) { return &surface.Image{Type: "image/png", Data: []byte("pixels")}, nil }, nil
}

// Read implements surface.Surface.
func (f *Form) Read(context.Context, surface.Extract) (surface.Reading, error) {
	return surface.Reading{}, nil
}

// Visible implements surface.Surface.
func (f *Form) Visible() bool { return true }

// Notices implements surface.Surface.
func (f *Form) Notices() []fault.Notice { return nil }

// Build implements surface.Surface.
func (f *Form) Build() string { return "form 1" }

// Done implements surface.Surface.
func (f *Form) Done() <-chan struct{} { return f.closed }

// Err implements surface.Surface.
func (f *Form) Err() error { return errors.New("the form was closed") }

// Close implements surface.Surface.
func (f *Form) Close() {
	close(f.closed)
	f.client.CloseIdleConnections()
}

// An App is a server for a Form to talk to.
type App struct {
	*httptest.Server
	mu  sync.Mutex
	got []string
}

// NewApp returns an app that is closed with the test.
func NewApp(t testing.TB) *App {
	a := &App{}
	a.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		a.mu.Lock()
		defer a.mu.Unlock()
		a.got = append(a.got, strings.TrimSpace(r.Method+" "+r.URL.Path+" "+string(body)))
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: "a-long-session-cookie", HttpOnly: true})
	}))
	t.Cleanup(a.Close)
	return a
}

// Got returns each request that has reached the app and begins so, as its method, path and body.
func (a *App) Got(prefix string) []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(a.got), func(request string) bool { return !strings.HasPrefix(request, prefix) })
}
