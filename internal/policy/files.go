package policy

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"interlock/internal/fault"
	"interlock/internal/policy/signs"
)

// neverPatched is what running a program leaves behind, and a patch's own staging folder.
var neverPatched = []string{".git", "__pycache__", ".pytest_cache", ".interlock-*"}

func isCredentialStore(word string) bool { return signs.NamesCredentialStore(word) }

func isBelow(name string) bool { return fs.ValidPath(path.Clean(name)) }

func isAtOrBelow(name, folder string) bool {
	return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
}

func checkFolders(at place, folders []string) {
	for i, folder := range folders {
		if folders[i] = path.Clean(folder); !isBelow(folder) || strings.Contains(folder, "*") {
			at.index(i).fail("this must be a folder or file below root, such as src")
		}
	}
}

func checkGlobs(at place, patterns []string) {
	for i, pattern := range patterns {
		if !doublestar.ValidatePattern(pattern) || !isBelow(strings.Trim(pattern, "/")) || strings.HasPrefix(pattern, "!") {
			at.index(i).fail(`this must be a pattern below root, such as tests, "*_test.go" or "src/**/fixtures"`)
		}
	}
}

// matchesPath reads patterns as .gitignore does: one with no slash inside matches at any depth, and a folder's covers all below it.
// It ignores case, as the host's file system may.
func matchesPath(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if pattern = strings.TrimSuffix(strings.ToLower(pattern), "/"); !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		return doublestar.MatchUnvalidated(path.Clean("/" + pattern)[1:]+"/**", strings.ToLower(name))
	})
}

// AppRules are what a session's target says of one app. A workspace has one app, with no name.
type AppRules struct {
	target   *Target
	app      *App
	resource string
}

// Rules returns the rules of an app, in a session that is scoped to resource.
func (t *Target) Rules(app, resource string) AppRules {
	return AppRules{t, cmp.Or(t.Apps[app], &App{}), resource}
}

// Shows reports whether a path is within the named folders or, for a folder, on the way to one.
func (r AppRules) Shows(name string, isDir bool) bool {
	within := func(folders []string) bool {
		return folders == nil || slices.ContainsFunc(folders, func(folder string) bool { return isAtOrBelow(name, folder) || isDir && isAtOrBelow(folder, name) })
	}
	return within(r.target.Folders) && within(r.app.Folders)
}

// AllowsSecret reports whether the policy lists a path under allow_secret_files or, if it ends in a slash, something in that folder.
func (r AppRules) AllowsSecret(name string) bool {
	allowed := r.target.AllowSecretFiles
	return matchesPath(allowed, path.Clean(name)) ||
		strings.HasSuffix(name, "/") && slices.ContainsFunc(allowed, func(pattern string) bool { return strings.HasPrefix(strings.TrimPrefix(pattern, "/"), name) })
}

// IsSecret reports whether a file stays out of the copy, by its name or, unless that is nil, its content.
func (r AppRules) IsSecret(name string, content []byte) bool {
	return (signs.IsSecretName(name) || content != nil && signs.HoldsSecret(name, content)) && !r.AllowsSecret(name)
}

// Ignores reports whether changes to a path are left out of every patch.
func (r AppRules) Ignores(name string) bool {
	return matchesPath(neverPatched, name) || matchesPath(r.target.Ignore, name)
}

// MayChange returns a fault unless a patch may change a path.
func (r AppRules) MayChange(name string, deletes bool) error {
	t, shown := r.target, fault.Clip(name, 200)
	switch level := r.app.within(t.Level); {
	case r.IsSecret(name, nil):
		return fault.New(fault.Prohibited, "%s is a credential store", shown).Next("Ask the user to change it, or to list it under allow_secret_files in the policy.")
	case !r.Shows(name, false) || !t.InScope("/"+strings.ReplaceAll(name, "%", "%25"), r.resource):
		return fault.New(fault.ForbiddenTarget, "%s is outside this session's folders", shown).Next("Leave it as it was; only the user can admit it, in the policy.")
	case matchesPath(neverPatched, name) || matchesPath(t.Protect, name) || slices.ContainsFunc(t.ReadOnly, func(folder string) bool { return isAtOrBelow(name, folder) }):
		return fault.New(fault.ForbiddenTarget, "%s is protected", shown).Next("Leave it as it was; only the user can change it.")
	case level < Write:
		return t.cannotWrite("a change to " + shown)
	case deletes && level < Execute:
		return fault.New(fault.LevelDenied, "deleting %s needs level 3", shown).Next("Put it back; only the user can raise the level.")
	}
	return nil
}
