package change

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"interlock/internal/policy/signs"
)

// An entry is all that a write says under one name.
type entry struct {
	value         string
	shown, chosen bool
	// changed is set if it is among the write's changes, and command if it says what is to be done.
	changed, command bool
}

// entries leaves out what differs each time that a page makes the same write.
func entries(fields []Field) map[string]entry {
	byName := map[string]entry{}
	for _, f := range fields {
		value := strings.ToLower(strings.Join(strings.Fields(f.Value), " "))
		shown := !f.Hidden && (f.Label != "" || f.Options != nil)
		volatile := signs.IsVolatileName(f.Name) || f.Hidden && signs.IsVolatileValue(value) && !signs.IsIdentifierName(f.Name)
		if f.In == InHeader || value == "" || !shown && volatile {
			continue
		}
		e := byName[f.Name]
		byName[f.Name] = entry{strings.TrimSpace(e.value + " " + value), e.shown || shown, e.chosen || f.Options != nil, e.changed || f.Changed, e.command || f.Command || f.Button}
	}
	return byName
}

// Essence is equal for writes that differ only in tokens, order, spacing and letter case.
func Essence(fields []Field) string {
	var parts []string
	byName := entries(fields)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		parts = append(parts, name, byName[name].value)
	}
	return Hash(parts...)
}

// NearCopy reports whether two writes to one place are about the same thing and say much the same.
// Typed text decides it, since any two writes from one form share its defaults.
func NearCopy(a, b []Field) bool {
	first, second := entries(a), entries(b)
	names := maps.Clone(first)
	maps.Copy(names, second)
	knowsChanges := slices.ContainsFunc(slices.Concat(a, b), func(f Field) bool { return f.Changed })
	var same, sameTexts, otherTexts, adjusted int
	for name := range names {
		x, y := first[name], second[name]
		shown, typed := x.shown || y.shown, !x.chosen && !y.chosen
		identifies := typed && signs.IsIdentifierName(name)
		isText := typed && (identifies || strings.ContainsFunc(x.value, unicode.IsLetter) && strings.ContainsFunc(y.value, unicode.IsLetter))
		switch alike := x.value == y.value || isText && sameWords(x.value, y.value); {
		case !alike && (x.command || y.command) && (!shown || signs.LeaningOf(name+" "+x.value) != signs.Unclear || x.value != "" && y.value != ""): // another act
			return false
		case !alike && isText && shown && signs.IsTitleName(name): // another record
			return false
		case alike && shown:
			same++
			if isText && (x.changed || y.changed || !knowsChanges) {
				sameTexts++
			}
		case alike:
		case !shown, identifies && x.value != "" && y.value != "": // another record
			return false
		case isText && !identifies:
			otherTexts++
		default: // a number, a choice, or a field that only one of them fills
			adjusted++
		}
	}
	return otherTexts+adjusted == 0 || sameTexts > 0 && 3*otherTexts <= sameTexts && adjusted <= same
}

// sameWords reports whether at least four in five of the texts' words are shared.
func sameWords(a, b string) bool {
	apart := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	first, second := strings.FieldsFunc(a, apart), strings.FieldsFunc(b, apart)
	unmatched, shared := map[string]int{}, 0
	for _, word := range first {
		unmatched[word]++
	}
	for _, word := range second {
		if unmatched[word]--; unmatched[word] >= 0 {
			shared++
		}
	}
	return 5*2*shared >= 4*(len(first)+len(second))
}
