package shape

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/policy/signs"
)

// A Context is what is known of a request's cause.
type Context struct {
	// Control is the name of what was pressed, and Mark what that says of itself.
	Control string
	Mark    signs.Mark
	// Entered is set if the request carries something that was entered, and Searched if all of that went into search fields.
	Entered, Searched bool
	// OnlyToken is set for a script's GET whose one sign of writing is a token, which some apps add to every request.
	OnlyToken bool
	// Loading is set if a page made it as it loaded.
	Loading bool
}

// Likely guesses whether a request reads or writes. The guess only chooses a question.
func (all Samples) Likely(c change.Change, in Context) string {
	mayRead := c.Override == "" && (c.Method == http.MethodPost || c.Method == http.MethodGet || c.IsMessage)
	if !mayRead || slices.ContainsFunc(all, func(s Sample) bool { return !s.likelyReads(c, in) }) {
		return api.LikelyWrite
	}
	return api.LikelyRead
}

func (s Sample) likelyReads(c change.Change, in Context) bool {
	said := signs.Unclear
	for _, word := range s.Says() {
		said = max(said, signs.LeaningOf(word))
	}
	path := signs.PathLeaning(strings.FieldsFunc(wire.Unescape(c.Path), func(r rune) bool { return r == '/' }))
	switch {
	case in.OnlyToken && !s.HasCode && !s.opaque && !in.Entered && in.Mark < signs.MayChange:
		return true
	case c.IsMessage && !s.opaque && !s.HasCode && !in.Entered && s.onlyListens():
		return true
	case s.opaque || s.HasCode || said == signs.Writes || path == signs.Writes || slices.ContainsFunc(s.Says(), signs.NamesSigningIn):
		return false
	case said == signs.Reads: // a click on Save may read too
		return true
	case in.Mark >= signs.Changes:
		return said == signs.Opens && !in.Entered && !isForm(c)
	case said == signs.Opens && !in.Entered && !isForm(c):
		return true
	case in.Mark > signs.Unmarked:
		return false
	case path == signs.Reads || signs.LeaningOf(in.Control) == signs.Reads || in.Searched:
		return true
	}
	return !in.Entered && c.Method != http.MethodGet && (in.Loading || path == signs.Opens && !isForm(c))
}

// onlyListens reports whether a message does no more than subscribe, or say whose socket it is.
func (s Sample) onlyListens() bool {
	names := s.names()
	return len(names) == 1 && (signs.NamesListening(names[0]) || slices.Contains([]string{"auth", "token", "access_token"}, names[0]))
}

// isForm reports whether the request has the values of a form that the page shows.
func isForm(c change.Change) bool {
	return slices.ContainsFunc(c.Fields, func(f change.Field) bool { return f.In == change.InBody && f.Label != "" && !f.Hidden && !f.Button })
}

// Destroys reports whether the request says that it deletes something.
func (all Samples) Destroys(c change.Change) bool {
	return cmp.Or(c.Override, c.Method) == http.MethodDelete || slices.ContainsFunc(strings.Split(c.Path, "/"), signs.NamesDestroying) ||
		slices.ContainsFunc(all, func(s Sample) bool { return slices.ContainsFunc(s.Says(), signs.NamesDestroying) })
}

// SignsIn reports whether every member's command is one for signing in.
func (all Samples) SignsIn() bool {
	return !slices.ContainsFunc(all, func(s Sample) bool { return !slices.ContainsFunc(s.Says(), signs.NamesSigningIn) })
}

// Seen is a shape that a page has used, as a person is asked about it.
type Seen struct {
	Shape  Shape  `json:"shape"`
	Likely string `json:"likely"`
	// HasCode is set if it can only be dropped, and Own if the page made it by itself.
	HasCode bool `json:"has_code,omitempty"`
	Own     bool `json:"own,omitempty"`
}

// Seen returns the request's shapes, if it has any.
func (all Samples) Seen(likely string, own bool) (seen []Seen) {
	for _, s := range all.Shapes() {
		seen = append(seen, Seen{s, likely, all.HasCode(), own})
	}
	return seen
}
