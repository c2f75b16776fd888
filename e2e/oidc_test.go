package e2e

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"
)

// An account is what a provider says of a person, over its usual claims.
type account object

func (a account) ID() string                        { return a["sub"].(string) }
func (a account) Userinfo([]string) ([]byte, error) { return json.Marshal(a) }

func (a account) Claims(_ []string, usual *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	var claims jwt.MapClaims
	err := json.Unmarshal(must(json.Marshal(usual)), &claims)
	maps.Copy(claims, a)
	return claims, err
}

func employee(tenant any, roles ...string) account {
	return account{"sub": "u1", "email": "clerk@example.com", "email_verified": true, "org": tenant, "realm": object{"roles": roles}}
}

func (a account) but(claim string, value any) account {
	a[claim] = value
	return a
}

type signInRig struct {
	*node
	provider *mockoidc.MockOIDC
}

func newSignInRig(t *testing.T, flags ...string) signInRig {
	provider := must(mockoidc.Run())
	t.Cleanup(func() { _ = provider.Shutdown() })
	return signInRig{serve(t, setup{env: []string{"INTERLOCK_OIDC_CLIENT_SECRET=" + provider.ClientSecret}, flags: append(flags,
		"--oidc-issuer", provider.Issuer(), "--oidc-client-id", provider.ClientID, "--oidc-tenant-claim", "org",
		"--oidc-role-claim", "realm.roles", "--oidc-role", "desk=approver,cn=audit=auditor,platform=admin",
	)}), provider}
}

func (r signInRig) signIn(v visitor, as account) (int, string) {
	r.provider.QueueUser(as)
	return v.get(r.url + "/console/oidc/start")
}

func TestAPersonSignsInByOIDCAndApproves(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	r := newSignInRig(t, "--allow", s.URL)
	agent := r.as("agent").open(object{})
	e := agent.commit(agent.order(s.page("/new", orderForm), "A", "1").held())
	decide := func(v visitor, want int) { v.wants(t, want, e.ApprovalURL+"/reject", "") }

	stranger, auditor := newVisitor(), newVisitor()
	_, page := r.signIn(stranger, employee("acme", "platform").but("email_verified", false))
	wantText(t, page, "<bdi>u1</bdi> · acme", "!"+e.ID)
	decide(stranger, 404)
	_, page = r.signIn(auditor, employee("local", "cn=audit", "admin"))
	wantText(t, page, "<bdi>clerk@example.com</bdi> · local", "Dashboard", e.ID)
	decide(auditor, 403)

	r.provider.QueueUser(employee("local", "cn=audit", "desk"))
	newPerson(t).open(e.ApprovalURL).picture("sign-in").click("link", "Sign in with your organisation").click("button", "Approve & Submit")
	agent.readback(e)
	s.want(1, "POST")
	wantText(t, r.trail(e.Session), "clerk@example.com")
	auditor.wants(t, 403, r.url+"/console/dashboard") // the provider's latest word holds on every device

	r.cli("switch", "off", "identity", "clerk@example.com")
	wantText(t, auditor.wants(t, 409, r.sessionPage(e.Session)+"/stop", ""), "switch")
	r.cli("key", "revoke", "u1", "--tenant", "acme")
	stranger.wants(t, 401, r.url+"/console/")
	r.place.Exec(t, "UPDATE credentials SET created_at = 1 WHERE kind = 'ilv'")
	auditor.wants(t, 401, r.url+"/console/")
}

func TestAPersonWhoHasLostEveryRoleIsSignedOutEverywhere(t *testing.T) {
	t.Parallel()
	r, laptop := newSignInRig(t), newVisitor()
	r.signIn(laptop, employee("local", "platform"))
	laptop.wants(t, 200, r.url+"/console/")
	_, page := r.signIn(newVisitor(), employee("local"))
	wantText(t, page, "no role here")
	laptop.wants(t, 401, r.url+"/console/")
}

func TestOIDCRefuses(t *testing.T) {
	t.Parallel()
	r := newSignInRig(t)
	refused := func(v visitor, page, cause string) {
		t.Helper()
		wantText(t, page, cause, "!"+r.provider.ClientSecret)
		v.wants(t, 401, r.url+"/console/")
	}
	good := func() account { return employee("local", "desk") }
	for cause, as := range map[string]account{
		"no role here":       employee("local", "admin", "approver"),
		"not name one":       employee([]string{"local", "acme"}, "desk"),
		"claim org":          employee("../local", "desk"),
		"expected audience":  good().but("aud", "another"),
		"different provider": good().but("iss", r.url),
		"expired":            good().but("exp", time.Now().Add(-time.Hour).Unix()),
		"another sign-in":    good().but("nonce", "old"),
	} {
		v := newVisitor()
		_, page := r.signIn(v, as)
		refused(v, page, cause)
	}

	// The way back from the provider works once, and only in the browser that set out.
	setOut, other, back := newVisitor(), newVisitor(), ""
	setOut.CheckRedirect = func(next *http.Request, _ []*http.Request) error {
		if back = next.URL.String(); strings.Contains(next.URL.Path, "callback") {
			return http.ErrUseLastResponse
		}
		return nil
	}
	r.signIn(setOut, good())
	callback := back
	refused(other, other.wants(t, 401, callback), "not begun in this browser")
	refused(setOut, setOut.wants(t, 401, regexp.MustCompile(`state=\w`).ReplaceAllString(callback, "state=x")), "not begun in this browser")

	r.provider.QueueUser(good())
	_, page := other.get(r.url + "/console/oidc/start?next=" + url.QueryEscape("//elsewhere.invalid/"))
	wantText(t, page, "Sign out")
	wantText(t, r.failsToServe("--oidc-issuer", r.provider.Issuer(), "--oidc-client-id", "x"), "at least one --oidc-role")
	wantText(t, r.failsToServe("--oidc-issuer", r.provider.Issuer(), "--oidc-client-id", "x", "--oidc-role", "bots=agent"), "Agents use keys")
	wantText(t, r.failsToServe("--oidc-issuer", "http://idp.invalid", "--oidc-client-id", "x", "--oidc-role", "a=admin"), "not an https URL")
}
