package gate

import (
	"net/http"
	"slices"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/gate/upstream"
)

// loginKeys gives the key under login that answers each scheme.
var loginKeys = map[string]string{"basic": "basic", "digest": "digest", "ntlm": "ntlm", "negotiate": "ntlm"}

// explainChallenge says why a page was answered 401, and keeps the browser from asking for a password in place of showing it.
func (g *Gate) explainChallenge(r request, response *http.Response) {
	schemes, origin := upstream.Schemes(response), r.URL.Origin()
	declared, _ := g.config.Target.Login.HTTP()
	if origin+"/" != g.config.Target.Base() {
		declared = ""
	}
	if declared != "" || r.IsNavigation() {
		response.Header.Del("WWW-Authenticate")
		response.Header.Del("Authentication-Info") // Digest makes it from the password
	}
	if schemes == nil || !r.IsNavigation() {
		return
	}
	var keys []string
	for _, scheme := range schemes {
		if key := loginKeys[scheme]; key != "" {
			keys = append(keys, key)
		}
	}
	why := fault.New(fault.LoginFailed, "%s asks for a sign-in by %s", origin, g.config.Broker.Redact(fault.Clip(strings.Join(schemes, " or "), 100)))
	switch {
	case slices.Contains(keys, declared) && response.Request.Header.Get("Authorization") == "":
		why.Hint = "It had asked for none before this write, which is never sent twice. Name a page that needs the sign-in as login.check."
	case slices.Contains(keys, declared):
		why = fault.New(fault.LoginFailed, "%s refused the account of login.%s", origin, declared).Next("Check its user and password, and that it may open this page.")
	case keys == nil:
		why.Hint = "Interlock cannot answer that. It has Basic, Digest, NTLM (under Negotiate too), client certificates and login forms."
	default:
		why = why.Next("The user can give it an account with `login: {%s: {user: …, secret: …}}` in a target that has this origin first.", keys[0])
	}
	if declared == "" { // the page itself may offer a form instead
		g.config.Notify(why.Notice())
	} else {
		g.report(r.Request, why)
	}
}
