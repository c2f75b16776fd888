// Package replay says whether a write that was caught again is the one that was approved:
// the same account, address, record and earlier values, and every field equal but the tokens.
package replay

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"interlock/internal/change"
	"interlock/internal/policy/signs"
)

// A Match is what is kept of a request, in place of the request, to know it again. It holds no value.
type Match struct {
	// Route is a digest of its method and address, and Exact of that and of every field but the tokens.
	Route string `json:"route"`
	Exact string `json:"exact"`
	// Tokens are fixed when the write is caught.
	Tokens []Token `json:"tokens,omitempty"`
	// Account is a digest of the name that a person signed in with, if one did.
	Account string `json:"account,omitempty"`
}

// A Token is a field that may differ in a replay.
type Token struct {
	In   string `json:"in"`
	Name string `json:"name"`
	// Inside is set if only the tokens inside its value may.
	Inside bool `json:"inside,omitempty"`
}

// MatchOf describes a request that has just been caught. Known are tokens that its name and value would not show.
func MatchOf(c change.Change, account string, now time.Time, known ...Token) Match {
	m := Match{Route: RouteOf(c), Account: account, Tokens: slices.Clone(known)}
	for _, f := range c.Fields {
		token := Token{In: f.In, Name: nameOf(f)}
		switch {
		case isEntered(f) || m.tokenFor(f) != nil:
			continue
		case f.RedactedName != "" && token.Name != change.Mask && !signs.IsAntiForgery(f.Name): // its name must not be kept
			continue
		case signs.IsRenewed(signs.Field{Name: f.Name, Value: f.Value}, f.In == change.InHeader, now), token.Name == change.Mask, isCallNumber(f, c.Fields):
		case withoutInnerTokens(f) != f.Value:
			token.Inside = true
		default:
			continue
		}
		m.Tokens = append(m.Tokens, token)
	}
	m.Exact = m.exact(c)
	return m
}

// Covers reports whether a request has the same address, and every field equal but the tokens.
func (m Match) Covers(c change.Change) bool { return m.exact(c) == m.Exact }

// Names returns those of the tokens.
func (m Match) Names() (names []string) {
	for _, token := range m.Tokens {
		names = append(names, token.Name)
	}
	return names
}

var sessionInPath = regexp.MustCompile(`(?i);jsessionid=[^/;]*`)

// RouteOf returns a digest of a request's method and address, without its query.
func RouteOf(c change.Change) string {
	return change.Hash(c.Method, c.Override, c.Origin, sessionInPath.ReplaceAllString(c.Path, ""))
}

// exact keeps the fields' order, since an approver's edit names a field by its place.
func (m Match) exact(c change.Change) string {
	parts := []string{RouteOf(c)}
	for _, f := range c.Fields {
		value := f.Value
		if token := m.tokenFor(f); token != nil && token.Inside {
			value = withoutInnerTokens(f)
		} else if token != nil {
			value = ""
		}
		parts = append(parts, f.In, nameOf(f), f.Type, value)
	}
	return change.Hash(parts...)
}

func (m Match) tokenFor(f change.Field) *Token {
	if isEntered(f) {
		return nil
	}
	if i := slices.IndexFunc(m.Tokens, func(t Token) bool { return t.In == f.In && t.Name == nameOf(f) }); i >= 0 {
		return &m.Tokens[i]
	}
	return nil
}

// isEntered reports whether the page showed a field, or it is among the changes. Such a field is never a token.
func isEntered(f change.Field) bool {
	return f.Label != "" && !f.Hidden || f.Option != "" || f.Changed && !f.Token
}

// nameOf returns a field's name, or a stand-in where the app makes the name its token.
func nameOf(f change.Field) string {
	name := cmp.Or(f.RedactedName, f.Name)
	if (f.Value == "1" || f.Value == "") && change.TokenMask.MatchString(name) && change.TokenMask.ReplaceAllString(name, "") == "" {
		return change.Mask
	}
	return f.Name
}

func withoutInnerTokens(f change.Field) string {
	value := f.Value
	if f.Type != "" || !strings.ContainsAny(value, `?&{<"`) {
		return value
	}
	for _, token := range signs.TokensIn("", value, signs.FromField) {
		if token != f.Value {
			value = strings.ReplaceAll(value, token, "")
		}
	}
	return value
}

var callID = regexp.MustCompile(`^((?:\[\d+\]\.|\d+\.)?)id$`)

// isCallNumber reports whether a field is the counter of a JSON-RPC call, whose record is named in its params.
func isCallNumber(f change.Field, all []change.Field) bool {
	found := callID.FindStringSubmatch(f.Name)
	if found == nil || !f.InJSON {
		return false
	}
	has := func(member string) bool {
		return slices.ContainsFunc(all, func(other change.Field) bool {
			rest, isMember := strings.CutPrefix(other.Name, found[1]+member)
			return isMember && (rest == "" || rest[0] == '.' || rest[0] == '[')
		})
	}
	return has("method") && (has("params") || has("jsonrpc"))
}
