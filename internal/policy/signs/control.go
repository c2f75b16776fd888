package signs

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	destroyVerbs   = load("destroy")
	changeVerbs    = load("destroy", "change", "sign-out")
	doubtfulVerbs  = load("change-or-page")
	submitVerbs    = load("submit")
	signOutVerbs   = load("sign-out")
	changePictures = load("change-picture")
	weakPictures   = load("weak-picture")
	destroyWords   = load("destroy", "destroy-question")
	agreeing       = load("agree")
	declining      = load("decline")
	leadIns        = load("lead-in", "agree")
	verbEndings    = load("verb-ending")
	notCommands    = load("not-a-command")
	pageNouns      = load("page")
	screenParts    = load("view")
)

// A Mark is how strongly a control says that using it changes something.
type Mark int

// The marks, weakest first.
const (
	Unmarked Mark = iota
	// Submits is for "Add" and the like, which write only when they send values.
	Submits
	// MayChange is for a bare "Cancel" or "Archive", which writes only when it names a record.
	MayChange
	Changes
	Destroys
)

// A Control is something that can be pressed, as the interface shows it.
type Control struct {
	Role, Name string
	// Icon is what its markup calls its picture: classes, a file's name, a tooltip.
	Icon string
	// Prompt is the text of the dialog that it is in, or else the text around it.
	Prompt   string
	InDialog bool
}

// Mark reads the control's name, its picture, and the question that it answers.
func (c Control) Mark() Mark {
	name := words(c.Name)
	asks := strings.ContainsAny(c.Prompt, "?？؟")
	if c.Declines() && (c.InDialog || asks && !IsDestructiveText(c.Name)) {
		return Unmarked
	}
	mark := c.nameMark(name)
	if !strings.ContainsFunc(name, unicode.IsLetter) || name == "x" {
		mark = max(mark, c.pictureMark())
	}
	answers := c.Agrees() && (asks || c.InDialog && changeVerbs.in(words(c.Prompt))) || c.InDialog && asks && c.Role != "textbox"
	switch {
	case answers && IsDestructiveText(c.Prompt):
		return Destroys
	case answers:
		return max(mark, Changes)
	}
	return mark
}

// Agrees reports whether the name is an answer such as "Yes" or "OK".
func (c Control) Agrees() bool {
	name := words(c.Name)
	rest, found := agreeing.cutStart(name)
	return found && (rest == "" || strings.ContainsAny(c.Name, ",，、،"))
}

// Declines reports whether the name is an answer such as "No" or "Cancel".
func (c Control) Declines() bool {
	rest, found := declining.cutStart(words(c.Name))
	return found && (rest == "" || strings.ContainsAny(c.Name, ",，、،") && !changeVerbs.in(rest)) || declining.is(strings.TrimSpace(c.Name))
}

// The most that a command has, unless its verb comes first and it is a button or names its record.
const (
	maxCommandWords   = 6
	maxVerbLastWords  = 4
	maxUnspacedLength = 14
)

var (
	// "Trash (2)" is a folder, and "Delete (2)" a command.
	folderWithCount = regexp.MustCompile(`^(trash|spam|archive) \d+$`)
	namesRecord     = regexp.MustCompile(`[\d"“„«「:#]`)
	// These change only what is shown.
	viewCommand = regexp.MustCompile(`^(remove (from |all )?(filters?|sort(ing)?)|toggle (the )?menu)\b`)
	verbLast    = []string{"bn", "de", "fa", "hi", "hu", "ja", "ko", "nl", "ta", "te", "tr", "ur", "zh"}
	neverFirst  = []string{"ja", "ko"}
)

func (c Control) nameMark(name string) Mark {
	if folderWithCount.MatchString(name) || viewCommand.MatchString(name) {
		return Unmarked
	}
	mark := c.commandMark(name)
	if rest, found := leadIns.cutStart(name); found {
		mark = max(mark, c.commandMark(rest))
	}
	return mark
}

func (c Control) commandMark(name string) Mark {
	name, _ = verbEndings.cutEnd(name)
	if name == "" || notCommands.starts(name) && !changeVerbs.is(name) {
		return Unmarked
	}
	if object, found := c.objectOf(changeVerbs, name); found && !pageNouns.is(object) && (!strings.HasPrefix(name, "toggle ") || !screenParts.in(object)) {
		if _, destroys := c.objectOf(destroyVerbs, name); destroys {
			return Destroys
		}
		return Changes
	} else if found && destroyVerbs.starts(name) && !isUnspaced(name) && !strings.HasPrefix(object, "manage") { // "Delete page"
		return Destroys
	}
	if object, found := c.objectOf(doubtfulVerbs, name); found && !pageNouns.ends(object) && !screenParts.in(object) {
		if object == "" {
			return MayChange
		}
		return Changes
	}
	if _, found := c.objectOf(submitVerbs, name); found {
		return Submits
	}
	return Unmarked
}

// objectOf returns the rest of a name that is a command with one of the verbs, and not a sentence.
func (c Control) objectOf(verbs list, name string) (object string, found bool) {
	unspaced := isUnspaced(name)
	short := !unspaced || utf8.RuneCountInString(name) <= maxUnspacedLength
	if object, found = verbs.cutStart(name); found {
		language := verbs.terms().language[strings.TrimSpace(strings.TrimSuffix(name, object))]
		fits := short && countWords(name) <= maxCommandWords || c.Role == "button" || namesRecord.MatchString(c.Name)
		if object == "" || fits && !slices.Contains(neverFirst, language) {
			return object, true
		}
	}
	if object, found = verbs.cutEnd(name); found {
		language := verbs.terms().language[strings.TrimSpace(strings.TrimPrefix(name, object))]
		fits := short && countWords(name) <= maxVerbLastWords || c.Role == "button" || namesRecord.MatchString(c.Name)
		return object, fits && slices.Contains(verbLast, language)
	}
	return "", false
}

func (c Control) pictureMark() Mark {
	mark := Unmarked
	for _, symbol := range c.Name {
		if changePictures.is(string(symbol)) {
			return Destroys
		} else if doubtfulVerbs.is(string(symbol)) || strings.EqualFold(c.Name, "x") {
			mark = MayChange
		}
	}
	// "disabled" and "active" are participles, and so are no signs.
	switch icon := words(c.Icon); {
	case destroyVerbs.in(icon) || gluedVerb(destroyVerbs, icon):
		return Destroys
	case changeVerbs.in(icon) && !strings.Contains(icon, "toggle") && !strings.Contains(icon, "mark") || changePictures.in(icon):
		return Changes
	case doubtfulVerbs.in(layoutClass.ReplaceAllString(icon, "")) || weakPictures.in(icon):
		return MayChange
	}
	return mark
}

// layoutClass finds the words of style sheets that are also verbs.
var layoutClass = regexp.MustCompile(`\b(block|start|clear|drop|hide|move|empty)\b`)

// IsDestructiveText reports whether a question, such as a dialog's, is about destroying something.
func IsDestructiveText(text string) bool { return destroyWords.in(words(text)) }

// IsAcceptButton reports whether a button of a dialog plainly accepts it.
func IsAcceptButton(name string) bool {
	c := Control{Role: "button", Name: name}
	return !c.Declines() && (agreeing.starts(words(name)) || c.Mark() >= Changes || words(name) == "replace")
}

// IsAcknowledgeButton reports whether the only button of a dialog would just close it.
func IsAcknowledgeButton(name string) bool {
	return slices.Contains([]string{"ok", "close", "schließen", "fermer"}, words(name))
}
