package session

import (
	"slices"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

const (
	maxBatch       = 50
	maxText        = 1 << 20
	maxCommand     = 16 << 10
	maxTyped       = 2000
	maxWaitSeconds = 30
)

// validate checks an action's shape. What it would hit is the surface's to check.
func validate(a surface.Action) error {
	var needs string
	switch a.Kind {
	case "navigate":
		needs = unless(a.URL != "", "url")
	case "click", "hover":
		needs = unless(a.HasElement() && a.Count >= 0 && a.Count <= 3 && slices.Contains([]string{"", "left", "right", "middle"}, a.Button),
			"ref, or x and y; count is 1 to 3, and button is left, right or middle")
	case "drag":
		needs = unless(a.HasElement() && (a.To != "" || a.ToX != nil && a.ToY != nil), "ref, or x and y; and to, or to_x and to_y")
	case "upload":
		needs = unless(a.Ref != "" && len(a.Paths) > 0 && len(a.Paths) <= maxBatch, "ref and paths")
	case "tab":
		needs = unless(a.Tab > 0 || a.Close, "tab, the number of one")
	case "check", "extract":
		needs = unless(a.Ref != "", "ref")
	case "fill":
		needs = unless(a.Ref != "" && a.Text != nil && len(*a.Text) <= maxText, "ref, and text of at most 1 MiB")
	case "type", "ask_person":
		needs = unless(a.Typed() != "" && len(a.Typed()) <= maxTyped, "text of at most 2000 bytes; fill takes more")
	case "press":
		needs = unless(a.Key != "", "key")
	case "select":
		needs = unless(a.Ref != "" && a.Values != nil, "ref and values")
	case "wait":
		needs = unless(a.Seconds >= 0 && a.Seconds <= maxWaitSeconds, "seconds from 0 to 30")
	case "dialog":
		needs = unless(a.Accept != nil, "accept")
	case "launch":
		needs = unless(a.App != "", "app")
	case "write":
		needs = unless(a.Path != "" && a.Text != nil && len(*a.Text) <= maxText, "path, and text of at most 1 MiB")
	case "edit":
		needs = unless(a.Path != "" && a.Old != "" && a.Text != nil && len(*a.Text) <= maxText, "path, old, and the text to put in its place")
	case "delete":
		needs = unless(a.Path != "", "path")
	case "run":
		size := len(strings.Join(a.Argv, " "))
		needs = unless(size > 0 && size <= maxCommand && !strings.Contains(strings.Join(a.Argv, ""), "\x00"), `argv of at most 16 KiB, such as ["go", "test", "./..."]`)
	case "discard", "play":
		needs = unless(a.Effect != "", "effect")
	}
	if needs == "" {
		return nil
	}
	return fault.New(fault.InvalidAction, "%s needs %s", a.Kind, needs).Next("Nothing was done. Correct the action and send it again.")
}

func unless(given bool, what string) string {
	if given {
		return ""
	}
	return what
}
