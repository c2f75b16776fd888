package authority

import "interlock/internal/core/identity"

// settingChanged is the audit record of a change to a switch, a release or another setting.
type settingChanged[T any] struct {
	kind string
	By   *identity.Actor `json:"by,omitempty"` // nil if Interlock made it
	What T               `json:"what"`
}

func (e settingChanged[T]) EventKind() string { return e.kind }

type policyChanged struct {
	kind     string
	Target   string `json:"target"`
	Revision string `json:"revision"`
}

func (e policyChanged) EventKind() string { return e.kind }

type releaseSeen struct{ Release }

func (e releaseSeen) EventKind() string { return "release." + e.State }

type regionSet struct {
	Region string `json:"region"`
	Was    string `json:"was"`
}

func (regionSet) EventKind() string { return "region.set" }

type grantWatched struct {
	By    identity.Actor `json:"by"`
	Grant Grant          `json:"grant"`
}

func (grantWatched) EventKind() string { return "grant.watched" }

// SignInKept is the audit record of a sign-in that a person kept. It has no cookies.
type SignInKept struct{ SignIn }

// EventKind implements audit.Content.
func (SignInKept) EventKind() string { return "sign_in.kept" }
