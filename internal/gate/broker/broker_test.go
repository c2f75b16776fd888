package broker

import (
	"encoding/base64"
	"encoding/hex"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"

	"interlock/internal/change/wire"
	"interlock/internal/policy"
)

func TestEverySpellingIsScrubbedAcrossReads(t *testing.T) {
	const secret = `pa ss&'ö"/😀`
	scrubber := ScrubberOf(secret)
	for _, spelling := range []string{
		secret, url.QueryEscape(secret), strings.ToLower(url.PathEscape(secret)), url.QueryEscape(url.QueryEscape(secret)),
		`pa ss&amp;&#039;&#xF6;&quot;/&#128512;`, `pa ss\u0026'\u00f6\"\/\ud83d\ude00`, hex.EncodeToString([]byte(secret)),
	} {
		got, err := io.ReadAll(scrubber.Reader(iotest.OneByteReader(strings.NewReader("pa p" + spelling + " pa s"))))
		if err != nil || string(got) != "pa p"+redacted+" pa s" {
			t.Errorf("%s: got %q, %v", spelling, got, err)
		}
	}
	for _, user := range []string{"a:", "ab:", "abc:"} {
		if got := scrubber.String(base64.StdEncoding.EncodeToString([]byte(user + secret + "!"))); !strings.Contains(got, redacted) {
			t.Errorf("base64 after %q: got %s", user, got)
		}
	}
}

func TestAStreamIsNotKeptWaiting(t *testing.T) {
	stream := ScrubberOf("password").Reader(io.MultiReader(strings.NewReader("data: 1\n\npass"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	if got, _ := io.ReadAll(stream); string(got) != "data: 1\n\n" {
		t.Errorf("got %q", got)
	}
}

func TestAnAliasWorksOnlyAsItsOwnCookie(t *testing.T) {
	b, site := New(&policy.Target{}), wire.URL{Scheme: "https", Host: "app.test", Port: "443", Path: "/"}
	header := http.Header{"Set-Cookie": {"sid=real-session-value; Path=/; HttpOnly; SameSite=Lax", "gone=; HttpOnly"}}
	b.AliasCookies(site, header)
	alias, attributes, _ := strings.Cut(strings.TrimPrefix(header["Set-Cookie"][0], "sid="), ";")
	if strings.Contains(alias, "real") || attributes != " Path=/; HttpOnly; SameSite=Lax" || header["Set-Cookie"][1] != "gone=; HttpOnly" {
		t.Fatalf("the browser gets %q", header)
	}
	r, err := b.Restore(wire.Request{
		Method: "POST", URL: site, Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, Body: []byte("comment=" + alias),
	}, []string{"sid=" + alias + "; nickname=" + alias})
	if err != nil || r.Header.Get("Cookie") != "sid=real-session-value; nickname="+alias || string(r.Body) != "comment="+alias {
		t.Errorf("the server gets %q and %q, %v", r.Header, r.Body, err)
	}
}

func TestNothingIsLeftAfterForget(t *testing.T) {
	b, site := New(&policy.Target{}), wire.URL{Scheme: "https", Host: "app.test", Port: "443", Path: "/"}
	b.AliasCookies(site, http.Header{"Set-Cookie": {"sid=real-session-value; HttpOnly"}})
	copied := b.CookiesFor(site)
	b.Forget()
	if r, err := b.Restore(wire.Request{URL: site, Header: http.Header{}}, copied); err == nil || len(copied) != 1 || b.CookiesFor(site) != nil || !b.Scrubber().Idle() {
		t.Errorf("%q became %v, %v", copied, r.Header, err)
	}
}
