package policy

import (
	"cmp"
	"strings"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
)

// Who is the actor of a session, as deny rules see it.
type Who struct{ Name, User string }

// A narrowing is what sets one session's target apart from the policy's.
type narrowing struct {
	who Who
	app *App // the one that runs, or nil
}

// For returns the target as one session gets it: for this actor, at no more than this level.
func (t *Target) For(who Who, level Level) *Target {
	own := *t
	own.Level, own.session = min(t.Level, level), &narrowing{who: who}
	if own.Level < Execute {
		own.webSockets = nil
	}
	return &own
}

// InApp returns a session's target as it is while one of its apps runs: with that app's level and origins.
func (t *Target) InApp(name string) *Target {
	own := *t
	own.session = &narrowing{who: t.session.who, app: cmp.Or(t.Apps[name], &App{})}
	return &own
}

// level is the target's, or less while an app with a lower one runs.
func (t *Target) level() Level {
	if t.session == nil {
		return t.Level
	}
	return t.session.app.within(t.Level)
}

// CheckOrigin returns a fault unless the entry could stand under origins.
func CheckOrigin(entry string) error {
	if _, err := parseOrigin(entry); err != nil {
		return fault.New(fault.InvalidInput, "%q is not an origin: %v", fault.Clip(entry, 100), err).Next("Give one such as https://app.example.com.")
	}
	return nil
}

// Covers reports whether an entry, as it would stand under origins, covers an address.
func Covers(entry, address string) bool {
	origins, _ := parseOrigin(entry) // a malformed one covers nothing
	if !strings.Contains(entry, "://") {
		plain, _ := parseOrigin("http://" + entry)
		origins = append(origins, plain...)
	}
	u, err := wire.ParseURL(address)
	return err == nil && admits(origins, u)
}
