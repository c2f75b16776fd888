package signs

import (
	"regexp"
	"slices"
	"strings"
)

var (
	queryVerbs  = load("query")
	storeVerbs  = load("store")
	signInVerbs = load("sign-in")
)

// A Leaning is what a command's words suggest that it does.
type Leaning int

// The leanings.
const (
	Unclear Leaning = iota
	// Opens is for "edit", "new" and the like, which read unless they come with values.
	Opens
	Reads
	Writes
)

// lastPart returns a command without the module that it belongs to, as in sale.order.read or orders/list.
func lastPart(command string) string {
	command = strings.TrimRight(bare(command), "./:")
	if strings.Contains(command, " ") {
		return command
	}
	return command[strings.LastIndexAny(command, "./:#")+1:]
}

// These name data about a record or an app, and are fetched by name alone.
var dataNouns = regexp.MustCompile(`^(resources|metadata|meta|schema|version|capabilities|services|permissions|translations|bus|long ?poll(ing)?)$`)

// LeaningOf reads a command, the name of a method, or the label of a button.
func LeaningOf(command string) Leaning {
	if len(command) > 2*maxCommandLength {
		return Unclear
	}
	name := words(lastPart(command))
	if object, found := queryVerbs.cutStart(name); found {
		// What follows is what is read, as in get_order, unless it is a second verb, as in get_or_create.
		if destroyVerbs.in(object) || storeVerbs.ends(object) || secondVerb.MatchString(object) && LeaningOf(secondVerb.ReplaceAllString(object, "")) != Reads {
			return Writes
		}
		return Reads
	}
	switch {
	case name == "":
		return Unclear
	case changeVerbs.in(name) || gluedVerb(changeVerbs, name) || storeVerbs.in(name) || gluedVerb(storeVerbs, name) || destroyVerbs.in(words(command)):
		return Writes
	case queryVerbs.ends(name) && !doubtfulVerbs.starts(name) && !submitVerbs.starts(name):
		return Reads
	case submitVerbs.starts(name) || submitVerbs.ends(name) || doubtfulVerbs.starts(name) || doubtfulVerbs.ends(name) || recordVerbs.starts(name):
		return Writes
	case readCommands.starts(name) || readCommands.ends(name) || dataNouns.MatchString(name):
		return Opens
	}
	return Unclear
}

var secondVerb = regexp.MustCompile(`^(.* )?(and|or|then) `)

// PathLeaning reads the end of the path of a request that is not a GET. After an id, "read" and "view" record that someone has.
func PathLeaning(segments []string) Leaning {
	last := len(segments) - 1
	switch {
	case last < 0:
		return Unclear
	case pathWrites(segments, false):
		return Writes
	case last > 0 && IsRecordID(segments[last-1]) && (states.is(words(segments[last])) || segments[last] == "view"):
		return Unclear
	}
	leaning := LeaningOf(segments[last])
	if leaning < Reads && slices.ContainsFunc(segments[max(0, last-1):], settingsNouns.MatchString) {
		return Writes
	}
	return leaning
}

// What a page posts to these, it stores, even as it loads.
var settingsNouns = regexp.MustCompile(`(?i)^(user[_-]?)?(settings?|preferences?|prefs|config|options|state|layout|profile)$`)

var listening = regexp.MustCompile(`(?i)^(un)?subscribe$`)

// NamesListening reports whether a socket message's field of this name asks to be told of something.
func NamesListening(name string) bool { return listening.MatchString(name) }

// ReadNoun says what kind of read a command is, for a question about it.
func ReadNoun(command string) string {
	switch name := words(lastPart(command)); {
	case strings.Contains(name, "preview"):
		return "preview"
	case searchNames.in(name):
		return "search"
	}
	return ""
}

// NamesDestroying reports whether a command deletes something.
func NamesDestroying(command string) bool {
	name := words(lastPart(command))
	return len(command) <= 2*maxCommandLength && (destroyVerbs.in(name) || gluedVerb(destroyVerbs, name))
}

// NamesSigningIn reports whether a command, or a button, signs in.
func NamesSigningIn(command string) bool { return signInVerbs.is(words(lastPart(command))) }
