package policy

import (
	"regexp"

	"interlock/internal/wire"
)

var (
	consentCommand = regexp.MustCompile(`(?i)^\W*(allow|authori[sz]e|approve|accept|grant|(i )?agree|consent|continue|confirm|yes|zulassen|autoriser|permitir)\b`)

	oauthSegment   = oneOf(`oauth2?|oidc|openid(connect)?|loginactions`)
	consentSegment = oneOf(`authori[sz]e|authori[sz]ation|approve|approval|consent|grant|decision|device`)
	clientName     = oneOf(`client id`)
	responseType   = oneOf(`response type`)
	grantName      = whole(`scopes?( \d+)?|redirect uri`)
	challengeName  = oneOf(`consent challenge|oauth token`)
)

// consents reports whether a request is, or a page asks for, the consent step of OAuth. Registering a client is not.
func (w wording) consents() bool {
	if w.has(clientName) && w.has(responseType) {
		return true
	}
	return w.says(consentSegment) && (w.says(oauthSegment) || w.has(challengeName) || w.has(clientName) && w.has(grantName))
}

func (a Act) consents() bool {
	if !consentCommand.MatchString(a.Name) {
		return false
	}
	page, _ := wire.ParseURL(a.Page) // a blank page asks nothing
	w := wordingOf(wire.Request{Method: "GET", URL: page}.Change())
	return w.consents()
}
