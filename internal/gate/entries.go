package gate

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/policy/signs"
)

// An Entry is something that the agent put into a field.
type Entry struct {
	// Field names it for the agent, as in textbox "Note".
	Field, Text string
	// Search is set if the field only searches or filters.
	Search bool
}

type entry struct {
	field  string
	search bool
	// whole and probes are the text and parts of it, as normalised by letters.
	whole  string
	probes []string
	// words are the first of a free text, which a write would have to carry as they are.
	words  []string
	unsent bool
	// braces is set if this, or anything typed into the field before it, could begin a GraphQL document.
	braces bool
}

// entries are the latest, by which a late request is known as the agent's.
type entries []*entry

const (
	maxEntries = 100
	// A probe is short enough to lie between two tags of an editor's markup, and long enough not to turn up by chance.
	minProbe, maxProbe = 4, 20
	// maxSearched is the longest value that is searched. A longer one is taken to carry what was entered.
	maxSearched = 1 << 20
)

// letters reduces text to what survives markup, escaping and formatting.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

func (all *entries) add(added []Entry) {
	for _, e := range added {
		firstLine, _, _ := strings.Cut(strings.TrimSpace(e.Text), "\n")
		longestWord := slices.MaxFunc(append(strings.Fields(e.Text), ""), func(a, b string) int { return len(a) - len(b) })
		kept := &entry{field: e.Field, search: e.Search, unsent: !e.Search, words: freeWords(e), braces: strings.Contains(e.Text, "{")}
		for _, earlier := range *all {
			if earlier.field == e.Field { // its text may have been replaced
				earlier.words, kept.braces = nil, kept.braces || earlier.braces
			}
		}
		for _, part := range []string{firstLine, longestWord} {
			if probe := []rune(letters(fault.Clip(part, 10*maxProbe))); len(string(probe)) >= minProbe {
				kept.probes = append(kept.probes, string(probe[:min(len(probe), maxProbe)]))
			}
		}
		if kept.probes == nil {
			kept.whole = letters(e.Text)
		}
		*all = append((*all)[max(0, len(*all)+1-maxEntries):], kept)
	}
}

// in yields each entry that the request has, and the field that has it. Without short, an entry of a character or two never counts.
func (all entries) in(r request, short bool) iter.Seq2[*entry, change.Field] {
	return func(yield func(*entry, change.Field) bool) {
		for i := 0; i < len(r.change.Fields) && len(all) > 0; i++ {
			f := r.change.Fields[i]
			if f.In == change.InHeader {
				continue
			}
			value, tooLong := "", len(f.Value) > maxSearched
			if !tooLong {
				value = letters(wire.Unescape(f.Value))
			}
			for _, e := range all {
				found := tooLong || short && e.whole != "" && e.whole == value || slices.ContainsFunc(e.probes, func(probe string) bool { return strings.Contains(value, probe) })
				if found && !yield(e, f) {
					return
				}
			}
		}
	}
}

// carriedBy reports whether the request has an entry, and whether all that it has are a search's.
func (all entries) carriedBy(r request, short bool) (carries, isSearch bool) {
	for e, f := range all.in(r, short) {
		if carries = true; !e.search && (f.In != change.InQuery || !signs.IsSearchField(signs.Field{Name: f.Name})) {
			return true, false
		}
	}
	return carries, carries
}

func (all entries) noteCarried(r request) {
	for e := range all.in(r, true) {
		e.unsent = false
	}
	for _, e := range all { // a choice or a tick has no text to know it by
		e.unsent = e.unsent && (e.probes != nil || e.whole != "" || r.URL.Query == "" && len(r.Body) == 0)
	}
}

func (all entries) takeUnsent() (fields []string) {
	for _, e := range all {
		if e.unsent && !slices.Contains(fields, e.field) {
			fields = append(fields, e.field)
		}
		e.unsent = false
	}
	return fields
}

// typed reports whether a GraphQL document has text from a field into which the agent typed one.
func (all entries) typed(document string) bool {
	text := letters(document)
	return slices.ContainsFunc(all, func(e *entry) bool {
		return e.braces && (e.whole != "" && strings.Contains(text, e.whole) || slices.ContainsFunc(e.probes, func(probe string) bool { return strings.Contains(text, probe) }))
	})
}
