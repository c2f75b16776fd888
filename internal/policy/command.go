package policy

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/fault"
)

// These lists stop an honest mistake early, and with a reason. The sandbox is what stops all else.
var (
	shells     = whole(`(ba|da|z|k|c|tc|a|fi)?sh`)
	shellCode  = whole(`-[a-zA-Z]*c[a-zA-Z]*|--command(=.*)?`)
	wrappers   = whole(`env|xargs|nice|nohup|timeout|time|busybox|setsid|stdbuf|command|find|sudo|doas`)
	recursive  = whole(`-[a-zA-Z]*[rR][a-zA-Z]*|--r(e(c[a-z]*)?)?`)
	secretTool = whole(`secret-tool|pass|gpg2?|keyctl|ssh-add|ssh-agent|security|op|vault|(git|docker)-credential.*`)
	installer  = whole(`apt(-get)?|dpkg|dnf|yum|rpm|apk|pacman|snap|brew|sudo|doas|su|systemctl|sysctl|mount`)
	packager   = whole(`pip[\d.x]*|npm|pnpm|yarn|gem|cargo|go|conda|micromamba|uv`)
	shellSigns = regexp.MustCompile("[\"'`$|;&<>]")
)

func checkCommands(at place, commands []string) {
	for i, command := range commands {
		switch words := strings.Fields(command); {
		case len(words) == 0 || strings.Contains(words[0], "*"):
			at.index(i).fail(`a command starts with a program's name, as in "go test *"`)
		case shellSigns.MatchString(command):
			at.index(i).fail("a command is plain words, since no shell reads it; put what needs one in a script, and protect that")
		case refuseCommand(words) != nil:
			at.index(i).fail("this could never run: %v", refuseCommand(words))
		}
	}
}

// matchesCommand goes word by word. A last word of * stands for any that are left.
func matchesCommand(pattern string, argv []string) bool {
	words := strings.Fields(pattern)
	if last := len(words) - 1; words[last] == "*" {
		words, argv = words[:last], argv[:min(last, len(argv))]
	}
	return slices.EqualFunc(words, argv, glob)
}

// anyCommand asks is of a command, and of each that it would start in turn.
func anyCommand(argv []string, is func(program string, has func(*regexp.Regexp) bool) bool) bool {
	for i := range argv {
		if is(path.Base(argv[i]), func(word *regexp.Regexp) bool { return slices.ContainsFunc(argv[i+1:], word.MatchString) }) {
			return true
		}
		if !wrappers.MatchString(path.Base(argv[0])) {
			break
		}
	}
	return false
}

var (
	findDeletes, rsyncDeletes = whole(`-delete|(.*/)?(rm|unlink|shred)`), whole(`--del.*|--remove-source-files`)
	gitClean, gitRemove       = whole(`clean`), whole(`rm`)
	gitCredential             = whole(`credential.*`)
	treeRemoval               = regexp.MustCompile(`rmtree|rm_rf|remove_tree|RemoveAll|recursive:\s*true|\brm\s+-[a-zA-Z]*[rR]`)
	installing, global        = whole(`install|i|add`), whole(`-g|--global|global|--user|--system`)
)

func deletesTree(program string, has func(*regexp.Regexp) bool) bool {
	switch program {
	case "rm":
		return has(recursive)
	case "find":
		return has(findDeletes)
	case "rsync":
		return has(rsyncDeletes)
	case "git":
		return has(gitClean) || has(gitRemove) && has(recursive)
	case "python", "python3", "ruby", "perl", "node":
		return has(treeRemoval)
	}
	return program == "rimraf" || program == "shred"
}

func refuseCommand(argv []string) *fault.Error {
	switch {
	case anyCommand(argv, deletesTree):
		return fault.New(fault.Prohibited, "it deletes recursively").Next("Delete each file by name, with the delete action.")
	case slices.ContainsFunc(argv, isCredentialStore) || anyCommand(argv, func(program string, has func(*regexp.Regexp) bool) bool {
		return secretTool.MatchString(program) || program == "git" && has(gitCredential)
	}):
		return fault.New(fault.Prohibited, "it reaches for a credential store").Next(personMustDoIt)
	case anyCommand(argv, func(program string, has func(*regexp.Regexp) bool) bool {
		return shells.MatchString(program) && has(shellCode)
	}):
		return fault.New(fault.Prohibited, "it hands a shell a command line").Next("Give the program and its arguments as argv.")
	}
	return nil
}

// installs reports whether a command installs software or configures the system, as against fetching a project's own dependencies.
func installs(argv []string) bool {
	return anyCommand(argv, func(program string, has func(*regexp.Regexp) bool) bool {
		isLocal := slices.Contains([]string{"npm", "pnpm", "yarn", "uv"}, program) && !has(global)
		return installer.MatchString(program) || packager.MatchString(program) && has(installing) && !isLocal
	})
}

func (t *Target) limitCommand(a Act) (string, *fault.Error) {
	if a.Kind != "run" {
		return "", nil
	}
	if refusal := refuseCommand(a.Argv); refusal != nil {
		refusal.Message = "the command was not run: " + refusal.Message
		return "prohibition.command", refusal
	}
	if !slices.ContainsFunc(t.Commands, func(pattern string) bool { return matchesCommand(pattern, a.Argv) }) {
		return "commands", fault.New(fault.LevelDenied, "%s is not a listed command", fault.Clip(a.Name, 200)).Next("Those that are: %q. Each word is its own item of argv.", t.Commands)
	}
	if installs(a.Argv) && t.Level < Admin {
		return "level", fault.New(fault.LevelDenied, "installing needs level 4, and %s has level %d", t.name, t.Level).Next("Only the user can raise it; an admin must then grant it.")
	}
	return "", nil
}
