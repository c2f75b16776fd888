package policy

import (
	"regexp"
	"slices"
	"strings"

	"interlock/internal/fault"
)

// actionLevels is the least level for each kind of action. A kind that is not here does not exist.
var actionLevels = map[string]Level{
	"wait": Observe, "discard": Observe,
	"navigate": Navigate, "click": Navigate, "hover": Navigate, "scroll": Navigate, "dialog": Navigate,
	"back": Navigate, "tab": Navigate, "copy": Navigate,
	"fill": Write, "type": Write, "press": Write, "select": Write, "check": Write, "play": Write,
	"drag": Write, "paste": Write, "upload": Write,
}

// ActionKinds lists every kind of action.
func ActionKinds() []string {
	var kinds []string
	for kind := range actionLevels {
		kinds = append(kinds, kind)
	}
	slices.Sort(kinds)
	return kinds
}

// AllowAction returns a fault unless the target's level allows this kind of action.
func (t *Target) AllowAction(kind string) error {
	needed, known := actionLevels[kind]
	if !known {
		return fault.New(fault.UnsupportedAction, "there is no action %q", fault.Clip(kind, 40)).Next("Use one of: %s.", strings.Join(ActionKinds(), ", "))
	}
	if t.Level < needed {
		return fault.New(fault.LevelDenied, "%s needs level %d, and %s has level %d", kind, needed, t.name, t.Level).
			Next("Only the user can raise it, in the policy.")
	}
	return t.allowFeature(kind)
}

var destructiveWords = regexp.MustCompile(`(?i)\b(delet|remov|destroy|discard|eras(e|ing)|trash|purg(e|ing)|revok|revert|deactivat|unsubscrib|` +
	`uninstall|terminat|wipe|overwrit|permanently|irreversibl|undone|löschen|entfernen|supprim|elimin|borrar|verwijder|poista)`)

// IsDestructiveText reports whether a question, such as a dialog's, is about destroying something.
func IsDestructiveText(text string) bool { return destructiveWords.MatchString(text) }

var destructiveCommand = regexp.MustCompile(`(?i)^\W*((move to|empty) (the )?(trash|bin)|(permanently )?(delete|remove|destroy|erase|trash|purge|revoke|revert|` +
	`deactivate|unsubscribe|uninstall|terminate|wipe|supprimer|eliminar|borrar|poista)\b)|(löschen|entfernen|verwijderen)\W*$`)

// IsDestructiveControl reports whether a control's name is a command to destroy something.
func IsDestructiveControl(name string) bool { return destructiveCommand.MatchString(name) }
