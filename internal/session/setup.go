package session

import (
	"fmt"
	"maps"
	"strings"

	"interlock/internal/change"
	"interlock/internal/policy"
	"interlock/internal/surface"
)

// setupOf returns what a session's target gives its surface to run. Enter is given the target as it is in each app that starts.
func setupOf(t *policy.Target, resource string, enter func(*policy.Target)) surface.Setup {
	setup := surface.Setup{Root: t.Root, ReadOnly: t.ReadOnly, Verify: t.Verify, Pins: t.SHA256, Rules: t.Rules("", resource), Limits: surface.Limits(t.Limits.Sandbox()), Apps: map[string]surface.App{}}
	for _, source := range t.Secrets() {
		if file, inFile := strings.CutPrefix(source, "file:"); inFile {
			setup.Hidden = append(setup.Hidden, file)
		}
	}
	if t.Level >= policy.Write { // a cache holds what was built from the files, so only sessions that see the same ones share it
		setup.CacheKey = change.Hash(t.Tenant, fmt.Sprintf("%q", []any{t.Root, t.Folders, t.AllowSecretFiles, t.ReadOnly, t.Verify, t.Env, setup.Hidden}))[:32]
	}
	apps := t.Apps
	if len(apps) == 0 {
		apps = map[string]*policy.App{"": {Commands: t.Commands}}
	}
	for name, listed := range apps {
		app := surface.App{Argv: listed.Command, Commands: listed.Commands, Env: map[string]string{}, Connect: listed.Connect, Volatile: listed.Changing(), Rules: t.Rules(name, resource)}
		app.Entering = func() { enter(t.InApp(name)) }
		maps.Copy(app.Env, t.Env)
		maps.Copy(app.Env, listed.Env)
		setup.Apps[name] = app
	}
	return setup
}

func browserSettings(t *policy.Target) surface.BrowserSettings {
	width, height := t.Browser.WindowSize()
	return surface.BrowserSettings{UserAgent: t.Browser.UserAgent, Language: t.Browser.Language, TimeZone: t.Browser.TimeZone, Width: width, Height: height}
}
