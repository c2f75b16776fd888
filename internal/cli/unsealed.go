package cli

import (
	"github.com/spf13/pflag"

	"interlock/internal/authority"
	"interlock/internal/surface"
	"interlock/internal/surface/browser"
)

var unsealed bool

func registerUnsealed(flags *pflag.FlagSet) {
	flags.BoolVar(&unsealed, "unsealed", false, "run the browser behind the gate but with no sandbox, for macOS and hosts with no user namespaces")
}

func warnIfUnsealed() {
	if unsealed {
		warn("--unsealed: the browser runs with no sandbox around it, and without its own if this host allows none. A page that breaks it can " +
			"go round the gate and read this user's files, and any program on this machine can use a session's gate. Every receipt is marked unsealed")
	}
}

func (o *options) browserOpener() surface.Opener {
	if unsealed {
		return browser.UnsealedOpener(o.browser, authority.UnsealedMark)
	}
	return browser.Opener(o.browser)
}
