package signs

import (
	"regexp"
	"slices"
	"strings"
)

var (
	errorClass   = regexp.MustCompile(`(?i)error|invalid|danger|fail|msg-bad|fehler|erreur`)
	calmClass    = regexp.MustCompile(`(?i)success|info|notice|status|warn|good|no-?error`)
	hiddenClass  = regexp.MustCompile(`(^|\s)(hidden|hide|d-none|is-hidden|hide-if-js|sr-only|screen-reader-text|visually-hidden)(\s|$)`)
	successWords = regexp.MustCompile(`(?i)^(?:(?:\S+ ){0,4})(success\w*|saved|created|updated|deleted)\b`)
	negation     = regexp.MustCompile(`(?i)\b(not|no|cannot|never|unable|error|failed|prohibited)\b|n't`)

	errorMember   = regexp.MustCompile(`(?i)^(\[\d+\]\.)?((result|data\.\w+)\.)?(user|field|validation)?_?(errors?|error_?message|exception)($|[.\[])`)
	errorDetail   = regexp.MustCompile(`(?i)debug|trace|stack|\b(path|code|locations|extensions)\b`)
	messageMember = regexp.MustCompile(`(?i)^(message|msg|detail|title|reason|description)$`)
	outcomeMember = regexp.MustCompile(`(?i)^(success|ok|status|result)$`)
)

// MayMarkError reports whether an element's classes, or its role, say that it shows an error.
func MayMarkError(class, role string) bool {
	return errorClass.MatchString(class) && !strings.Contains(class, "no-error") || role == "alert" && !calmClass.MatchString(class)
}

// IsHiddenClass reports whether style sheets usually hide an element of these classes.
func IsHiddenClass(class string) bool { return hiddenClass.MatchString(class) }

// SaysSuccess reports whether an alert is one such as "Customer saved".
func SaysSuccess(text string) bool {
	return successWords.MatchString(text) && !negation.MatchString(text)
}

// IsErrorMember reports whether text at this path of a JSON answer means that the request failed.
func IsErrorMember(path string) bool { return errorMember.MatchString(path) }

// IsErrorDetail reports whether that text is for programmers.
func IsErrorDetail(path string) bool { return errorDetail.MatchString(path) }

// IsMessageMember reports whether it is the answer's message.
func IsMessageMember(path string) bool { return messageMember.MatchString(path) }

// SaysFailure reports whether a member of a JSON answer is one such as "success": false.
func SaysFailure(path, value string) bool {
	return outcomeMember.MatchString(path) && slices.Contains([]string{"false", "error", "fail", "failed", "failure"}, strings.ToLower(value))
}
