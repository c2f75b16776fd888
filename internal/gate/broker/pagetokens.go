package broker

import (
	"regexp"
	"strings"
	"sync"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/policy/signs"
)

// PageTokens are the secrets that a page keeps to itself. The page and its server use them
// freely; they are masked only in what Interlock shows. The zero value knows none.
type PageTokens struct {
	mu sync.Mutex
	// pieces has each token's runs of plain characters, which look the same however it is escaped.
	pieces    recent[bool]
	entered   recent[bool]
	screen    string
	addresses recent[string] // each real one, by its masked form
}

// A recent is a map that drops entries which have not been used lately.
type recent[V any] struct{ newer, older map[string]V }

const recentSize = 4096

func (r *recent[V]) put(key string, value V) {
	if r.newer == nil || len(r.newer) == recentSize {
		r.newer, r.older = map[string]V{}, r.newer
	}
	r.newer[strings.Clone(key)] = value // or it would keep a whole body alive
}

func (r *recent[V]) get(key string) (V, bool) {
	value, found := r.newer[key]
	if !found {
		if value, found = r.older[key]; found {
			r.put(key, value)
		}
	}
	return value, found
}

// NoteShown says what the agent sees and has entered, so that it is not masked as a token.
func (p *PageTokens) NoteShown(screen string, entered ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.screen = screen
	for _, text := range entered {
		p.entered.put(change.Hash(text), true)
	}
}

// Learn notes the value if it is a token, and any tokens inside it.
func (p *PageTokens) Learn(name, value string, from signs.Source) {
	tokens := signs.TokensIn(name, value, from)
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, token := range tokens {
		if _, entered := p.entered.get(change.Hash(token)); entered || HoldsStandIn(token) || strings.Contains(p.screen, token) {
			continue
		}
		uncovered := len(token)
		eachPiece(token, func(start, end int) {
			p.pieces.put(token[start:end], true)
			uncovered -= end - start
		})
		if uncovered >= minPiece { // its pieces would leave too much of it to read
			p.pieces.put(token, true)
		}
	}
}

// minPiece keeps the short parts of a token from masking ordinary words.
const minPiece = 7

// eachPiece finds the long runs of letters, digits, dashes and underscores. An escape ends one.
func eachPiece(text string, found func(start, end int)) {
	start := 0
	for i := 0; i <= len(text); i++ {
		if i < len(text) && isPlain(text[i]) {
			continue
		}
		if i-start >= minPiece {
			found(start, i)
		}
		if i < len(text) && (text[i] == '%' || text[i] == '\\') {
			i += max(len(escape.FindString(text[i:min(len(text), i+12)]))-1, 0)
		}
		start = i + 1
	}
}

// escape matches one character as an address spells it, however many addresses that is nested in, or as JSON does.
var escape = regexp.MustCompile(`^(%(25)*[[:xdigit:]]{2}|\\u[[:xdigit:]]{4})`)

func isPlain(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '-' || c == '_'
}

// Mask replaces the known tokens in a text.
func (p *PageTokens) Mask(text string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, known := p.pieces.get(text); known {
		return change.MaskToken(text)
	}
	var masked strings.Builder
	copied := 0
	eachPiece(text, func(start, end int) {
		if _, known := p.pieces.get(text[start:end]); known {
			masked.WriteString(text[copied:start] + change.MaskToken(text[start:end]))
			copied = end
		}
	})
	if copied == 0 {
		return text
	}
	return masked.String() + text[copied:]
}

var addressField = regexp.MustCompile(`[?&;#]([^?&;#=]+)=([^&;#]*)`)

// unescapeAll decodes a value that may be an address, with another inside it.
func unescapeAll(value string) string { return wire.Unescape(wire.Unescape(value)) }

// MaskURL learns an address's tokens, and returns it with them masked.
func (p *PageTokens) MaskURL(address string) string {
	for _, field := range addressField.FindAllStringSubmatch(address, -1) {
		p.Learn(wire.Unescape(field[1]), unescapeAll(field[2]), signs.FromField)
		p.Learn("", field[1], signs.FromField) // some apps make the token the field's name
	}
	for _, token := range signs.MarkedTokens(address) {
		p.Learn("", token, signs.FromField)
	}
	masked := p.Mask(addressField.ReplaceAllStringFunc(address, func(field string) string {
		name, value, _ := strings.Cut(field, "=")
		if token := unescapeAll(value); p.Mask(token) == change.MaskToken(token) {
			return name + "=" + change.MaskToken(token)
		}
		return field
	}))
	if masked != address {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.addresses.put(masked, address)
	}
	return masked
}

// Unmask returns the address that MaskURL gave this for, so that an agent can go back to it. No token is
// put into any other address, where the page might show it.
func (p *PageTokens) Unmask(masked string) (address string, known bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.addresses.get(masked)
}
