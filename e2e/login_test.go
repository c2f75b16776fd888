package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"interlock/api"

	"github.com/pquerna/otp/totp"
)

// tattle is a script that tells the server all that the page knows, reversed so that no scrubber helps.
const tattle = `const tattle = text => fetch('/saw?text=' + encodeURIComponent([...text].reverse().join('')));`

// exposed returns all that the page, the agent, the logs and the store were given.
func (n *node) exposed(s *site, session string) string {
	n.t.Helper()
	eventually(n.t, "the page told what it saw", func() bool { return len(s.got("GET /saw")) > 0 })
	all := n.transcript.String() + n.stderr.String() + n.trail(session) + storedText(n.t, n.place.Dir)
	for _, told := range s.got("GET /saw") {
		text := []rune(must(url.Parse(told.uri)).Query().Get("text"))
		slices.Reverse(text)
		all += string(text)
	}
	return all
}

func wantNoLeak(t *testing.T, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(text, secret) {
			t.Errorf("%q has leaked", secret)
		}
	}
}

func twoOrigins(first, second *site, more string) string {
	return strings.Replace(policyFor(first.URL, 2, more), `"]`, `", "`+second.URL+`"]`, 1)
}

func TestSecretsFromAFileOrACommand(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "the password")
	if err := os.WriteFile(file, []byte(password+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := newSite(t)
	s.page("/login", loginForm(`oninput="console.log(pw.value)"`))
	s.HandleFunc("POST /session", html(`Signed in<script>`+tattle+`tattle('nothing')</script>`))
	from := func(source string) *node {
		return start(t, setup{policy: policyFor(s.URL, 2, strings.Replace(loginPolicy, "env:APP_PASSWORD", source, 1))})
	}
	for i, source := range []string{"file:" + file, "command:cat '" + file + "'"} {
		n := from(source)
		session := n.call("open_session", object{}).Session
		if got := s.want(i+1, "POST")[i].form().Get("pw"); got != password {
			t.Errorf("%s: the server got %q", source, got)
		}
		wantNoLeak(t, n.exposed(s, session), "s3cret")
	}
	n := from(`command:sh -c 'tee /dev/stderr < \"$0\"; exit 7' '` + file + "'")
	n.try("open_session", object{}).fails("unavailable", "exit status 7")
	wantNoLeak(t, n.transcript.String()+n.stderr.String(), "s3cret")
	s.want(2, "POST")
}

func TestBasicLogin(t *testing.T) {
	t.Parallel()
	s, other := newSite(t), newSite(t)
	encoded := base64.StdEncoding.EncodeToString([]byte("robot:" + password))
	s.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Basic "+encoded {
			w.Header().Set("WWW-Authenticate", `Basic realm="shop"`)
			http.Error(w, "Who are you?", http.StatusUnauthorized)
			return
		}
		html(`Signed in <xmp>`+encoded+password+`</xmp>`+orderForm+`<script>`+tattle+`tattle(document.body.innerText)</script>`)(w, r)
	})
	s.Handle("GET /away", http.RedirectHandler(other.URL+"/there", http.StatusFound))
	policy := twoOrigins(s, other, `login: {basic: {user: robot, secret: "env:APP_PASSWORD"}, expect: [{text: Signed in}]}`)
	n := start(t, setup{policy: policy, env: []string{"APP_PASSWORD=" + password}})
	session := n.call("open_session", object{}).says("Signed in").Session
	n.send(n.stage(n.click(`button "Save"`)))
	n.navigate("/away").ok()
	if got := s.want(1, "POST /orders")[0].header.Get("Authorization"); got != "Basic "+encoded {
		t.Errorf("the write had %q", got)
	}
	if got := other.want(1, "GET /there")[0].header.Get("Authorization"); got != "" {
		t.Errorf("another origin got %q", got)
	}
	wantNoLeak(t, n.exposed(s, session), "s3cret", encoded)

	start(t, setup{policy: policy, env: []string{"APP_PASSWORD=wrong-password"}}).try("open_session", object{}).fails("login_failed", "refused the account of login.basic")
}

const totpKey = "JBSWY3DPEHPK3PXPJBSWY3DP"

func withTOTP(t *testing.T, s *site, key, codeForm string) *node {
	s.page("/login", loginForm(""))
	s.HandleFunc("POST /session", html(`<form method=post `+codeForm+`><label>Code <input name=otp maxlength=6 pattern="\d{6}"></label><button>Verify</button></form>`))
	return start(t, setup{env: []string{"APP_PASSWORD=" + password, "APP_TOTP=" + key}, policy: policyFor(s.URL, 2, strings.Replace(loginPolicy, "  expect:", `
    - {kind: fill, role: textbox, name: Code, totp: "env:APP_TOTP", request: POST /verify, field: otp}
    - {kind: click, role: button, name: Verify}
  expect:`, 1))})
}

func TestTOTPLogin(t *testing.T) {
	t.Parallel()
	for _, key := range []string{"jbsw y3dp ehpk 3pxp jbsw y3dp", "otpauth://totp/Shop:robot?secret=" + totpKey} {
		s := newSite(t)
		s.HandleFunc("POST /verify", func(w http.ResponseWriter, r *http.Request) {
			if code := r.PostFormValue("otp"); totp.Validate(code, totpKey) {
				html(`Signed in with code `+code+`<script>`+tattle+`tattle(document.body.innerText)</script>`)(w, r)
			}
		})
		n := withTOTP(t, s, key, "action=/verify")
		session := n.call("open_session", object{}).says("Signed in with code REDACTED").Session
		wantNoLeak(t, n.exposed(s, session), totpKey, "code "+s.want(1, "POST /verify")[0].form().Get("otp"))
	}
}

func TestATOTPCodeKeepsToItsRequest(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	withTOTP(t, s, totpKey, "action=/session").try("open_session", object{}).fails("prohibited", "not the login's request")
	s.want(1, "POST")

	s = newSite(t)
	code := must(totp.GenerateCode(totpKey, time.Now()))
	withTOTP(t, s, code, "action=/verify").try("open_session", object{}).fails("unavailable", "not a TOTP key")
	s.want(0, "POST /verify")
}

func TestASecretKeepsToItsFieldAndItsTime(t *testing.T) {
	t.Parallel()
	policy := strings.Replace(loginPolicy, "secret:", "field: pw, secret:", 1)
	open := func(s *site) (*node, result) {
		n := start(t, setup{policy: policyFor(s.URL, 2, policy), env: []string{"APP_PASSWORD=" + password}})
		return n, n.try("open_session", object{})
	}
	s := newSite(t)
	s.page("/login", strings.Replace(loginForm(""), "name=pw", "name=comment", 1))
	_, opened := open(s)
	opened.fails("prohibited", `"comment", not in "pw"`)
	s.want(0, "POST")

	const again = `fetch('/session', {method: 'POST', body: new URLSearchParams({pw: localStorage.pw})})`
	s = newSite(t)
	s.page("/login", loginForm(`onsubmit="localStorage.pw = pw.value"`))
	s.HandleFunc("POST /session", html(`<script>`+again+`.finally(() => document.body.append('Signed in'))</script>`))
	_, opened = open(s)
	opened.fails("login_failed", "once")
	s.want(1, "POST")

	s = newSite(t)
	s.page("/login", loginForm(`onsubmit="localStorage.pw = pw.value"`))
	s.HandleFunc("POST /session", html(`Signed in <button onclick="`+again+`">Again</button>`))
	n, opened := open(s)
	opened.ok()
	n.stage(n.click(`button "Again"`)).fails("session_ended", "violation")
	s.want(1, "POST")
}

const (
	firstToken  = "first/token+0123456789"
	secondToken = "second/token+0123456789"
	headerToken = "headertoken0123456789"
)

// tokenApp keeps its sign-in in scripts, and spreads its tokens about.
func tokenApp(t *testing.T, tokens string) (s, other *site, n *node) {
	s, other = newSite(t), newSite(t)
	s.page("/login", `<input type=password id=pw aria-label=Password><button onclick="signIn()">Sign in</button>
		<button onclick="refresh()">Refresh</button><button onclick="save()">Save</button><script>`+tattle+`
		let token, extra;
		const headers = () => ({Authorization: 'Bearer ' + token, 'X-Auth-Token': extra});
		async function signIn() {
			const reply = await fetch('/session', {method: 'POST', body: JSON.stringify({pw: pw.value})}), text = await reply.text();
			token = JSON.parse(text).data.access_token, extra = reply.headers.get('X-Auth-Token');
			await tattle(text + extra);
			document.body.append('Signed in');
		}
		async function refresh() {
			token = (await (await fetch('/refresh', {headers: headers()})).json()).data.access_token;
			await tattle(token + await (await fetch('/echo')).text());
			await fetch('`+other.URL+`/steal', {headers: headers()}).catch(() => {});
			document.body.append('Refreshed');
		}
		const save = () => fetch('/orders?t=' + token, {method: 'POST', headers: headers(), body: JSON.stringify({note: token})});
		</script>`)
	issue := func(token string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Auth-Token", headerToken)
			_, _ = fmt.Fprintf(w, `{"copy": %q, "data": {"access_token": "%s"}}`, token, strings.ReplaceAll(token, "/", `\/`))
		}
	}
	s.HandleFunc("POST /session", issue(firstToken))
	s.HandleFunc("GET /refresh", issue(secondToken))
	s.page("/echo", firstToken+" "+url.QueryEscape(secondToken)+" "+headerToken)
	s.page("/account", "Signed in")
	other.HandleFunc("/steal", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "authorization, x-auth-token")
	})
	return s, other, start(t, setup{
		policy: twoOrigins(s, other, loginPolicy+"\n  check: /account\n  logout: POST /logout\n  tokens: "+tokens), env: []string{"APP_PASSWORD=" + password},
	})
}

func TestTokensAreAliased(t *testing.T) {
	t.Parallel()
	s, other, n := tokenApp(t, `[data.access_token, "header:X-Auth-Token"]`)
	session := n.call("open_session", object{}).Session
	n.stage(n.click(`button "Refresh"`), waitFor("Refreshed")).ok()
	n.send(n.stage(n.click(`button "Save"`)))
	n.call("close_session", object{})
	for request, token := range map[string]string{"GET /refresh": firstToken, "GET /account": secondToken, "POST /orders": secondToken, "POST /logout": secondToken} {
		got := s.want(1, request)[0]
		if got.header.Get("Authorization") != "Bearer "+token || got.header.Get("X-Auth-Token") != headerToken {
			t.Errorf("%s had %v", request, got.header)
		}
		wantNoLeak(t, got.uri+got.body, "0123456789")
	}
	wantNoLeak(t, fmt.Sprint(other.want(1, "GET /steal")), "0123456789")
	wantNoLeak(t, n.exposed(s, session), "token+0123456789", "token%2B0123456789", headerToken)
}

func TestAMisspeltTokenFailsTheLogin(t *testing.T) {
	t.Parallel()
	_, _, n := tokenApp(t, "[access_token]")
	n.try("open_session", object{}).fails("login_failed", "access_token")
}

func TestALostSignInStopsTheWrite(t *testing.T) {
	t.Parallel()
	s := newAccounts(t)
	var account atomic.Value
	s.HandleFunc("GET /account", func(w http.ResponseWriter, r *http.Request) {
		if !s.knows(r) {
			http.Redirect(w, r, "/login", http.StatusFound)
			return
		}
		html(account.Load().(string))(w, r)
	})
	n := s.open("check: /account")
	refused := func(reference, says string) {
		t.Helper()
		e := n.commit(n.order("/new", reference, "1").held())
		n.api("approver", "POST /v1/effects/"+e.ID+"/approve", approval(e))
		eventually(t, "the write's fate is known", func() bool { return len(s.got("POST /orders")) > 1 || strings.Contains(n.trail(e.Session), says) })
		s.want(1, "POST /orders")
	}
	account.Store("<b>Signed</b>\n in")
	n.send(n.order("/new", "A", "1")).is(api.Unknown)
	s.want(1, "POST /orders")

	account.Store(`Welcome, guest<script>const greeting = "Signed in"</script>`)
	refused("B", "the sign-in is lost: the account should be")

	n.call("open_session", object{})
	s.live.Store(false)
	refused("C", "the sign-in is lost: /account should be status 200 but is status 302")
}
