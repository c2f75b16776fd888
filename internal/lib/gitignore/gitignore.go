// Package gitignore tells which paths a set of .gitignore files excludes. Paths are relative to the top, with slashes.
package gitignore

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Rules are the patterns of each folder. The zero value excludes nothing.
type Rules struct{ byFolder map[string][]pattern }

type pattern struct {
	glob                         string
	anchored, folderOnly, negate bool
}

// Git has no braces, and its trailing ** stands for at least one name.
var braces = strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)

// Add takes the text of a folder's file. The top folder is ".".
func (r *Rules) Add(folder, text string) {
	if r.byFolder == nil {
		r.byFolder = map[string][]pattern{}
	}
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if line = strings.TrimRight(line, " \r\n"); line == "" || line[0] == '#' {
			continue
		}
		if strings.HasSuffix(line, `\`) { // it escaped a space
			line += " "
		}
		var p pattern
		line, p.negate = strings.CutPrefix(line, "!")
		line, p.folderOnly = strings.CutSuffix(line, "/")
		if p.anchored, p.glob = strings.Contains(line, "/"), braces.Replace(strings.TrimPrefix(line, "/")); strings.HasSuffix(p.glob, "/**") {
			p.glob += "/*"
		}
		r.byFolder[folder] = append(r.byFolder[folder], p)
	}
}

// Excluded returns the outermost folder above a path that is excluded, or else the path itself if it is, or else "".
func (r *Rules) Excluded(name string, isDir bool) string {
	for end, c := range name {
		if c == '/' && r.matches(name[:end], true) {
			return name[:end]
		}
	}
	if r.matches(name, isDir) {
		return name
	}
	return ""
}

// matches goes by the last pattern that fits, in the nearest file that has one.
func (r *Rules) matches(name string, isDir bool) bool {
	for folder := name; folder != "."; {
		folder = path.Dir(folder)
		for _, p := range slices.Backward(r.byFolder[folder]) {
			subject := path.Base(name)
			if p.anchored {
				subject = strings.TrimPrefix(name, folder+"/")
			}
			if fits, _ := doublestar.Match(p.glob, subject); fits && (isDir || !p.folderOnly) { // a broken pattern fits nothing
				return !p.negate
			}
		}
	}
	return false
}
