package computer

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"interlock/api"
)

const maxWords, maxFound = 8, 20

// find answers a description, such as "the add to cart button", with the lines that have most of its rarer words.
// If no control has any, it gives the whole view, from which the model can choose.
func (t *turn) find(ctx context.Context, description string) *api.Result {
	terms := strings.FieldsFunc(strings.ToLower(description), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
	slices.SortStableFunc(terms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	terms = slices.Compact(terms)
	terms = terms[:min(len(terms), maxWords)]
	var r *api.Result
	var lines []string
	for _, term := range slices.Compact(append([]string{strings.ToLower(description)}, terms...)) {
		if r = t.observe(ctx, api.ObserveArgs{Find: term}); r.Error != nil {
			return r
		}
		for line := range strings.Lines(r.View) {
			if line = strings.TrimSpace(line); !strings.HasPrefix(line, "(") && !slices.Contains(lines, line) { // those are the view's notes
				lines = append(lines, line)
			}
		}
	}
	best := rank(lines, terms)
	if !slices.ContainsFunc(best, func(line string) bool { return strings.Contains(line, "[ref=") }) {
		return t.observe(ctx, api.ObserveArgs{})
	}
	r.View = strings.Join(best, "\n") + "\n(the best matches for its words, best first; read_page shows the rest)"
	return r
}

func rank(lines, terms []string) []string {
	score := map[string]float64{}
	for _, term := range terms {
		having := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !strings.Contains(strings.ToLower(line), term) })
		for _, line := range having {
			score[line] += 1 + 1/float64(len(having))
		}
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return score[line] == 0 })
	slices.SortStableFunc(lines, func(a, b string) int { return cmp.Compare(score[b], score[a]) })
	return lines[:min(len(lines), maxFound)]
}
