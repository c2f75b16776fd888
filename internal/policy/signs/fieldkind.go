package signs

import (
	"regexp"
	"slices"
	"strings"
)

// These take a name as normalised by words.
var (
	rpcName = regexp.MustCompile(`(^| )(method|action|operation|operation name|command|procedure|eventtarget|event target|sha 256 hash|(doc|document|query) id)$|^(x amz target|soapaction|packet)$`)
	// A field of one of these names says what is to be done unless the page shows it as a choice.
	modeName   = regexp.MustCompile(`^(type|kind|mode|step|msg|call|route|r|controller|module|service|endpoint|api|rpc|request|handler|view|rest route)$`)
	whichName  = regexp.MustCompile(`(^| )(db|database|table|schema|name|title|slug|file|path|folder|dir|ns|url|uri|href|redirect|return|back|goto|referer|lang|language|locale|tz|timezone|order|dir|direction|date|from|to|prefix|suffix)$`)
	pagingName = regexp.MustCompile(`(^| )(page|paged|pg|pos|offset|start|skip|limit|size|length|count|rows|draw|index|seq|rev|tid|ack|width|height)$|(^| )(pos|offset)( |$)`)
)

// IsCommandName reports whether a field of this name says what is to be done, whatever its value.
func IsCommandName(name string) bool {
	worded := words(name)
	return commandNames.is(worded) || rpcName.MatchString(worded)
}

// IsModeName reports whether a field of this name does so if the page does not show it.
func IsModeName(name string) bool { return modeName.MatchString(words(name)) }

// IsSubjectName reports whether a field of this name says which records are meant, or how many.
func IsSubjectName(name string) bool {
	worded := words(name)
	return IsIdentifierName(name) || strings.HasSuffix(worded, "id") || strings.HasSuffix(worded, "ids") ||
		whichName.MatchString(worded) || pagingName.MatchString(worded) || searchNames.in(worded)
}

var (
	sqlStatement = regexp.MustCompile(`(?is)(^|[;(]|\*/|--[^\n]*\n)\s*(select\s.*\bfrom\b|select\s+[\w.]*[(@*\d]|insert\s+(ignore\s+)?into\b|replace\s+into\b|update\s.*\bset\b.*=|` +
		`delete\s.*\bfrom\b|delete\s+from\b|(create|drop|alter|truncate|rename)\s+(or\s+replace\s+|temporary\s+)?(table|database|schema|view|index|user|role|function|procedure|trigger)\b|` +
		`truncate\s+\S+\s*;?$|(grant|revoke)\s.*\bon\b.*\b(to|from)\b|merge\s+into\b|(call|exec|execute)\s+[\w.]+\s*[(@]|with\s+\w+\s+as\s*\(|show\s+(tables|databases|columns)\b)|\bunion\s+(all\s+)?select\b`)
	otherCode = regexp.MustCompile(`(?s)^\s*mutation\b[^{]*\{|<\?php|\bdb\.\w+\.\w+\(|\b(MATCH|MERGE|CREATE)\s*\(\w*:\w|\b(INSERT|DELETE)\s+(DATA|WHERE)\s*\{|\b(eval|exec|system)\(|__import__`)
	codeName  = regexp.MustCompile(`(^| )(sql|sql query|cql|cypher|sparql|script|source code|statement|stmt|shell|eval|where clause|custom where clause|expression)$`)
)

// IsCode reports whether a field carries a program, such as SQL, whose effect its shape does not tell.
func IsCode(f Field) bool {
	value := strings.TrimSpace(f.Value)
	return strings.ContainsAny(value, " \t\n({<;") && (codeName.MatchString(words(f.Name)) || sqlStatement.MatchString(value) || otherCode.MatchString(value))
}

var newFormWord = regexp.MustCompile(`(^| )(new|add|create|insert|compose)( |$)`)

// OpensNewForm reports whether an address is that of an empty form. Some apps make a draft each time that one is opened.
func (l Link) OpensNewForm() bool {
	last := len(l.Path) - 1
	return last >= 0 && (newFormWord.MatchString(words(bare(l.Path[last]))) || submitVerbs.is(words(l.Path[last])) && !slices.ContainsFunc(l.Path, IsRecordID)) ||
		slices.ContainsFunc(l.Query, func(f Field) bool { return IsCommand(f) && newFormWord.MatchString(words(f.Value)) })
}

var titleName = regexp.MustCompile(`(^| )(name|username|login|email|host|customer|company)$`)

// IsTitleName reports whether a field of this name says whose record it is.
func IsTitleName(name string) bool { return titleName.MatchString(words(name)) }

// HasID reports whether an address has the id of a record.
func (l Link) HasID() bool {
	return slices.ContainsFunc(l.Path, IsRecordID) || slices.ContainsFunc(l.Query, func(f Field) bool {
		return f.Value != "" && f.Value != "0" && (IsIdentifierName(f.Name) || strings.HasSuffix(f.Name, "id") && IsRecordID(f.Value))
	})
}

var recordName = regexp.MustCompile(`(ids?|(^| )(db|database|table|name|title|slug|file|path|page|where clause|selected))$`)

// NamesRecord reports whether a field of this name says which record a write is about.
func NamesRecord(name string) bool {
	return IsIdentifierName(name) || recordName.MatchString(words(name))
}
