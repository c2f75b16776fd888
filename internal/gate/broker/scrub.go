package broker

import (
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unsafe"
)

// redacted means nothing special in HTML, JSON or a URL.
const redacted = "REDACTED_SECRET"

type replacement struct{ secret, with string }

// A Scrubber replaces secrets, however they are escaped. It never changes.
type Scrubber struct {
	needles     []needle
	maskPrivate func(string) string // may be nil
	// starts marks each pair of bytes that a secret can begin with, so that most bytes cost one look-up.
	starts [1 << 16 / 64]uint64
}

type needle struct {
	pattern pattern
	with    string
}

func newScrubber(replacements []replacement) *Scrubber {
	s := &Scrubber{}
	slices.SortFunc(replacements, func(a, b replacement) int { return len(b.secret) - len(a.secret) })
	for _, r := range replacements {
		if r.secret == "" {
			continue
		}
		for _, p := range patterns(r.secret) {
			s.needles = append(s.needles, needle{p, r.with})
			s.markStarts(p)
		}
	}
	return s
}

func (s *Scrubber) markStarts(p pattern) {
	mark := func(a, b byte) { s.starts[int(a)<<2|int(b)>>6] |= 1 << (b & 63) }
	for _, first := range p[0] {
		switch {
		case len(first) > 1:
			mark(first[0], first[1])
		case len(p) > 1:
			for _, second := range p[1] {
				mark(first[0], second[0])
			}
		default:
			for b := range 256 {
				mark(first[0], byte(b))
			}
		}
	}
}

// Idle reports whether there is nothing to scrub.
func (s *Scrubber) Idle() bool { return len(s.needles) == 0 }

// scrub appends data to out. Unless final, it keeps back an ending that may be the start of a secret.
func (s *Scrubber) scrub(out, data []byte, final bool) (scrubbed, kept []byte) {
	copied := 0
	for i := 0; i < len(data); i++ {
		if !s.mayStart(data, i) {
			continue
		}
		for _, n := range s.needles {
			length, partial := n.pattern.match(data[i:])
			if partial && !final {
				return append(out, data[copied:i]...), data[i:]
			}
			if length > 0 {
				out = append(append(out, data[copied:i]...), n.with...)
				copied = i + length
				i = copied - 1
				break
			}
		}
	}
	return append(out, data[copied:]...), nil
}

// String scrubs text that will be shown or stored.
func (s *Scrubber) String(text string) string {
	if text = s.Wire(text); s.maskPrivate != nil {
		return s.maskPrivate(text)
	}
	return text
}

// Wire scrubs text that goes to the page, which may keep a person's private texts.
func (s *Scrubber) Wire(text string) string {
	if s.Idle() {
		return text
	}
	out, _ := s.scrub(nil, []byte(text), true)
	return string(out)
}

// Finds reports whether text has a secret. It copies nothing, so text may be large.
func (s *Scrubber) Finds(text string) bool {
	data := unsafe.Slice(unsafe.StringData(text), len(text))
	for i := 0; i < len(data) && !s.Idle(); i++ {
		if s.mayStart(data, i) && slices.ContainsFunc(s.needles, func(n needle) bool {
			length, _ := n.pattern.match(data[i:])
			return length > 0
		}) {
			return true
		}
	}
	return false
}

func (s *Scrubber) mayStart(data []byte, i int) bool {
	return i+1 == len(data) || s.starts[int(data[i])<<2|int(data[i+1])>>6]&(1<<(data[i+1]&63)) != 0
}

// Header scrubs every value of a header in place.
func (s *Scrubber) Header(header http.Header) {
	for _, values := range header {
		for i, value := range values {
			values[i] = s.Wire(value)
		}
	}
}

// Reader scrubs a stream without waiting for its end.
func (s *Scrubber) Reader(source io.Reader) io.Reader {
	if s.Idle() {
		return source
	}
	return &scrubReader{scrubber: s, source: source}
}

type scrubReader struct {
	scrubber    *Scrubber
	source      io.Reader
	kept, ready []byte
	err         error
}

func (r *scrubReader) Read(p []byte) (int, error) {
	for len(r.ready) == 0 && r.err == nil && len(p) > 0 {
		var n int
		n, r.err = r.source.Read(p)
		// A broken stream keeps its ending back: half a secret is still a leak.
		r.ready, r.kept = r.scrubber.scrub(nil, append(r.kept, p[:n]...), errors.Is(r.err, io.EOF))
	}
	n := copy(p, r.ready)
	if r.ready = r.ready[n:]; len(r.ready) > 0 {
		return n, nil
	}
	return n, r.err
}

// ScrubberOf returns a scrubber of these secrets, which may be empty.
func ScrubberOf(secrets ...string) *Scrubber {
	var all []replacement
	for _, secret := range secrets {
		all = append(all, replacement{secret, redacted})
	}
	return newScrubber(all)
}

var standIn = regexp.MustCompile(redacted + `|` + aliasPrefix + `[a-z2-7]{26}`)

// HoldsStandIn reports whether text contains a scrubber's replacement for a secret.
func HoldsStandIn(text string) bool {
	return (strings.Contains(text, redacted) || strings.Contains(text, aliasPrefix)) && standIn.MatchString(text)
}
