package computer

import (
	"strings"
	"unicode/utf8"
)

// splitChord reads ctrl+s, and ctrl++ too.
func splitChord(chord string) (keys []string) {
	for chord != "" {
		_, size := utf8.DecodeRuneInString(chord)
		rest, after, _ := strings.Cut(chord[size:], "+")
		keys, chord = append(keys, chord[:size]+rest), after
	}
	return keys
}

// keyAliases holds the X11 and vendors' names for keys, in lower case and with no underscores.
var keyAliases = map[string]string{
	"ctrl": "Control", "control": "Control", "controll": "Control", "shift": "Shift", "shiftl": "Shift", "alt": "Alt", "altl": "Alt", "option": "Alt",
	"meta": "Meta", "super": "Meta", "superl": "Meta", "cmd": "Meta", "command": "Meta", "win": "Meta",
	"enter": "Enter", "return": "Enter", "kpenter": "Enter", "esc": "Escape", "escape": "Escape", "tab": "Tab", "space": " ",
	"backspace": "Backspace", "del": "Delete", "delete": "Delete", "insert": "Insert", "home": "Home", "end": "End",
	"pageup": "PageUp", "prior": "PageUp", "pagedown": "PageDown", "next": "PageDown",
	"up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
	"arrowup": "ArrowUp", "arrowdown": "ArrowDown", "arrowleft": "ArrowLeft", "arrowright": "ArrowRight",
	"minus": "-", "plus": "+", "equal": "=", "comma": ",", "period": ".", "slash": "/",
}

func keyNames(keys []string) (names []string) {
	for _, key := range keys {
		if name, known := keyAliases[strings.ReplaceAll(strings.ToLower(key), "_", "")]; known {
			key = name
		} else if len(keys) > 1 && len(key) == 1 { // CTRL with A means no Shift
			key = strings.ToLower(key)
		}
		names = append(names, key)
	}
	return names
}
