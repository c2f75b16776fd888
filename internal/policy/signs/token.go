package signs

import (
	"regexp"
	"slices"
	"strings"
)

var (
	antiForgery = regexp.MustCompile(`(?i)csrf|xsrf|(^|[-_.]|wp)nonce$|(?-i:[a-z]Nonce$)|^(sectok|sesskey|_token|form_?token|form_key|authenticity_token|_*requestverificationtoken)$`)
	// These take a name as normalised by words.
	forgeryName = regexp.MustCompile(`(token|nonce)$|^(tok|tk|hash|post key|my post key|form id|security|sesc|crumb|seckey|sec|form ?hash|jeton)$`)
	secretName  = regexp.MustCompile(`token|secret|nonce|credential|jeton|form ?hash|\b(jwt|bearer|auth|authorization|signature|sig|sid|apikey|sessionid|jsessionid|phpsessid)\b|` +
		`\b(api|access|app|client|private|secret|session|subscription|auth|license) key\b|\bsession( id)?$`)
	// A cursor is a token by name alone. A credential in an address reads as well as it writes.
	cursorName     = regexp.MustCompile(`\b(page|paging|next|prev|continuation|cursor|after|before|marker|sync|skip|delta|search|max|tokens)\b|^(page|next|skip|delta)token$`)
	credentialName = regexp.MustCompile(`^(access|api|auth|id|refresh|bearer|private|jwt) ?token$`)

	namesCarrier = regexp.MustCompile(` (param|parameter|header)$`)

	identifierName = regexp.MustCompile(`(?i)(^|[^a-z])(id|ids|uuid|key|ref|reference|sku|number|no|code)([^a-z]*)$|(?-i:[a-z](Id|ID)$)`)
	volatileName   = regexp.MustCompile(`(?i)csrf|xsrf|token|sectok|nonce|stamp|idempoten|request.?id|trace|viewstate|eventvalidation|version|revision|^(_|t|ts|time|rev|back.?url)$`)
	// A clock's reading, or a long random word.
	volatileValue = regexp.MustCompile(`^(1\d{9}(\d{3})?|\d{4}-\d\d-\d\dt[\d:.+z-]+|[a-z\d+/=_-]{24,})$`)
	pageState     = regexp.MustCompile(`^(__VIEWSTATE\w*|__EVENTVALIDATION|(javax|jakarta)\.faces\.ViewState)$`)
	revisionName  = regexp.MustCompile(`(?i)(^|[\[._-])(rev|revision|lock_version|row_?version|etag)\]?$`)
	counterName   = regexp.MustCompile(`^(|t|ts|time|timestamp|since|after|last|last id|seq|cursor|rand|random|r|nocache|cache|cb)$`)
	clockValue    = regexp.MustCompile(`^(1\d{9}(\d{3})?|0\.\d{6,})$`)
)

// IsAntiForgery reports whether a field of this name holds an anti-forgery token, whatever its value.
func IsAntiForgery(name string) bool { return antiForgery.MatchString(name) }

// IsIdentifierName reports whether a field of this name says which record is meant.
func IsIdentifierName(name string) bool { return identifierName.MatchString(name) }

// IsVolatileName reports whether a field of this name differs each time that a page makes the same write.
func IsVolatileName(name string) bool { return volatileName.MatchString(name) }

// IsVolatileValue is IsVolatileName for a value in lower case.
func IsVolatileValue(value string) bool { return volatileValue.MatchString(value) }

// IsPageState reports whether a framework keeps a page's state in a field of this name, anew on each load.
func IsPageState(name string) bool { return pageState.MatchString(name) }

// IsRevisionName reports whether a field of this name holds a record's version.
func IsRevisionName(name string) bool { return revisionName.MatchString(name) }

// IsCounter reports whether a field only makes one poll differ from the last.
func IsCounter(f Field) bool {
	isRoute := f.Name == "r" && !strings.ContainsAny(f.Value, "0123456789") || strings.Contains(f.Value, "/")
	return counterName.MatchString(words(f.Name)) && !isRoute || clockValue.MatchString(f.Value)
}

var (
	hexName    = regexp.MustCompile(`^[\da-f]{7,}$`)
	hexWord    = regexp.MustCompile(`^[\da-fA-F]{24,}$`)
	uuid       = regexp.MustCompile(`^(?i)[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$`)
	plainWords = regexp.MustCompile(`^([A-Z]?[a-z]{1,12}[-_]?){1,3}$`)
	oneWord    = regexp.MustCompile(`^[\w+/=.~|:$!*-]+$`)
	structured = regexp.MustCompile(`[\s"{<]|://`)
	// JSON web tokens, and API keys with a vendor's known prefix.
	tokenStarts = strings.Fields("eyJ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox k_live_ k_test_ sk- AKIA AIza ya29.")
	markedToken = regexp.MustCompile(`\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|\b(gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_(live|test)_|sk-|AKIA|AIza|ya29\.)[\w-]{16,}`)
)

// isForgeryToken knows the anti-forgery tokens whose name alone does not show it.
func isForgeryToken(f Field) bool {
	name := words(f.Name)
	if hexName.MatchString(f.Name) && strings.ContainsAny(f.Name, "0123456789") { // some apps make up the name too
		return len(f.Name) >= minRandom || hexWord.MatchString(f.Value)
	}
	return len(f.Value) >= 6 && forgeryName.MatchString(name) && !cursorName.MatchString(name) && !credentialName.MatchString(name)
}

// A Source is where a value comes from, which decides how much it must look like a token to count as one.
type Source int

// The sources.
const (
	// FromField is a query or a body.
	FromField Source = iota
	// FromPage is where a page keeps things to itself: a header, a cookie or its storage.
	FromPage
)

const (
	minNamed  = 8
	minKept   = 12
	minRandom = 16
	minCode   = 20
	maxToken  = 8 << 10
)

// namedValue finds the fields of JSON, XML or a query that is inside another field.
var namedValue = regexp.MustCompile(`([\w-]{1,60})(?:\\?["']?\s*[:=]\s*\\?["']?|>)(?:Bearer )?([\w+/.~-]{8,}=*)`)

// maxSearched is the longest value that is searched for tokens which no request has shown before.
const maxSearched = 256 << 10

// TokensIn returns the secrets of the page's in a value that no one typed: itself, or parts of it.
func TokensIn(name, value string, from Source) (tokens []string) {
	if len(value) < minNamed || len(value) > maxSearched {
		return nil
	}
	if scheme, credential, found := strings.Cut(value, " "); found && from == FromPage && len(scheme) < 12 && !strings.Contains(credential, " ") {
		value = credential // as after "Bearer"
	}
	if isToken(name, value, from) {
		return []string{value}
	}
	if !strings.ContainsAny(value, ":=>") { // far cheaper than the pattern
		return MarkedTokens(value)
	}
	for _, inner := range namedValue.FindAllStringSubmatch(value, 200) {
		// In a text, a random word with no telling name is as likely content.
		if isToken(inner[1], inner[2], from) && (from == FromPage || secretName.MatchString(words(inner[1])) && randomness(inner[2]) > 0.1) {
			tokens = append(tokens, inner[2])
		}
	}
	return append(tokens, MarkedTokens(value)...)
}

func isToken(name, value string, from Source) bool {
	if len(value) < minNamed || len(value) > maxToken {
		return false
	}
	worded := words(name)
	switch {
	case IsAntiForgery(name) && !strings.ContainsAny(value, `"{<`):
		return !namesCarrier.MatchString(worded) // which only name the field that carries it
	case cursorName.MatchString(worded) && !credentialName.MatchString(worded):
		return false
	case !oneWord.MatchString(value): // MediaWiki ends its tokens in +\
		return secretName.MatchString(worded) && !structured.MatchString(value) && randomness(value) > 0.1
	case MarkedTokens(value) != nil:
		return true
	case worded == "code" && len(value) >= minCode && !uuid.MatchString(value): // as a sign-in's redirect has
		return randomness(value) >= 0.28
	case secretName.MatchString(worded) || passwordWords.in(worded):
		return !plainWords.MatchString(value) // or a session's title would be one
	case uuid.MatchString(value) || IsIdentifierName(name) && !strings.HasSuffix(worded, "key") || IsRevisionName(name) || strings.HasPrefix(worded, "if "):
		return false // the approver must see which record it is
	case from == FromPage:
		return len(value) >= minKept && randomness(value) >= 0.2
	}
	return len(value) >= minRandom && randomness(value) >= 0.28
}

// MarkedTokens returns the parts of a text that are tokens by their form alone.
func MarkedTokens(text string) []string {
	if !slices.ContainsFunc(tokenStarts, func(start string) bool { return strings.Contains(text, start) }) { // likewise
		return nil
	}
	return markedToken.FindAllString(text, 20)
}

// randomness is the share of characters that differ in class from the one before. It is near
// 0.45 for hex and base64, and under 0.2 for words, dates and numbers.
func randomness(text string) float64 {
	const lower, upper, digit = 1, 2, 3
	changes, last := 0, 0
	for _, c := range []byte(text) {
		class := 0
		switch {
		case c >= 'a' && c <= 'z':
			class = lower
		case c >= 'A' && c <= 'Z':
			class = upper
		case c >= '0' && c <= '9':
			class = digit
		}
		if class != 0 && last != 0 && class != last && (last != upper || class != lower) { // a capital starts an ordinary word
			changes++
		}
		last = class
	}
	return float64(changes) / float64(len(text))
}
