package browser

import (
	"embed"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed observer/*.js
var observerFiles embed.FS

// formMembers are what the observer reads of an element that may be a form. Even in an isolated world, a field
// hides its form's member of the same name, so `.matches` is sent as `.$matches`, which observer/9-forms.js defines.
const formMembers = "ariaLabelledByElements assignedSlot checkVisibility children clientHeight closest contains " +
	"firstChild firstElementChild getAttribute getAttributeNames getBoundingClientRect getClientRects getRootNode " +
	"hasAttribute hasAttributes innerText isConnected isContentEditable localName matches nextSibling parentElement " +
	"parentNode previousElementSibling previousSibling querySelector querySelectorAll scrollHeight scrollLeft scrollTop " +
	"shadowRoot textContent"

// observerSource is the observer's files as one script.
var observerSource = sync.OnceValue(func() string {
	var joined strings.Builder
	names, _ := fs.Glob(observerFiles, "observer/*.js")
	for _, name := range names {
		text, _ := observerFiles.ReadFile(name) // they are embedded
		joined.Write(text)
	}
	members := strings.Fields(formMembers)
	source := regexp.MustCompile(`\.+\w+`).ReplaceAllStringFunc(joined.String(), func(access string) string {
		if slices.Contains(members, access[1:]) { // a spread still begins with a dot
			return ".$" + access[1:]
		}
		return access
	})
	return "globalThis.interlock ??= (() => {'use strict';\naliasMembers('" + formMembers + "');\n" + source + "\nreturn observer})()"
})
