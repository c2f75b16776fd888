package signs

import (
	"path"
	"regexp"
	"slices"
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
)

var (
	findDeletes, rsyncDeletes = whole(`-delete|(.*/)?(rm|unlink|shred)`), whole(`--del.*|--remove-source-files`)
	gitClean, gitRemove       = whole(`clean`), whole(`rm`)
	gitCredential             = whole(`credential.*`)
	treeRemoval               = regexp.MustCompile(`rmtree|rm_rf|remove_tree|RemoveAll|recursive:\s*true|\brm\s+-[a-zA-Z]*[rR]`)
	installing, global        = whole(`install|i|add`), whole(`-g|--global|global|--user|--system`)
)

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

// Installs reports whether a command installs software or configures the system, as against fetching a project's own dependencies.
func Installs(argv []string) bool {
	return anyCommand(argv, func(program string, has func(*regexp.Regexp) bool) bool {
		isLocal := slices.Contains([]string{"npm", "pnpm", "yarn", "uv"}, program) && !has(global)
		return installer.MatchString(program) || packager.MatchString(program) && has(installing) && !isLocal
	})
}

// DeletesTree reports whether a command deletes recursively.
func DeletesTree(argv []string) bool { return anyCommand(argv, deletesTree) }

// ReadsCredentials reports whether a command is a tool for keeping secrets.
func ReadsCredentials(argv []string) bool {
	return anyCommand(argv, func(program string, has func(*regexp.Regexp) bool) bool {
		return secretTool.MatchString(program) || program == "git" && has(gitCredential)
	})
}

// RunsShellCode reports whether a command hands a shell a command line.
func RunsShellCode(argv []string) bool {
	return anyCommand(argv, func(program string, has func(*regexp.Regexp) bool) bool {
		return shells.MatchString(program) && has(shellCode)
	})
}
