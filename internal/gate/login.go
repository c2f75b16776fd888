package gate

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/gate/broker"
	"interlock/internal/policy"
)

const (
	checkTimeout = 10 * time.Second
	maxCheckPage = 8 << 20
)

// signIn handles a request that carries a placeholder: the login's, or a leak.
func (g *Gate) signIn(ctx context.Context, w http.ResponseWriter, r request, signingIn bool) {
	var signed wire.Request
	err := broker.Misplaced(r.change)
	if signingIn && r.target.Admits(r.URL) {
		signed, err = g.config.Broker.SignIn(r.Request)
	}
	if err != nil {
		g.refuse(ctx, w, r.Request, policy.Decision{Rule: "placeholder", Fault: fault.From(err)})
		g.config.Violation(fault.From(err))
		return
	}
	if d := (policy.Decision{Verdict: policy.Pass, Rule: "login"}); g.record(ctx, w, r.Request, d) {
		r.Request = signed
		g.forward(ctx, w, r, d)
	}
}

// likeBrowser returns the headers by which some apps tie a sign-in to one browser.
func likeBrowser(of http.Header) http.Header {
	header := http.Header{}
	for _, name := range []string{"User-Agent", "Accept-Language"} {
		if value := of.Get(name); value != "" {
			header.Set(name, value)
		}
	}
	return header
}

// checkSignIn returns nil if the login has no check page, or the write's own credentials still open it.
func (g *Gate) checkSignIn(ctx context.Context, write request) error {
	//without:sign-in-check return nil
	login, cookies := write.target.Login, write.cookies
	if login == nil || login.Check == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	page, err := wire.Locate(g.config.Target.Base(), login.Check)
	if err != nil {
		return err
	}
	r := wire.Request{Method: http.MethodGet, URL: page, Header: likeBrowser(write.Header)}
	if err := g.config.Record(ctx, g.eventOf(r, policy.Decision{Verdict: policy.Pass, Rule: "login.check"})); err != nil {
		return err
	}
	r.Header.Set("Accept", "text/html, */*;q=0.8")
	r.Header.Set("Cache-Control", "no-cache")
	if r.URL.Origin() == write.URL.Origin() {
		maps.Copy(r.Header, g.config.Broker.TokenHeaders(write.Header))
	} else { // one origin's credentials are not another's to see
		cookies = g.config.Broker.CookiesFor(r.URL)
		maps.Copy(r.Header, g.config.Broker.LatestTokens(r.URL))
	}
	a := g.exchange(ctx, g.clientFor(r.URL), request{Request: r, cookies: cookies, target: write.target})
	if a.err != nil {
		return a.err
	}
	defer func() { _ = a.source.Close() }()
	return judgeSignIn(login, a)
}

func judgeSignIn(login *policy.Login, a answer) error {
	text, err := pageText(a)
	if err != nil || a.status >= http.StatusInternalServerError {
		return fault.New(fault.Unreachable, "the sign-in cannot be checked: %s gave status %d and no whole page", login.Check, a.status).
			Next("Nothing was sent. Try again once the target is well.")
	}
	if a.status != http.StatusOK {
		return signInLost(fault.Difference{Kind: fault.OfSignIn, Name: login.Check, Expected: "status 200", Seen: fmt.Sprint("status ", a.status)})
	}
	for _, expect := range login.Expect {
		if !strings.Contains(text, withoutSpaces(expect.Text)) {
			return signInLost(fault.Difference{Kind: fault.OfAccount, Expected: fault.Quoted(expect.Text)})
		}
	}
	return nil
}

// pageText leaves out markup and scripts, and spaces too, which only layout would settle.
func pageText(a answer) (string, error) {
	page, err := io.ReadAll(io.LimitReader(a.body, maxCheckPage))
	if err != nil || len(page) == 0 {
		return "", err
	}
	decoded, err := charset.NewReader(bytes.NewReader(page), a.header.Get("Content-Type"))
	if err != nil {
		return "", err
	}
	document, err := html.Parse(decoded)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	var collect func(*html.Node)
	collect = func(parent *html.Node) {
		for node := range parent.ChildNodes() {
			if node.Type == html.TextNode {
				text.WriteString(withoutSpaces(node.Data))
			} else if node.Data != "script" && node.Data != "style" && node.Data != "template" {
				collect(node)
			}
		}
	}
	collect(document)
	return text.String(), nil
}

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }

func signInLost(d fault.Difference) error {
	return fault.From(fault.Drifted("the sign-in is lost", d)).Next("Nothing was sent. Open a new session, which signs in again.")
}
