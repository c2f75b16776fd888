package browser

import (
	"crypto/rand"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"interlock/internal/policy/signs"
)

//go:embed observer/*.js
var observerFiles embed.FS

// formMembers are what the observer reads of an element that may be a form. Even in an isolated world, a field
// hides its form's member of the same name, so the text `.matches` is sent with a prefix that no page can guess,
// and observer/9-forms.js defines that name. Destructuring and `["matches"]` are not renamed.
const formMembers = "ariaLabelledByElements assignedSlot checkVisibility children clientHeight closest contains " +
	"firstChild firstElementChild getAttribute getAttributeNames getBoundingClientRect getClientRects getRootNode " +
	"hasAttribute hasAttributes innerText isConnected isContentEditable localName matches nextSibling parentElement " +
	"parentNode previousElementSibling previousSibling querySelector querySelectorAll scrollHeight scrollLeft scrollTop " +
	"shadowRoot textContent"

// inputHooks shows input events to the observer. In a tab's main frame it runs before the page's
// scripts too, so that no listener of theirs comes first.
const inputHooks = `globalThis[Symbol.for('hook')] ??= (event) => globalThis[Symbol.for('observer')]?.guardInput(event);
for (const type of 'pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu keydown keypress beforeinput submit'.split(' '))
  addEventListener(type, globalThis[Symbol.for('hook')], true)`

// observerSource is the observer's files as one script.
var observerSource = sync.OnceValue(func() string {
	var joined strings.Builder
	names, _ := fs.Glob(observerFiles, "observer/*.js")
	for _, name := range names {
		text, _ := observerFiles.ReadFile(name) // they are embedded
		joined.Write(text)
	}
	members, prefix := strings.Fields(formMembers), "$"+rand.Text()[:12]
	source := regexp.MustCompile(`\.+\w+`).ReplaceAllStringFunc(joined.String(), func(access string) string {
		if slices.Contains(members, access[1:]) { // the spread `...children` keeps two dots, and is no member
			return "." + prefix + access[1:]
		}
		return access
	})
	patterns, _ := json.Marshal(signs.InPages()) // plain data
	// Under a symbol, since an element's id names a global in every world.
	return fmt.Sprintf("%s;\nglobalThis[Symbol.for('observer')] ??= (() => {'use strict';\nconst SIGNS = %s;\naliasMembers(%q, %q);\n%s\nreturn observer})()", inputHooks, patterns, prefix, formMembers, source)
})
