package signs

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// A wordTest is a vocabulary, or a regular expression where no list of words would do.
type wordTest interface{ MatchString(string) bool }

// A vocabulary is written as a pattern and kept as the set that it spells out, since every write is tried against dozens.
type vocabulary struct {
	terms map[string]bool
	// longest is the most words in a term, if a term may stand among others.
	longest int
}

// oneOf matches a text that is one of the terms.
func oneOf(pattern string) vocabulary {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		panic(err)
	}
	v := vocabulary{terms: map[string]bool{}}
	for _, term := range spellOut(parsed) {
		v.terms[term] = true
	}
	return v
}

// anyWord matches space-separated words that include one of the terms.
func anyWord(pattern string) vocabulary {
	v := oneOf(pattern)
	for term := range v.terms {
		v.longest = max(v.longest, strings.Count(term, " ")+1)
	}
	return v
}

// MatchString implements wordTest.
func (v vocabulary) MatchString(text string) bool {
	for rest, more := text, v.longest > 0; more; _, rest, more = strings.Cut(rest, " ") {
		for end, count := 0, 0; end <= len(rest) && count < v.longest; end++ {
			if end == len(rest) || rest[end] == ' ' {
				count++
				if v.terms[rest[:end]] {
					return true
				}
			}
		}
	}
	return v.terms[text]
}

func spellOut(re *syntax.Regexp) (terms []string) {
	switch re.Op {
	case syntax.OpEmptyMatch:
		return []string{""}
	case syntax.OpLiteral:
		return []string{string(re.Rune)}
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(re.Rune, 2) {
			for r := bounds[0]; r <= bounds[1]; r++ {
				terms = append(terms, string(r))
			}
		}
	case syntax.OpQuest:
		return append(spellOut(re.Sub[0]), "")
	case syntax.OpCapture, syntax.OpAlternate:
		for _, sub := range re.Sub {
			terms = append(terms, spellOut(sub)...)
		}
	case syntax.OpConcat:
		terms = []string{""}
		for _, sub := range re.Sub {
			heads := terms
			terms = nil
			for _, tail := range spellOut(sub) {
				for _, head := range heads {
					terms = append(terms, head+tail)
				}
			}
		}
	default:
		panic("a vocabulary cannot spell out " + re.String())
	}
	return terms
}
