package signs

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	readCommands = load("read")
	commandNames = load("command-field")
	searchNames  = load("search")
	states       = load("state")
	recordVerbs  = load("change-record")
	formVerbs    = load("opens-form")
	upkeepNouns  = load("upkeep")
	recordNouns  = load("record")
	collections  = load("collection")
)

// A Link is the address of a GET, decoded.
type Link struct {
	// Path has its segments, with any ;parameters moved to Query.
	Path  []string
	Query []Field
	// Asset is set if the browser wants an image, a script or the like.
	Asset bool
}

// A Field is one value of a request or a form.
type Field struct{ Name, Label, Value string }

// The signs that a GET writes, which are also the names of the rules that hold it.
const (
	AntiForgeryToken = "anti-forgery-token"
	SignOut          = "sign-out"
	VerbInAddress    = "verb-in-address"
	UnknownCommand   = "unknown-command"
)

// Sign returns the strongest sign that the link writes, or "".
func (l Link) Sign() string {
	switch {
	case slices.ContainsFunc(l.Query, func(f Field) bool { return f.Value != "" && IsAntiForgery(f.Name) }):
		return AntiForgeryToken
	case l.IsFile():
		return ""
	case !l.Asset && slices.ContainsFunc(l.Query, isForgeryToken):
		return AntiForgeryToken
	case l.signsOut():
		return SignOut
	case pathWrites(l.withoutFileName(), l.hasNumber()) || slices.ContainsFunc(l.Query, l.fieldWrites):
		return VerbInAddress
	case !l.Asset && slices.ContainsFunc(l.Query, func(f Field) bool {
		return f.command() != "" && !f.reads() && !l.namesEvent(f)
	}):
		return UnknownCommand
	}
	return ""
}

var (
	fileExtensions   = strings.Fields("js mjs css map png jpg jpeg gif svg webp avif ico bmp woff woff2 ttf otf eot mp3 mp4 ogg wav webm wasm")
	scriptExtensions = strings.Fields("php json xml html htm asp aspx ashx jsp do action cgi pl py cfm")
)

// IsFile reports whether the address is that of a static file, whose name is no command.
// A file manager's links end in a file's name too, so all but an asset must have nothing else to say.
func (l Link) IsFile() bool {
	folders := l.withoutFileName()
	if len(folders) == len(l.Path) || slices.ContainsFunc(folders, func(segment string) bool { return segment != bare(segment) || changeVerbs.is(words(segment)) }) {
		return false
	}
	return l.Asset || !pathWrites(folders, false) && !slices.ContainsFunc(l.Query, func(f Field) bool { return !isCacheKey(f) })
}

var cacheKeyName = regexp.MustCompile(`^(v|ver|version|rev|hash|h|build)$`)

func isCacheKey(f Field) bool {
	return cacheKeyName.MatchString(f.Name) || IsCounter(f) || f.Value == "" && strings.ContainsAny(f.Name, "0123456789")
}

// withoutFileName returns the path less its last segment, if that names a static file.
func (l Link) withoutFileName() []string {
	if last := len(l.Path) - 1; last >= 0 && slices.Contains(fileExtensions, strings.ToLower(strings.TrimPrefix(path.Ext(l.Path[last]), "."))) {
		return l.Path[:last]
	}
	return l.Path
}

// bare returns a segment without the extension of a script.
func bare(segment string) string {
	if extension := path.Ext(segment); extension != "" && slices.Contains(scriptExtensions, strings.ToLower(extension[1:])) {
		return strings.TrimSuffix(segment, extension)
	}
	return segment
}

var (
	recordID  = regexp.MustCompile(`^(\d+(-[\w-]+)?|[\da-fA-F-]{16,}|[A-Za-z]{1,10}[-_]\d[\d-]*|[A-Z]+\d+)$`)
	pagingKey = regexp.MustCompile(`^(p|pg|page|paged|pos|offset|start|limit|size|per page|page size|count|rows|v|ver|t|ts|time|popup|year|month|day|)$`)
)

// IsRecordID reports whether a path segment or a value looks like the id of a record.
func IsRecordID(text string) bool { return recordID.MatchString(text) }

func (l Link) hasNumber() bool {
	return slices.ContainsFunc(l.Query, func(f Field) bool { return IsRecordID(f.Value) && !pagingKey.MatchString(words(f.Name)) })
}

// NamesRecord reports whether the address has an id, and does not say that it only reads.
func (l Link) NamesRecord() bool {
	last := len(l.Path) - 1
	if last >= 0 && readCommands.is(words(l.Path[last])) || slices.ContainsFunc(l.Query, func(f Field) bool { return f.reads() }) {
		return false
	}
	return l.hasNumber() || slices.ContainsFunc(l.Path, IsRecordID) || slices.ContainsFunc(l.Query, func(f Field) bool { return IsIdentifierName(f.Name) })
}

func (l Link) signsOut() bool {
	named := func(text string) bool { return len(text) <= maxCommandLength && signOutVerbs.ends(words(bare(text))) }
	return slices.ContainsFunc(l.Path, named) ||
		slices.ContainsFunc(l.Query, func(f Field) bool { return named(f.Name) || named(f.Value) && !IsSearchField(f) })
}

// SignOutIn returns the words of a line that name signing out, or "".
func SignOutIn(line string) string {
	parts := strings.Fields(line)
	for i := range parts {
		for end := i + 1; end <= min(i+3, len(parts)); end++ {
			if text := strings.Join(parts[i:end], " "); words(parts[i]) != "" && signOutVerbs.is(words(text)) {
				return text
			}
		}
	}
	return ""
}

// pathWrites reports whether a path has a verb of change. HasID is set if its query names a record.
func pathWrites(segments []string, hasID bool) bool {
	for i, segment := range segments {
		name, last := words(bare(segment)), i == len(segments)-1
		afterID := i > 0 && IsRecordID(segments[i-1])
		beforeID := last && hasID || !last && IsRecordID(segments[i+1])
		doubtful := countWords(name) <= 3 && !screenParts.in(name) && !pageNouns.ends(name) && (doubtfulVerbs.starts(name) || doubtfulVerbs.ends(name))
		switch {
		case alsoAPage.MatchString(name) && !afterID && !beforeID:
		case last && i > 0 && !beforeID && collections.is(words(segments[i-1])) && isTitle(segment):
		case hasChangeVerb(name):
			return true
		case afterID && last && states.is(name), doubtful && (afterID || beforeID && (i > 0 || last)):
			return true
		case doubtful && !oftenAPage.MatchString(name) && (beforeID || last && i >= 2 && doubtfulVerbs.is(name)): // a record may have a name, as in /users/bob/ban
			return true
		case (afterID || beforeID) && actsOnRecord(name, afterID) && (last || !readCommands.is(words(bare(segments[i+1])))):
			return true
		case last && !oftenAPage.MatchString(name) && endsInCommand(segments):
			return true
		case beforeID && (addsRecord.MatchString(name) || gluedToDestroy(name)):
			return true
		case last && !strings.Contains(segment, "-") && countWords(name) <= 4 && destroyVerbs.in(strings.ReplaceAll(name, " del ", " ")): // a function's name, and no title
			return true
		}
	}
	return false
}

// actsOnRecord reports whether a name beside a record's id is a command, as in /items/5/submit.
func actsOnRecord(name string, afterID bool) bool {
	if countWords(name) > 3 || namesPage(name) {
		return false
	}
	return recordVerbs.starts(name) || afterID && submitVerbs.starts(name) && !formVerbs.starts(name)
}

// namesPage reports whether a name that starts with a verb is a page's, as in "import history".
func namesPage(name string) bool {
	return pageNouns.ends(name) || screenParts.in(name) || readCommands.ends(name) && !upkeepNouns.ends(name)
}

// endsInCommand reports whether a path with no id ends in a verb and its object, as in /cache/clear or /create_backup.
func endsInCommand(segments []string) bool {
	segment, parent := bare(segments[len(segments)-1]), ""
	if len(segments) > 1 {
		parent = words(segments[len(segments)-2])
	}
	name := words(segment)
	if countWords(name) > 3 || namesPage(name) || passwordWords.in(parent+" "+name) { // a password is asked for in a form
		return false
	}
	for _, verbs := range []list{doubtfulVerbs, recordVerbs, submitVerbs} {
		if object, found := verbs.cutStart(name); found && upkeepNouns.ends(cmp.Or(object, parent)) {
			return true
		}
	}
	if doubtfulVerbs.is(name) {
		return parent != "" && !collections.is(parent)
	}
	return functionName.MatchString(segment) && (doubtfulVerbs.starts(name) || recordVerbs.starts(name) || submitVerbs.starts(name) && !formVerbs.starts(name))
}

// isTitle reports whether a segment reads as a person's name or a headline, though it starts with a verb.
func isTitle(segment string) bool {
	name := words(segment)
	if !strings.Contains(segment, "-") || destroyVerbs.in(name) || recordNouns.ends(name) {
		return false
	}
	if surname, found := strings.CutPrefix(name, "mark "); found {
		return countWords(surname) == 1 && surname != "all" && !states.is(surname) && !doubtfulVerbs.is(surname) && !changeVerbs.is(surname)
	}
	return article.MatchString(name)
}

var (
	functionName = regexp.MustCompile(`^\p{Ll}+(_|\p{Lu})[^-]+$`)
	article      = regexp.MustCompile(` (the|a|an|your) `)
	// With no record beside them, these are the names of pages.
	alsoAPage = regexp.MustCompile(`^(trash|undo|confirm|mark)$`)
	// These are the names of pages wherever no id stands before them.
	oftenAPage = regexp.MustCompile(`^(archive|spam|start|install|upgrade|update|process|release|watch|favou?rite|bookmark|rate|block|deploy)$`)
	// With no record after them, these open a form.
	addsRecord = regexp.MustCompile(`^(add|insert|set)\b|^set[a-z]{4,}$`)
	notAVerb   = regexp.MustCompile(`^(.{0,2}|(l?ed|l?ing|l?ers?|ees?|ors?|l?ations?|ions?|ments?|ables?|ances?|als?|ives?|y|down|up|et\w*|point\w*|ting\w*)(list|\d*))$`)
)

// hasChangeVerb reports whether a name starts or ends with a verb of change, as in delete-user or userdelete.
func hasChangeVerb(name string) bool {
	if name == "" || viewCommand.MatchString(name) || strings.HasPrefix(name, "toggle ") && screenParts.in(name) {
		return false
	}
	return changeVerbs.starts(name) || countWords(name) <= 3 && (changeVerbs.ends(name) || gluedVerb(changeVerbs, name)) ||
		countWords(name) <= 4 && strings.HasPrefix(name, "move ")
}

// minGlued keeps short verbs from being found inside other words.
const minGlued = 6

// gluedVerb reports whether a word is an English verb joined to its object.
func gluedVerb(verbs list, name string) bool {
	language := verbs.terms().language
	for word := range strings.SplitSeq(name, " ") {
		for n := minGlued; n < len(word) && len(word) <= maxCommandLength; n++ {
			if language[word[:n]] == "en" && !notAVerb.MatchString(word[n:]) || language[word[len(word)-n:]] == "en" && len(word)-n > 2 {
				return true
			}
		}
		if abbreviated.MatchString(word) {
			return true
		}
	}
	return false
}

// gluedToDestroy reports whether a word is a verb of destroying, in any language, joined to its object.
// Other words look so too, so it counts only beside a record's id.
func gluedToDestroy(word string) bool {
	const shortestVerb, shortestObject = 5, 4
	for n := shortestVerb; n <= len(word)-shortestObject && len(word) <= maxCommandLength && !strings.Contains(word, " "); n++ {
		if destroyVerbs.is(word[:n]) && !notAVerb.MatchString(word[n:]) || destroyVerbs.is(word[len(word)-n:]) {
			return true
		}
	}
	return false
}

var abbreviated = regexp.MustCompile(`^(del|trash|purge|erase|save)(user|item|file|post|row|rec|record|msg|comment|entry|id|all|page|order|cat)s?$|^do(del|delete|remove|save)$|^(draft|user|item|file|row|rec|msg|page)del$`)

const maxCommandLength = 60

var (
	strictCommandName = regexp.MustCompile(`^(action|act|do|op|cmd|command)$`)
	endsInCommandName = regexp.MustCompile(` (action|cmd|command)$`)
	// These choose what a page shows, unless the address also names one record.
	choosesView = regexp.MustCompile(`\b(status|state|tags?|category|type|tab|form|view|section|topic|title|name|slug|label|source|from|ref|folder|box|utm|return|redirect|referer|next|back|goto|url)\b`)
	asksAbout   = regexp.MustCompile(`^(can|is|has|with|include|show|allow|no)\b`)
	commonName  = regexp.MustCompile(`^(start|stop|take|rate|block|process|release|run|empty|hide|drop)$`)
)

// command returns what the field says is to be done, as words, or "" if it is no command.
func (f Field) command() string {
	name := words(f.Name)
	if key, inner, nested := strings.Cut(f.Name, "["); nested && commandNames.is(words(key)) && words(inner) != "" && !endsInCommandName.MatchString(name) {
		return words(inner) // as in do[save]
	}
	if strictCommandName.MatchString(name) || commandNames.is(name) && !IsRecordID(f.Value) || endsInCommandName.MatchString(name) && !searchNames.in(name) {
		return words(f.Value)
	}
	return ""
}

var readPrefix = regexp.MustCompile(`^(view|show|list|get|fetch|load|search|find|edit|display|preview|export|download)`)

// namesEvent reports whether the field picks an event, as ?event=conference does. Some frameworks name commands so too.
func (l Link) namesEvent(f Field) bool {
	name := words(f.Value)
	return words(f.Name) == "event" && name == strings.ToLower(strings.ReplaceAll(f.Value, "-", " ")) && !l.NamesRecord() &&
		!doubtfulVerbs.in(name) && !submitVerbs.in(name) && !recordVerbs.in(name)
}

// reads reports whether the field's command is a known word for reading.
func (f Field) reads() bool {
	command := f.command()
	if changeVerbs.in(command) || changeVerbs.is(readPrefix.ReplaceAllString(command, "")) || doubtfulVerbs.in(command) || submitVerbs.in(command) {
		return false
	}
	if readPrefix.MatchString(command) {
		return true
	}
	if i := strings.LastIndexAny(bare(f.Value), "./:"); i >= 0 && command == words(f.Value) {
		command = words(bare(f.Value)[i+1:]) // what stands before is a module's name, as in widget.list
	}
	// An unknown word before a reading one may be the verb, as in rotate_log.
	rest, found := readCommands.cutEnd(command)
	return readPrefix.MatchString(command) ||
		found && !slices.ContainsFunc(strings.Fields(rest), func(word string) bool { return !readCommands.is(word) && !recordNouns.is(word) })
}

func (l Link) fieldWrites(f Field) bool {
	name, value := words(f.Name), strings.TrimSpace(f.Value)
	if command := f.command(); command != "" {
		return hasChangeVerb(command) || changeVerbs.in(command)
	}
	if off := value == "0" || value == "false"; !off && !asksAbout.MatchString(name) && !searchNames.in(name) && (hasChangeVerb(name) ||
		(doubtfulVerbs.is(name) && !commonName.MatchString(name) || name == "add") && IsRecordID(value)) {
		return true
	}
	if value != "" && setsValue.MatchString(name) && (l.hasID(anyIDName) || slices.ContainsFunc(l.Path, IsRecordID)) {
		return true
	}
	if value == "" && strings.Contains(f.Name, "/") { // as in index.php?/users/delete/5
		name, value = "q", f.Name
	}
	isRoute := routeInQuery.MatchString(name) && strings.Contains(value, "/") && !strings.Contains(value, "://")
	if IsSearchField(f) && !isRoute || len(value) > 2*maxCommandLength || strings.ContainsAny(value, " ?") {
		return false
	}
	oneRecord := l.hasID(ownIDName)
	if oneRecord && states.is(name) && (value == "0" || value == "1") {
		return true
	}
	if isRoute || !choosesView.MatchString(name) {
		return pathWrites(strings.FieldsFunc(value, func(r rune) bool { return r == '/' }), oneRecord) // as in ?route=/orders/5/cancel
	}
	return l.hasID(anyIDName) && changeVerbs.is(words(value)) || oneRecord && strings.Contains(name, "stat") && states.is(words(value))
}

var (
	setsValue = regexp.MustCompile(`^(new|set|change) ?(stat(e|us)?|stage|step|role|owner|assignee|priority|level|rank|position|parent|group|name|title|price|qty|quantity|value|val)( ?id)?$`)
	// Servers that cannot rewrite addresses take the whole path in one of these.
	routeInQuery = regexp.MustCompile(`^(q|s|url)$`)
	// An id by a longer name may be that of a list's owner, as in ?project_id=5&status=closed.
	ownIDName, anyIDName = regexp.MustCompile(`^id$`), regexp.MustCompile(`(^| )\pL?id$`)
)

func (l Link) hasID(name *regexp.Regexp) bool {
	return slices.ContainsFunc(l.Query, func(f Field) bool { return name.MatchString(words(f.Name)) && IsRecordID(f.Value) })
}

// IsSearchField reports whether a field's name or label says that it searches.
func IsSearchField(f Field) bool {
	return searchNames.in(words(f.Name)) || searchNames.in(words(f.Label))
}

var routeName = regexp.MustCompile(`^(route|r|controller|module|mode|view|page|c|m)$`)

// IsCommand reports whether a field says what is to be done, and not to what.
func IsCommand(f Field) bool {
	return f.command() != "" || routeName.MatchString(words(f.Name)) && !IsRecordID(f.Value)
}

// WithoutTokens returns the link less its anti-forgery tokens.
func (l Link) WithoutTokens() Link {
	l.Query = slices.DeleteFunc(slices.Clone(l.Query), func(f Field) bool { return IsAntiForgery(f.Name) || isForgeryToken(f) })
	return l
}
