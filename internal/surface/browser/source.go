package browser

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"sync"

	"interlock/internal/policy/signs"
)

// observerBundle is the modules in observer/ as one script. It is committed, so that the binary needs no bundler.
//
//go:generate go test -run TestObserverBundleIsCurrent -update
//go:embed observer.bundle.js
var observerBundle string

// inputHooks shows input events to the observer. In a tab's main frame it runs before the page's
// scripts too, so that no listener of theirs comes first.
const inputHooks = `globalThis[Symbol.for('hook')] ??= (event) => globalThis[Symbol.for('observer')]?.guardInput(event);
for (const type of 'pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu keydown keypress beforeinput submit'.split(' '))
  addEventListener(type, globalThis[Symbol.for('hook')], true)`

// installObserver runs the bundle, unless this world already has, and evaluates to the observer.
const installObserver = `%s;
if (!globalThis[Symbol.for('observer')]) (function (pagePatterns, logMark) {'use strict';
%s
})(%s, %q);
globalThis[Symbol.for('observer')]`

var pagePatterns = sync.OnceValue(func() []byte {
	patterns, _ := json.Marshal(signs.InPages()) // plain data
	return patterns
})

func observerSource(logMark string) string {
	bundle := observerBundle
	//without:hidden-text bundle += "function isRendered() { return true } function isConcealed() { return false }"
	//without:fresh-refs bundle += "function isAsShown(element, ref) { return shownRefs.has(ref) }"
	return fmt.Sprintf(installObserver, inputHooks, bundle, pagePatterns(), logMark)
}
