//go:build apps

package e2e

import (
	"testing"
)

func TestAppTheOwnerUsesAPasskey(t *testing.T) {
	s := newShop(t)
	config, opened := byDefault(t, setup{flags: []string{"--allow", s.URL}})
	n := start(t, config)
	e := n.pendingOrder(s.site, "A-1")
	eventually(t, "the browser is opened", func() bool { return opened() != "" })

	o := newOracle(t)
	var device struct{ AuthenticatorID string }
	o.call("WebAuthn.enable", object{}, "", nil)
	o.call("WebAuthn.addVirtualAuthenticator", object{"options": object{
		"protocol": "ctap2", "transport": "internal", "hasResidentKey": true, "hasUserVerification": true, "isUserVerified": true,
	}}, "", &device)
	o.call("Page.navigate", object{"url": opened()}, "", nil)
	o.press(t, "Create a passkey")
	o.shows(t, "Approve & Submit")
	o.press(t, "Sign out")
	o.shows(t, "Sign in with your passkey")

	for _, flaw := range []string{"isBogusSignature", "isBadUV"} {
		o.call("WebAuthn.setResponseOverrideBits", object{"authenticatorId": device.AuthenticatorID, flaw: true}, "", nil)
		o.call("Page.navigate", object{"url": e.ApprovalURL}, "Page.loadEventFired", nil)
		o.press(t, "Sign in with your passkey")
		o.shows(t, "passkey was not accepted")
	}
	s.want(0, "POST")
	o.call("WebAuthn.setResponseOverrideBits", object{"authenticatorId": device.AuthenticatorID}, "", nil)
	o.press(t, "Sign in with your passkey")
	o.press(t, "Approve & Submit")
	n.readback(e).says("sent yes")
	s.want(1, "POST")
}
