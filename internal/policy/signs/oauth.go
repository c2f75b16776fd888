package signs

var (
	consentWords = load("allow", "agree")

	oauthSegment   = oneOf(`oauth2?|oidc|openid(connect)?|loginactions`)
	consentSegment = oneOf(`authori[sz]e|authori[sz]ation|approve|approval|consent|grant|decision|device`)
	clientName     = oneOf(`client id`)
	responseType   = oneOf(`response type`)
	grantName      = whole(`scopes?( \d+)?|redirect uri`)
	challengeName  = oneOf(`consent challenge|oauth token`)
)

// Consents reports whether a request is, or a page asks for, the consent step of OAuth. Registering a client is not.
func (w Request) Consents() bool {
	if w.has(clientName) && w.has(responseType) {
		return true
	}
	return w.says(consentSegment) && (w.says(oauthSegment) || w.has(challengeName) || w.has(clientName) && w.has(grantName))
}

// IsConsentButton reports whether a button of this name would give access, on a page that asks for it.
func IsConsentButton(name string) bool {
	name, _ = verbEndings.cutEnd(words(name))
	return consentWords.starts(name) || isUnspaced(name) && consentWords.ends(name)
}
