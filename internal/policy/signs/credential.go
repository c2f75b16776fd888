package signs

import (
	"regexp"
	"strings"
)

var (
	passwordWords = load("password")
	codeWords     = load("one-time-code")

	otherCredential = regexp.MustCompile(`secret|token|credential|api ?key`)
	promptEnding    = regexp.MustCompile(`([^:：>]{1,80})(:|：|=+>|\. \.)[\s*_.]*$`)
	newOrRepeated   = regexp.MustCompile(`(?i)new.?pass|pass.*(confirm|repeat|again|2$)|(confirm|repeat).*pass`)
)

// NamesCredential reports whether a field with this name or label takes a password or a one-time code.
func NamesCredential(name string) bool {
	name = words(name)
	return passwordWords.in(name) || codeWords.in(name)
}

// AsksForCredential reports whether a question asks for a password, a code or a key.
func AsksForCredential(question string) bool {
	return NamesCredential(question) || otherCredential.MatchString(words(question))
}

// IsPasswordPrompt reports whether a line of a terminal, up to its cursor, asks for a password.
func IsPasswordPrompt(line string) bool {
	prompt := promptEnding.FindStringSubmatch(line)
	return prompt != nil && passwordWords.in(words(prompt[1]))
}

// IsPasswordField reports whether a request's field of this name holds a password.
func IsPasswordField(name string) bool {
	return strings.Contains(strings.ToLower(name), "pass") || passwordWords.in(words(name))
}

// SetsPassword reports whether a field of this name holds a new password, and so is no part of a sign-in.
func SetsPassword(name string) bool { return newOrRepeated.MatchString(name) }

var (
	signInPath = regexp.MustCompile(`/(wp-|user_?)?(log[_-]?[io]n(_check)?|sign[_-]?in|authenticate|sso|saml2?|oauth2?|oidc|openid|mfa|2fa|two[_-]?factor|twofa|t?otp|webauthn)` +
		`(\.\w+|/(callback|acs|verify|token|authorize|check|confirm|challenge))?$`)
	challengePath = regexp.MustCompile(`/((re|h)?captcha|cdn-cgi/challenge-platform/.*)(\.\w+|/(verify|check|solve|reload))?$`)
	settingsPath  = regexp.MustCompile(`/(settings|preferences|profile|security|admin|my)/`)
)

// IsSignInPath reports whether a path, in lower case, is a step of signing in.
func IsSignInPath(path string) bool { return signInPath.MatchString(path) }

// IsChallengePath reports whether it answers a CAPTCHA.
func IsChallengePath(path string) bool { return challengePath.MatchString(path) }

// IsSettingsPath reports whether it lies among an account's settings.
func IsSettingsPath(path string) bool { return settingsPath.MatchString(path) }
