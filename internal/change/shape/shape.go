// Package shape says what is the same in every request of one kind: its address, the names of its fields,
// and the values that say what is to be done. What was typed, ids, tokens and times may vary.
package shape

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/lib/glob"
	"interlock/internal/policy/signs"
)

// A Shape is a kind of request.
type Shape struct {
	// Request is a method and an address. In its path, {id} is any record's id, and * any one name.
	Request string `json:"request" yaml:"request"`
	// Fixed has the values that the request must have, by field. In a value, * is any text.
	Fixed map[string][]string `json:"fixed,omitempty" yaml:"fixed,omitempty"`
	// Free names the other top-level fields that it may have.
	Free []string `json:"free,omitempty" yaml:"free,omitempty,flow"`
}

const anyID, anyName = "{id}", "*"

// firstSegment is where a path begins among the parts of Request: after the scheme, an empty part and the host.
const firstSegment = 3

// Key is equal for equal shapes.
func (s Shape) Key() string {
	text, _ := json.Marshal(s) // plain data, with its keys sorted
	return change.Hash(string(text))[:24]
}

// Commands returns the fixed values as name=value, in order.
func (s Shape) Commands() (all []string) {
	for _, name := range slices.Sorted(maps.Keys(s.Fixed)) {
		for _, value := range s.Fixed[name] {
			all = append(all, name+"="+value)
		}
	}
	return all
}

// String says the shape in words.
func (s Shape) String() string {
	text := s.Request
	if address, isMessage := strings.CutPrefix(text, wire.Socket+" "); isMessage {
		text = "A socket message to " + address
	}
	if commands := s.Commands(); commands != nil {
		text += " with " + strings.Join(commands, ", ")
	}
	return text
}

// Matches reports whether a request is of this shape.
func (s Shape) Matches(r Sample) bool {
	return !r.opaque && s.admits(r.Request, r.names()) && s.isWithin(r.values, glob.Match) && s.allows(r.commands)
}

// Covers reports whether every request of another shape is of this one, as far as what was fixed of it tells.
func (s Shape) Covers(other Shape) bool {
	return s.admits(other.Request, other.names()) && s.isWithin(other.Fixed, glob.Match) && s.allows(other.Fixed)
}

// CouldMatch reports whether a write, as Sample.Kept gave it, could be of this shape. It errs towards true.
func (s Shape) CouldMatch(write Shape) bool {
	known := Shape{Fixed: maps.Clone(s.Fixed)}
	maps.DeleteFunc(known.Fixed, func(name string, _ []string) bool { return slices.Contains(write.Free, name) })
	return s.admits(write.Request, write.names()) && known.isWithin(write.Fixed, func(pattern, value string) bool {
		return glob.Match(pattern, value) || value == anyName || value == digest(pattern) || isDigest(value) && strings.Contains(pattern, anyName)
	})
}

// admits reports whether an address, and the names of its fields, are the shape's.
func (s Shape) admits(request string, names []string) bool {
	own := s.names()
	return slices.EqualFunc(strings.Split(s.Request, "/"), strings.Split(request, "/"), func(pattern, part string) bool {
		return pattern == part || isDigest(part) && digest(pattern) == part || pattern == anyName && signs.LeaningOf(part) != signs.Writes
	}) && !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(own, name) })
}

// names returns all the top-level names.
func (s Shape) names() []string {
	names := slices.Clone(s.Free)
	for name := range s.Fixed {
		if !strings.HasPrefix(name, headerPrefix) {
			names = append(names, topOf(name))
		}
	}
	return names
}

// isWithin reports whether each fixed value is among these, and no other value stands under its name.
func (s Shape) isWithin(values map[string][]string, match func(pattern, value string) bool) bool {
	for name, patterns := range s.Fixed {
		for _, pattern := range patterns {
			if !slices.ContainsFunc(values[name], func(value string) bool { return match(pattern, value) }) {
				return false
			}
		}
		for _, value := range values[name] {
			if !slices.ContainsFunc(patterns, func(pattern string) bool { return match(pattern, value) }) {
				return false
			}
		}
	}
	return true
}

// allows reports whether the shape has fixed each of these commands.
func (s Shape) allows(commands map[string][]string) bool {
	for name := range commands {
		if s.Fixed[name] == nil {
			return false
		}
	}
	return true
}

// Family returns the shape for every kind of record, as model.*.read is of model.party.read.
// It reports false unless the shape ends in a word for reading, which then stays fixed.
func (s Shape) Family() (family Shape, found bool) {
	family = Shape{Request: s.Request, Fixed: maps.Clone(s.Fixed), Free: s.Free}
	for name, values := range s.Fixed {
		parts := strings.Split(values[0], ".")
		if last := len(parts) - 1; len(values) == 1 && last > 0 && isRead(values[0]) && !strings.Contains(values[0], anyName) {
			module := anyName
			if last > 1 {
				module = parts[0] + "." + anyName
			}
			family.Fixed[name], found = []string{module + "." + parts[last]}, true
		}
	}
	parts := strings.Split(s.Request, "/")
	if last := len(parts) - 1; last > firstSegment && signs.LeaningOf(parts[last]) == signs.Reads && parts[last-1] != anyID && parts[last-1] != anyName {
		parts[last-1] = anyName
		family.Request, found = strings.Join(parts, "/"), true
	}
	return family, found
}

func isRead(command string) bool {
	leaning := signs.LeaningOf(command)
	return leaning == signs.Reads || leaning == signs.Opens && !strings.HasSuffix(command, ".edit") && !strings.HasSuffix(command, ".new")
}

// Noun says what kind of read it is, such as "search".
func (s Shape) Noun() string {
	for _, text := range append(s.Commands(), s.Request[strings.LastIndex(s.Request, "/")+1:]) {
		if noun := signs.ReadNoun(text); noun != "" {
			return noun
		}
	}
	return "read"
}

// Merge joins shapes that differ only in the names that may vary.
func Merge(shapes []Shape) (merged []Shape) {
	for _, s := range shapes {
		i := slices.IndexFunc(merged, func(known Shape) bool {
			return known.Request == s.Request && maps.EqualFunc(known.Fixed, s.Fixed, slices.Equal)
		})
		if i < 0 {
			merged = append(merged, s)
		} else {
			merged[i].Free = sortedSet(slices.Concat(merged[i].Free, s.Free))
		}
	}
	return merged
}

func sortedSet(all []string) []string { return slices.Compact(slices.Sorted(slices.Values(all))) }
