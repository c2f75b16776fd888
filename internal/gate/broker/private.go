package broker

import (
	"regexp"
	"slices"
	"strings"
)

// Private texts are what a person typed into ordinary fields while signing in: a name, or a password
// in the wrong box. The page and the app keep them, since a name must work. We never show them.

// SetPrivate replaces the private texts.
func (b *Broker) SetPrivate(texts []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.forgotten {
		b.private, b.scrub = slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return len(text) < minTyped }), nil
	}
}

// Private returns the private texts.
func (b *Broker) Private() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.private
}

var plainWord = regexp.MustCompile(`^([A-Za-z]+|\d+)$`)

// maskPrivate replaces each text. A plain word counts only where it stands alone, so that "admin" spares /wp-admin/.
func maskPrivate(texts []string) func(string) string {
	var words, others []string
	for _, text := range texts {
		if plainWord.MatchString(text) {
			words = append(words, text)
		} else {
			others = append(others, text)
		}
	}
	scrubber := ScrubberOf(others...)
	return func(text string) string {
		text = scrubber.Wire(text)
		if !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) }) {
			return text
		}
		return wordOrPath.ReplaceAllStringFunc(text, func(found string) string {
			if slices.Contains(words, found) {
				return redacted
			}
			return found
		})
	}
}

var wordOrPath = regexp.MustCompile(`\\[nt]|%[0-9A-F]{2}|/?\w+([-/]\w+)*`)
