package policy

import (
	"regexp"
	"slices"
	"strings"

	"interlock/internal/lib/glob"

	"interlock/internal/fault"
	"interlock/internal/policy/signs"
)

var shellSigns = regexp.MustCompile("[\"'`$|;&<>]")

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
	return slices.EqualFunc(words, argv, glob.Match)
}

func refuseCommand(argv []string) *fault.Error {
	switch {
	case signs.DeletesTree(argv):
		return fault.New(fault.Prohibited, "it deletes recursively").Next("Delete each file by name, with the delete action.")
	case slices.ContainsFunc(argv, isCredentialStore) || signs.ReadsCredentials(argv):
		return fault.New(fault.Prohibited, "it reaches for a credential store").Next(personMustDoIt)
	case signs.RunsShellCode(argv):
		return fault.New(fault.Prohibited, "it hands a shell a command line").Next("Give the program and its arguments as argv.")
	}
	return nil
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
	if signs.Installs(a.Argv) && t.Level < Admin {
		return "level", fault.New(fault.LevelDenied, "installing needs level 4, and %s has level %d", t.name, t.Level).Next("Only the user can raise it; an admin must then grant it.")
	}
	return "", nil
}
