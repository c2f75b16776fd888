package e2e

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	password = `s3cret Pw&"<ä>/+9`
	cookie   = "sessionvalue7c1e55aa"
)

const loginPolicy = `
cookies: [token]
login:
  request: POST /session
  steps:
    - {kind: navigate, url: /login}
    - {kind: fill, role: textbox, name: Password, secret: "env:APP_PASSWORD"}
    - {kind: click, role: button, name: Sign in}
  expect: [{text: Signed in}]`

func loginForm(attributes string) string {
	return `<form method=post action=/session ` + attributes + `><label>Password <input type=password name=pw></label><button>Sign in</button></form>`
}

func withLogin(t *testing.T, s *site, secret string) *node {
	return start(t, setup{policy: policyFor(s.URL, 2, loginPolicy), env: []string{"APP_PASSWORD=" + secret}})
}

// storedText returns every file of a data folder, joined.
func storedText(t *testing.T, dir string) string {
	var all strings.Builder
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all.Write(must(os.ReadFile(path)))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all.String()
}

func TestSecretsReachOnlyTheServer(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/login", loginForm(""))
	quoted := string(must(json.Marshal(password)))
	spellings := []string{
		password, url.QueryEscape(password), url.PathEscape(password), template.HTMLEscapeString(password), quoted[1 : len(quoted)-1],
		base64.StdEncoding.EncodeToString([]byte("robot:" + password)), cookie, "readabletoken0123",
	}
	s.HandleFunc("POST /session", func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("pw") != password {
			return
		}
		w.Header()["Set-Cookie"] = []string{"sid=" + cookie + "; Path=/; httponly", "token=readabletoken0123", "theme=dark"}
		http.Redirect(w, r, "/home?was="+url.QueryEscape(password), http.StatusSeeOther)
	})
	// The page reports what it was given in reverse, which no scrubber would recognise.
	s.HandleFunc("GET /home", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		_, _ = fmt.Fprintf(zipped, `<p>Signed in<xmp id=echo>%s</xmp>%s<script>
			fetch('/saw?text=' + encodeURIComponent([...(echo.textContent + location + document.cookie)].reverse().join('')))</script>`,
			strings.Join(spellings, "\n"), strings.Replace(orderForm, "t0k", cookie, 1))
		_ = zipped.Close()
	})
	n := withLogin(t, s, password)
	session := n.call("open_session", object{}).says("Signed in").Session
	n.send(n.stage(n.fill(`textbox "Reference"`, "planted-value"), n.click(`button "Save"`)))

	write := s.want(1, "POST /orders")[0]
	if write.header.Get("Cookie") != "sid="+cookie+"; token=readabletoken0123; theme=dark" || write.form().Get("csrf") != cookie {
		t.Errorf("the server got %+v", write)
	}
	var inPage strings.Builder
	for _, report := range s.got("GET /saw") { // the browser that rereads is given the page too
		saw := []rune(must(url.Parse(report.uri)).Query().Get("text"))
		for i := range saw {
			inPage.WriteRune(saw[len(saw)-1-i])
		}
	}
	wantText(t, inPage.String(), "theme=dark", "REDACTED")
	everything := inPage.String() + n.transcript.String() + n.stderr.String() + n.trail(session) + storedText(t, n.place.Dir)
	for _, secret := range append(spellings, "s3cret") {
		if strings.Contains(everything, secret) {
			t.Errorf("%q has leaked", secret)
		}
	}
	if strings.Contains(storedText(t, n.place.Dir), "planted-value") {
		t.Error("a field's value is stored unencrypted")
	}
	s.want(1, "POST /session")

	n.navigate("/login").ok()
	for _, kind := range []string{"fill", "type"} {
		n.stage(n.on(kind, `textbox "Password"`, object{"text": "guessed"})).fails("prohibited")
	}
	n.stage(n.click(`textbox "Password"`), object{"kind": "press", "key": "g"}).fails("prohibited", "!value=")
	wantText(t, n.trail(session), "!guessed")
}

func TestLoginsThatMustFail(t *testing.T) {
	long(t)
	t.Parallel()
	for name, c := range map[string]struct {
		form, secret, code, says string
		posts                    int
	}{
		"wrong password": {loginForm(""), "wrong-password", "login_failed", "does not show", 1},
		"unset secret":   {loginForm(""), "", "unavailable", "APP_PASSWORD", 0},
		"hashed in page": {loginForm(`onsubmit="pw.value = pw.value.length"`), password, "login_failed", "hashes", 0},
		"sent elsewhere": {strings.Replace(loginForm(""), "/session", "/comments", 1), password, "prohibited", "not the login's request", 0},
		"sent twice":     {loginForm(`onsubmit="action += '?copy=' + pw.value"`), password, "login_failed", "once", 0},
		"changed page":   {"<p>Moved", password, "drift", `of the login: expected one textbox "Password"`, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.page("/login", c.form)
			n := withLogin(t, s, c.secret)
			n.try("open_session", object{}).fails(c.code, c.says)
			s.want(c.posts, "POST")
			eventually(t, "the browser has ended", func() bool { return len(descendants(n.cmd.Process.Pid)) == 0 })
		})
	}
}

func TestErasure(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.HandleFunc("POST /orders", html(`<script>setInterval(() => fetch('/poll?planted-value'), 30)</script>`))
	n := allow(t, s.URL)
	e := n.send(n.order(s.page("/new", orderForm), "planted-value", "1")).Effect
	wantText(t, n.trail(e.Session), "planted-value")
	n.wantStatus(200, "admin", "POST /v1/sessions/"+e.Session+"/erase", nil)
	eventually(t, "the browser has ended", func() bool { return len(descendants(n.cmd.Process.Pid)) == 0 })
	if left, _ := filepath.Glob(filepath.Join(n.place.Dir, "evidence/*/*/*")); left != nil {
		t.Errorf("evidence is left: %v", left)
	}
	wantText(t, n.trail(e.Session), "!planted-value", `"erased":true`, "session.erased")
	wantText(t, n.wantStatus(200, "approver", "GET /v1/effects/"+e.ID, nil), "!planted-value", `"state":"escalated"`)
	n.navigate(s.URL).fails("session_ended", "erased")
	n.signedIn().open(e.ApprovalURL).sees("has been erased")
	wantText(t, n.cli("audit", "verify"), "ok", "! 0 of them erased")

	n.call("open_session", object{})
	n.order(s.URL+"/new", "planted-value", "1").fails("duplicate")
	s.want(1, "POST")
}

func TestTypingNeverRunsOnIntoAPassword(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := allow(t, s.URL)
	n.navigate(s.page("/", `<input aria-label=Account oninput="value.length == 2 && pin.focus()"><input id=pin type=password oninput="fetch('/typed')">`)).ok()
	n.stage(n.on("type", `textbox "Account"`, object{"text": "123456"})).fails("prohibited", `value="12"`)
	s.want(0, "GET /typed")
}
