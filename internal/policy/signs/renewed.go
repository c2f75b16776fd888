package signs

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// These take a name as normalised by words.
var (
	perRequestHeader = regexp.MustCompile(`(request|correlation|trace|span|session) id$|^(traceparent|tracestate|baggage|sentry trace)$`)
	perRequestField  = regexp.MustCompile(`idempotency|^(form build id|sid|jsessionid|phpsessid)$`)
	cacheBuster      = regexp.MustCompile(`^(|dc|no ?cache|cache ?buster|cb|rand|random|rnd)$`)
	clockName        = regexp.MustCompile(`^(x )?(t|ts|time|timestamp|now)$`)
	lastSeenName     = regexp.MustCompile(`^(last|latest|base|prev) |(^| )(version|modified|updated|changed|hash)( |$)`)
	longNumber       = regexp.MustCompile(`^(\d{10,}|0\.\d{6,})$`)
)

// IsRenewed reports whether a field that no one entered gets a new value at each sign-in, page or request, whatever the record.
// It is never true of a name that may be a record's id or revision.
func IsRenewed(f Field, inHeader bool, now time.Time) bool {
	name := words(f.Name)
	random := len(f.Value) >= minRandom && randomness(f.Value) >= 0.2
	switch {
	case IsAntiForgery(f.Name) || IsPageState(f.Name) || name == "form hash" || inHeader && name == "authorization":
		return true
	case inHeader && perRequestHeader.MatchString(name), random && perRequestField.MatchString(name):
		return true
	case MayBeRevision(f.Name) || NamesRecord(f.Name):
		return false
	case cacheBuster.MatchString(name):
		return longNumber.MatchString(f.Value)
	case clockName.MatchString(name):
		return isClockNear(f.Value, now)
	}
	return isForgeryToken(f) || secretName.MatchString(name) && isToken(f.Name, f.Value, FromField)
}

// MayBeRevision is a wider IsRevisionName, for where taking one for a token would let a stale write through.
func MayBeRevision(name string) bool {
	worded := words(name)
	return IsRevisionName(name) || lastSeenName.MatchString(worded) || strings.HasPrefix(worded, "if ")
}

// IsUUID reports whether a value is one.
func IsUUID(value string) bool { return uuid.MatchString(value) }

// isClockNear reports whether a value is the present time, in seconds or milliseconds. An older one may be a revision.
func isClockNear(value string, now time.Time) bool {
	n, err := strconv.ParseInt(value, 10, 64)
	if len(value) == 10 {
		n *= 1000
	}
	return err == nil && now.Sub(time.UnixMilli(n)).Abs() < 5*time.Second
}
