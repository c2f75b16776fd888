package browser

import (
	"context"
	"os"
	"regexp"
	"slices"

	"interlock/internal/surface"
	"interlock/internal/surface/sandbox"
)

// hostFlags ask Chromium to keep to its proxy, where a sandbox would leave it no choice, and away from the user's keychain.
var hostFlags = []string{
	"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--use-mock-keychain",
	"--force-webrtc-ip-handling-policy=disable_non_proxied_udp", "--webrtc-ip-handling-policy=disable_non_proxied_udp",
}

// lacksOwnSandbox is what Chromium says as it gives up on a host with no namespaces.
var lacksOwnSandbox = regexp.MustCompile(`No usable sandbox|--no-sandbox|Failed to move to new namespace|SUID sandbox helper`)

// UnsealedOpener is Opener with no sandbox around the browser, whose build then ends in mark.
// Chromium keeps its own sandbox if the host allows one. If not, the build says that too.
func UnsealedOpener(path, mark string) surface.Opener {
	return func(ctx context.Context, config surface.Config) (surface.Surface, error) {
		executable, err := Find(path)
		if err != nil {
			return nil, err
		}
		try := func(mark string, more ...string) (surface.Surface, error) {
			opened, err := open(ctx, executable, config, func(_ context.Context, pipes []*os.File) (*sandbox.Box, error) {
				return sandbox.StartUnsealed(func(exitAddress, scratch string) []string {
					return slices.Concat([]string{executable}, hostFlags, more, flags(config.Exit.Pin(), exitAddress, scratch))
				}, pipes)
			})
			if err == nil {
				opened.(*Browser).build += mark
			}
			return opened, err
		}
		opened, err := try(mark)
		if err != nil && lacksOwnSandbox.MatchString(err.Error()) {
			return try(" with --no-sandbox"+mark, "--no-sandbox")
		}
		return opened, err
	}
}
