package replay

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/policy/signs"
)

// A Version is a write as its approver is shown it.
type Version struct {
	Summary string
	Subject api.Subject
	Changes []api.Change
	Fields  []change.Field
}

// A Comparison is how a replayed write differs from the approved one.
type Comparison struct {
	// Differences is empty only if it is the same write. An agent may read them.
	Differences []fault.Difference
	// SameRecord is set if it is still a write to the same record, and so may be offered in the other's place.
	SameRecord bool
	// Suspects is set if it differs in nothing but these fields, which look random and name no record or revision. See Renewed.
	Suspects []Token
}

// Compare sets a replayed request, made under an account, against the approved one.
func (m Match) Compare(was, now Version, c change.Change, account string) Comparison {
	var told []fault.Difference
	if account != m.Account {
		told = append(told, fault.Difference{Kind: fault.OfAccount, Name: "The sign-in", Expected: "under one name", Seen: "under another"})
	}
	sameRoute, sameText := RouteOf(c) == m.Route, sameRecord(was.Subject.Record, now.Subject.Record)
	if !sameRoute {
		told = append(told, difference(fault.OfRequest, "The address", was.Summary, now.Summary, false))
	}
	if !sameText {
		told = append(told, difference(fault.OfRecord, "The record", was.Subject.Record, now.Subject.Record, false))
	}
	if was.Subject.Question != now.Subject.Question {
		told = append(told, difference(fault.OfConfirmation, "The question", was.Subject.Question, now.Subject.Question, false))
	}
	//without:earlier-values now.Changes = was.Changes
	told = append(told, compareChanges(was.Changes, now.Changes)...)
	result := Comparison{Differences: told, SameRecord: sameRoute}
	//without:replay-match return result
	if m.Covers(c) {
		return result
	}
	pairs := m.differingFields(was.Fields, now.Fields)
	for _, p := range pairs {
		f := p.either()
		result.Differences = append(result.Differences, difference(fault.OfField, cmp.Or(f.Label, f.Name), shown(p.was), shown(p.now), f.Private || f.Masked))
		namesOne := ownID.MatchString(f.Name) || !sameText && !signs.MayBeRevision(f.Name)
		result.SameRecord = result.SameRecord && (isEntered(f) || !namesOne)
		if p.was != nil && p.now != nil && looksRandom(*p.was) && looksRandom(*p.now) && !signs.NamesRecord(f.Name) && !signs.MayBeRevision(f.Name) {
			result.Suspects = append(result.Suspects, Token{In: f.In, Name: nameOf(f)})
		}
	}
	if pairs == nil && sameRoute {
		result.Differences = append(result.Differences, fault.Difference{Kind: fault.OfRequest, Name: "The fields' order, or a masked value,", Expected: "as approved", Seen: "different"})
	}
	if len(result.Suspects) != len(result.Differences) {
		result.Suspects = nil
	}
	return result
}

func looksRandom(f change.Field) bool { return !isEntered(f) && (f.Token || signs.IsUUID(f.Value)) }

// Renewed returns the suspects if each differs between two replays in a row, and else nothing.
// A revision or a record's id is the same in both, however much it differs from the one that was approved.
func Renewed(suspects []Token, first, second change.Change) []Token {
	for _, suspect := range suspects {
		is := func(f change.Field) bool { return f.In == suspect.In && nameOf(f) == suspect.Name }
		i, j := slices.IndexFunc(first.Fields, is), slices.IndexFunc(second.Fields, is)
		if i < 0 || j < 0 || first.Fields[i].Value == second.Fields[j].Value {
			return nil
		}
	}
	return suspects
}

var ownID = regexp.MustCompile(`(?i)^(ids?|uuid|pk)(\[\d*\])?$`)

// Explain returns the first differences in a sentence.
func Explain(differences []fault.Difference) string {
	const most = 5
	var parts []string
	for _, d := range differences[:min(len(differences), most)] {
		parts = append(parts, fmt.Sprintf("%s was %s, and is now %s", d.Name, d.Expected, d.Seen))
	}
	if more := len(differences) - most; more > 0 {
		parts = append(parts, fmt.Sprintf("%d more differ", more))
	}
	return strings.Join(parts, "; ") + "."
}

func difference(kind, name, was, now string, private bool) fault.Difference {
	if private {
		return fault.Difference{Kind: kind, Name: name, Expected: "one masked value", Seen: "another"}
	}
	was, now = fromFirstDifference(was, now)
	return fault.Difference{Kind: kind, Name: name, Expected: fault.Quoted(was), Seen: fault.Quoted(now)}
}

// fromFirstDifference cuts the long start that two texts share, or both would be quoted alike.
func fromFirstDifference(a, b string) (_, _ string) {
	const context = 40
	x, y, shared := []rune(a), []rune(b), 0
	for shared < min(len(x), len(y)) && x[shared] == y[shared] {
		shared++
	}
	if shared < 2*context {
		return a, b
	}
	return "…" + string(x[shared-context:]), "…" + string(y[shared-context:])
}

// sameRecord passes over a cell that told how long ago something was.
func sameRecord(was, now string) bool {
	cells := func(text string) []string { return strings.Split(strings.ReplaceAll(text, "; ", " | "), " | ") }
	return slices.EqualFunc(cells(was), cells(now), func(a, b string) bool { return a == b || signs.IsRelativeTime(a) && signs.IsRelativeTime(b) })
}

// compareChanges finds what someone else has done to the very values that the write sets, which its fields cannot show.
func compareChanges(was, now []api.Change) (differences []fault.Difference) {
	now = slices.Clone(now)
	for _, old := range was {
		i := slices.IndexFunc(now, func(c api.Change) bool { return c.Label == old.Label })
		switch {
		case i < 0:
			differences = append(differences, fault.Difference{Kind: fault.OfRecord, Name: old.Label, Expected: "to be changed", Seen: "not changed by this write"})
			continue
		case now[i].Before != old.Before:
			differences = append(differences, difference(fault.OfRecord, old.Label, old.Before, now[i].Before, old.Private || now[i].Private))
		}
		now = slices.Delete(now, i, i+1)
	}
	for _, added := range now {
		differences = append(differences, fault.Difference{Kind: fault.OfRecord, Name: added.Label, Expected: "not to be changed", Seen: "changed by this write"})
	}
	return differences
}

// A pair is one field in two versions. Either may lack it.
type pair struct{ was, now *change.Field }

func (p pair) either() change.Field {
	f := *cmp.Or(p.was, p.now)
	if p.now != nil {
		f.Private, f.Masked = f.Private || p.now.Private, f.Masked || p.now.Masked
	}
	return f
}

func shown(f *change.Field) string {
	if f == nil {
		return ""
	}
	return cmp.Or(f.Option, f.Value)
}

// differingFields pairs fields by name, and those of one name in their order.
func (m Match) differingFields(was, now []change.Field) (pairs []pair) {
	key := func(f *change.Field) string { return f.In + " " + nameOf(*f) }
	unpaired := map[string][]*change.Field{}
	for i := range now {
		unpaired[key(&now[i])] = append(unpaired[key(&now[i])], &now[i])
	}
	for i := range was {
		p := pair{was: &was[i]}
		if same := unpaired[key(p.was)]; len(same) > 0 {
			p.now, unpaired[key(p.was)] = same[0], same[1:]
		}
		if p.now == nil || m.comparable(*p.was) != m.comparable(*p.now) {
			pairs = append(pairs, p)
		}
	}
	for i := range now {
		if slices.Contains(unpaired[key(&now[i])], &now[i]) {
			pairs = append(pairs, pair{now: &now[i]})
		}
	}
	return pairs
}

// comparable returns what must be equal of a field whose tokens have been masked.
func (m Match) comparable(f change.Field) string {
	switch token := m.tokenFor(f); {
	case token == nil:
		return f.Value
	case token.Inside:
		return change.TokenMask.ReplaceAllString(f.Value, "")
	}
	return ""
}
