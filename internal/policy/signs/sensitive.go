package signs

import (
	"regexp"
	"slices"
	"strings"
)

// A Sensitivity is a class of write that always needs a person.
type Sensitivity string

// The classes. An ordinary write has none.
const (
	Account Sensitivity = "account"
	Social  Sensitivity = "social"
	Message Sensitivity = "message"
)

// Words names the class in a sentence.
func (s Sensitivity) Words() string {
	return map[Sensitivity]string{Account: "a change to an account", Social: "a post to a social network", Message: "a message"}[s]
}

const lookingVerbs = `search|find|query|filter|list|lookup|autocomplete|suggest|preview|validate|check|count|poll|drafts?`

var onlyLooks = oneOf(lookingVerbs)

// Sensitivity classes a write. Held is false if a rule would pass it.
func (w Request) Sensitivity(held bool) Sensitivity {
	switch {
	case !held && w.endsIn(onlyLooks):
		return ""
	case w.changesAccount():
		return Account
	case held && w.isAt(socialNetworks...), w.postsInPublic(): // such a site reads by POST too, which a rule may pass
		return Social
	case w.sendsMessage():
		return Message
	}
	return ""
}

const (
	accountVerbs = `change|update|edit|reset|set|new|add|create|delete|remove|close|cancel|destroy|deactivate|disable|enable|suspend|lock|unlock|invite`
	ownWords     = `me|my|self|(my)?account|(my|user)?profile|(account|user)?settings|preferences`
	signInParts  = `password|passwd|2fa|twofa|mfa|twofactor`
)

var (
	accountCommand = oneOf(`(` + accountVerbs + `)(my|user)?(` + signInParts + `|users?)|(` + signInParts + `|users?)(` + accountVerbs + `|manager)|` +
		`(` + accountVerbs + `)(my|user)(account|email|profile)|changeemail|profiledelete`)
	// A customer's account can be closed too, but the request must then say whose.
	closingCommand = oneOf(`(delete|close|cancel|deactivate)account|account(delete|close)`)
	signInPart     = oneOf(signInParts)
	ownSegment     = oneOf(ownWords)
	ownPart        = oneOf(`emails?|emailaddress(es)?|username|security|delete|close|cancel|destroy|deactivate`)
	closingPart    = oneOf(`me|self|(my)?account|(my|user)?profile`)
	usersSegment   = oneOf(`users?`)
	userPart       = oneOf(accountVerbs + `|save|roles?|permissions|groups|emails?|status|activate|block|ban|admin`)
	recordOwner    = oneOf(`(customer|client|supplier|vendor|contact|lead|crm|ledger|bank|page|doc|article|smtp|notification)s?`)
	recordField    = anyWord(`customer|supplier|vendor|ledger|smtp|industry|account (id|no|number|name|type|code)`)
	mySegment      = oneOf(`me|my|self|myaccount|myprofile`)

	// Some apps open a form by POST. It is saved with its fields.
	opensForm    = whole(`(popup)?(users?)?edit`)
	accountField = regexp.MustCompile(`mail|name|login|pass|role|admin|group|active|status|perm|enabled|locked`)
	newPassword  = anyWord(`(new|old|current|confirm|repeat) (password|passwd|pass)|(new|old)pass(word)?|password confirm(ation)?|new e ?mail`)
	identityName = regexp.MustCompile(`(^| )(e ?mail( address)?|mail|user ?name|login|password)$`)
)

// SetsPassword reports whether it carries a new password or address for an account.
func (w Request) SetsPassword() bool { return w.has(newPassword) }

// changesAccount covers the signed-in account and the administration of users, but no business record that is called an account.
func (w Request) changesAccount() bool {
	if w.SetsPassword() {
		return true
	}
	if title := slices.Index(w.path, "wiki") + 1; title > 0 && title == len(w.path)-1 && w.has(contentName) { // a wiki's pages may have any name
		w.path = w.path[:title]
	}
	if w.endsIn(opensForm) && !w.has(accountField) {
		return false
	}
	if w.says(accountCommand) || w.says(signInPart) || w.administersUsers() {
		return true
	}
	if !w.says(closingCommand) && !w.says(ownSegment) || w.says(recordOwner) || !w.says(mySegment) && w.namesRecord() {
		return false
	}
	return w.says(closingCommand) || w.endsIn(ownPart) || w.has(identityName) && w.endsIn(ownForm) || w.method == "DELETE" && w.endsIn(closingPart)
}

var (
	ownForm    = oneOf(ownWords + `|save|update|edit`)
	apiVersion = whole(`v\d+`)
	notAUser   = oneOf(lookingVerbs + `|(sign|log)(in|out)|sessions?|preferences|settings`)
)

func (w Request) namesRecord() bool {
	own := slices.IndexFunc(w.path, ownSegment.MatchString)
	return slices.ContainsFunc(w.path[max(own-1, 0):], isRecordID) || slices.ContainsFunc(w.fields, func(f wordedField) bool { return f.name == "id" || recordField.MatchString(f.name) })
}

func isRecordID(segment string) bool {
	return strings.ContainsAny(segment, "0123456789") && !apiVersion.MatchString(segment)
}

// administersUsers is true of /users, /users/7 and /users/7/lock, but not of /users/7/orders.
func (w Request) administersUsers() bool {
	at := slices.IndexFunc(w.path, usersSegment.MatchString)
	if at < 0 || w.endsIn(notAUser) {
		return false
	}
	rest := w.path[at+1:]
	if isOwn := len(rest) == 0 && w.path[at] == "user" || len(rest) == 1 && mySegment.MatchString(rest[0]); isOwn { // apps keep preferences there
		return w.method == "DELETE" || w.has(identityName)
	}
	if len(rest) > 0 && (w.path[at] == "users" || isRecordID(rest[0])) && !userPart.MatchString(rest[0]) {
		rest = rest[1:] // whom
	}
	return len(rest) == 0 || userPart.MatchString(rest[0])
}

var socialNetworks = []string{
	"x.com", "twitter.com", "facebook.com", "instagram.com", "threads.net", "threads.com", "linkedin.com", "tiktok.com", "reddit.com", "bsky.app", "bsky.social",
	"mastodon.social", "pinterest.com", "tumblr.com", "youtube.com", "snapchat.com", "vk.com", "weibo.com", "xing.com",
}

var (
	postCommand  = oneOf(`tweets?|toots?|(create|post)(re)?tweet|retweet|reblog|ugcposts|comatprotorepocreaterecord`)
	statusesPath = oneOf(`statuses`)
	statusText   = oneOf(`status`)
)

// postsInPublic knows the protocols of networks that anyone can host.
func (w Request) postsInPublic() bool {
	return w.says(postCommand) || w.says(statusesPath) && w.has(statusText) && slices.ContainsFunc(w.path, apiVersion.MatchString) && !slices.ContainsFunc(w.path, isRecordID)
}

var (
	sendCommand    = oneOf(`send(e?mail|message|sms|dm)|(chat)?postmessage|mroommessage`)
	messageSegment = oneOf(`(direct|private)?messages?|e?mails?|sms|chats?|dms?|conversations?|compose`)
	sendSegment    = oneOf(`send|reply|forward`)
	recipientName  = regexp.MustCompile(`^(to|cc|bcc)( \d+| address(es)?| emails?)?$|\b(recipients?|(mail|email|message|send) (to|cc|bcc)|channel( id)?)\b`)
	contentName    = anyWord(`subject|body|message|msg|text|content`)
	subjectName    = anyWord(`subject`)
	addressed      = regexp.MustCompile(`@|^\+\d|^#`)
)

// sendsMessage is true of mail and chat. A comment on a record has no recipient, and is not one.
func (w Request) sendsMessage() bool {
	if w.says(sendCommand) || w.says(messageSegment) && (w.endsIn(sendSegment) || w.has(contentName)) {
		return true
	}
	return w.has(contentName) && (w.holds(recipientName, addressed) || w.has(subjectName) && w.has(recipientName))
}
