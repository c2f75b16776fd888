package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/surface"
	"interlock/internal/surface/patch"
	"interlock/internal/surface/program"
	"interlock/internal/surface/sandbox"
)

const maxMatches = 2000

// A matcher reports whether a name or a line has what is searched for. MayHave spares most files being split into lines.
type matcher struct{ has, mayHave func(string) bool }

func searchFor(q surface.Query) (matcher, error) {
	if !q.Regex {
		contains := func(text string) bool { return program.Contains(text, q.Find) }
		return matcher{contains, contains}, nil
	}
	pattern, err := regexp.Compile(q.Find)
	if err != nil {
		return matcher{}, fault.New(fault.InvalidAction, "find is not a regular expression: %s", fault.Clip(err.Error(), 200)).
			Next("Use RE2's syntax, which has no look-around or back-references, or leave regex out to find plain text.")
	}
	prefix, _ := pattern.LiteralPrefix()
	return matcher{pattern.MatchString, func(text string) bool { return strings.Contains(text, prefix) }}, nil
}

// search matches names and lines. It passes over ignored folders below top, and what it cannot read as text.
func (w Workspace) search(ctx context.Context, top string, wanted matcher) (found []string, err error) {
	withinIgnored := top != "." && w.Container.IgnoresFolder(top)
	var skipped []string
	err = fs.WalkDir(w.Container.Files.FS(), top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil || len(found) >= maxMatches:
			found = append(found, "(the search stopped here; narrow it with path)")
			return fs.SkipAll
		case err != nil:
			return fs.SkipDir
		case entry.IsDir() && name != top && !withinIgnored && w.Container.IgnoresFolder(name):
			if entry.Name() != ".git" && len(skipped) < 10 {
				skipped = append(skipped, name)
			}
			return fs.SkipDir
		case !entry.Type().IsRegular():
			return nil
		case wanted.has(name):
			found = append(found, program.Lines(name)...)
		}
		if data, _ := sandbox.ReadFile(w.Container.Files, name, patch.MaxSize); patch.IsText(data) && wanted.mayHave(string(data)) {
			for i, line := range program.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
				if wanted.has(line) && len(found) < maxMatches {
					found = append(found, fmt.Sprintf("%s:%d|%s", name, i+1, fault.Clip(line, 300)))
				}
			}
		}
		return nil
	})
	if found == nil {
		found = []string{"(nothing matches)"}
	}
	if skipped != nil {
		found = append(found, fmt.Sprintf("(ignored folders are searched only by their path, such as %.100q)", skipped))
	}
	return found, err
}
