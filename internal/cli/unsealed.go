package cli

import (
	"interlock/internal/core/authority"
	"interlock/internal/surface"
	"interlock/internal/surface/browser"
)

func (o *options) warnIfUnsealed() {
	if o.unsealed {
		warn("--unsealed: the browser runs with no sandbox around it, and without its own if this host allows none. A page that breaks it can " +
			"go round the gate and read this user's files, and any program on this machine can use a session's gate. Every receipt is marked unsealed")
	}
}

func (o *options) browserOpener() surface.Opener {
	if o.unsealed {
		return browser.UnsealedOpener(o.browser, authority.UnsealedMark)
	}
	return browser.Opener(o.browser)
}
