package broker

import (
	"encoding/json"
	"maps"
	"net/http"
	"path"
	"slices"

	"interlock/internal/change"
	"interlock/internal/change/wire"
)

// minTyped keeps a slip of one or two keys from being scrubbed out of every page.
const minTyped = 4

// Learn makes a secret of what a person typed into a credential's field. It replaces
// beginning, which was learned while the rest was yet to come and may be an ordinary word.
func (b *Broker) Learn(typed, beginning string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if i := slices.Index(b.typed, beginning); i >= 0 {
		b.typed, b.scrub = slices.Delete(b.typed, i, i+1), nil
	}
	if len(typed) >= minTyped && !b.forgotten && !slices.Contains(b.typed, typed) {
		b.typed, b.scrub = append(b.typed, typed), nil
	}
}

// CarriesTyped reports whether the body holds such a secret, as one whole field.
func (b *Broker) CarriesTyped(c change.Change) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.ContainsFunc(c.Fields, func(f change.Field) bool { return f.In == change.InBody && slices.Contains(b.typed, f.Value) })
}

// A setCookie is a cookie as its server set it.
type setCookie struct {
	Origin string `json:"origin"`
	Line   string `json:"line"`
}

const maxRemembered = 200

// remember is called with each real Set-Cookie line.
func (b *Broker) remember(from wire.URL, line string) {
	parsed, err := http.ParseSetCookie(line)
	if err != nil || len(b.set) >= maxRemembered {
		return
	}
	if parsed.Path == "" { // it will be set again from another page
		parsed.Path = path.Dir(from.Path)
		line += "; Path=" + parsed.Path
	}
	b.set[from.Origin()+" "+parsed.Name+" "+parsed.Path] = setCookie{from.Origin(), line}
}

// Export returns the real cookies of the origins that admits is true of, for Import in a later session.
func (b *Broker) Export(admits func(wire.URL) bool) json.RawMessage {
	b.mu.Lock()
	defer b.mu.Unlock()
	cookies := slices.DeleteFunc(slices.Collect(maps.Values(b.set)), func(c setCookie) bool {
		u, err := wire.ParseURL(c.Origin)
		return err != nil || !admits(u)
	})
	exported, _ := json.Marshal(cookies) // plain data
	return exported
}

// Import takes the cookies of a kept sign-in. The browser gets each origin's by Owed.
func (b *Broker) Import(exported json.RawMessage) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return json.Unmarshal(exported, &b.owed)
}

// Owed returns, once, a header that sets an origin's imported cookies, with the usual aliases. It is nil if there are none.
func (b *Broker) Owed(to wire.URL) (header http.Header) {
	b.mu.Lock()
	b.owed = slices.DeleteFunc(b.owed, func(c setCookie) bool {
		if c.Origin == to.Origin() {
			header = http.Header{"Set-Cookie": append(header["Set-Cookie"], c.Line)}
		}
		return c.Origin == to.Origin()
	})
	b.mu.Unlock()
	b.AliasCookies(to, header)
	return header
}

// WasSet reports whether a server, and not a script, has set a cookie of this name.
func (b *Broker) WasSet(name string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, c := range b.set {
		if own, _ := splitCookie(c.Line); own == name {
			return true
		}
	}
	return false
}
