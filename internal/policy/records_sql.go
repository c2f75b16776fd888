package policy

import (
	"path"
	"regexp"
	"strings"
)

// An SQLSource is one query of a database.
type SQLSource struct {
	Database string `yaml:"database"` // where its URL is kept, or a SQLite file
	Query    string `yaml:"query"`
}

// SQLitePath returns the file that a database's address names, if it is a path or a sqlite: URL.
func SQLitePath(address string) (string, bool) {
	file := strings.TrimPrefix(address, "sqlite:")
	return path.Clean(file), path.IsAbs(file)
}

var (
	sqlQuoted  = regexp.MustCompile("'[^']*'|\"[^\"]*\"|`[^`]*`|--.*|(?s:/\\*.*?\\*/)")
	sqlReading = regexp.MustCompile(`(?i)^[\s(]*(select|with)\b`)
	sqlInto    = regexp.MustCompile(`(?i)\binto\b`)
)

func (s *SQLSource) statement() string { return strings.TrimRight(s.Query, "; \t\n") }

func (s *SQLSource) check(at place, op *Operation) {
	if _, plain := SQLitePath(s.Database); s.Database == "" || strings.HasPrefix(s.Database, "sqlite:") && !plain {
		at.key("database").fail(`database must be where its URL is kept, as in "env:ORDERS_DB", or the whole path of a SQLite file`)
	} else if !plain {
		checkSecret(at.key("database"), s.Database)
	}
	at = at.key("query")
	code := sqlQuoted.ReplaceAllStringFunc(s.Query, func(quoted string) string {
		for _, found := range placeholder.FindAllStringSubmatch(quoted, -1) {
			if op.Params[found[1]] != nil {
				at.fail("%s is bound as a value, so it cannot be within quotes or a comment; write ref = %[1]s", found[0])
			}
		}
		return " "
	})
	op.checkTemplate(at, code)
	// A read-only transaction does not stop these from writing files.
	if !sqlReading.MatchString(code) || sqlInto.MatchString(code) {
		at.fail("query must start with SELECT or WITH, and have no INTO")
	}
	// Databases disagree on where quoted text ends, so no semicolon is trusted to be within it.
	if strings.Contains(s.statement(), ";") {
		at.fail("query must be one statement, with no semicolon but at its end")
	}
}

// Bind returns the statement with a mark for each value, and the values. A list gives one for each item, for use with IN.
func (s *SQLSource) Bind(params Params, mark func(position int) string) (statement string, values []any) {
	statement = placeholder.ReplaceAllStringFunc(s.statement(), func(name string) string {
		value, known := params[name[1:len(name)-1]]
		if !known {
			return name
		}
		var marks []string
		for _, item := range listOf(value) {
			values = append(values, forCEL(item))
			marks = append(marks, mark(len(values)))
		}
		if marks == nil {
			return "NULL"
		}
		return strings.Join(marks, ", ")
	})
	return statement, values
}
