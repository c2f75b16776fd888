package policy

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// The surfaces.
const (
	Browser   = "browser"
	Workspace = "workspace"
	Terminal  = "terminal"
	Desktop   = "desktop"
)

const (
	everyKind   = " wait ask_person discard"
	pointerKind = " click hover scroll drag fill type press select check dialog copy paste play"
	everyKey    = " surface level tenant account resources admission requests deny limits releases examples grants private"
	screenKey   = " start login operations take_over mask"
	folderKey   = " root folders protect ignore allow_secret_files read_only verify env sha256"
)

// surfaces gives each one's kinds of action, and the keys of a target that mean something to it.
var surfaces = map[string]struct{ kinds, keys []string }{
	Browser: {
		strings.Fields("navigate back tab upload extract" + pointerKind + everyKind),
		strings.Fields("origins cookies typing assets popups downloads uploads clipboard websockets graphql browser tls" + screenKey + everyKey),
	},
	Workspace: {strings.Fields("write edit delete run propose" + everyKind), strings.Fields("origins commands" + folderKey + everyKey)},
	Terminal:  {strings.Fields("launch type press propose play" + everyKind), strings.Fields("apps" + folderKey + screenKey + everyKey)},
	Desktop:   {strings.Fields("launch propose" + pointerKind + everyKind), strings.Fields("apps typing clipboard" + folderKey + screenKey + everyKey)},
}

// checkSurface reports whether the surface exists.
func checkSurface(t *Target, at place) bool {
	surface, known := surfaces[t.Surface]
	if !known {
		at.key("surface").fail("surface must be browser, workspace, terminal or desktop")
		return false
	}
	for _, key := range setKeys(reflect.ValueOf(*t)) {
		belongsElsewhere := slices.ContainsFunc([]string{Browser, Workspace, Terminal, Desktop}, func(name string) bool { return slices.Contains(surfaces[name].keys, key) })
		if belongsElsewhere && !slices.Contains(surface.keys, key) {
			at.key(key).fail("%s means nothing to a %s; remove it, move it under an app, or set surface", key, t.Surface)
		}
	}
	return true
}

// AppScheme begins the address of an app, as in app:nano.
const AppScheme = "app:"

// Opening returns the address that a new session starts at, or "" if it starts at none.
func (t *Target) Opening(resource string) string {
	switch {
	case t.Surface == Workspace:
		return AppScheme
	case t.Surface != Browser:
		return t.Start
	case t.Login == nil && t.Base() != "" && !t.Strict():
		return t.Home(resource)
	}
	return cmp.Or(resource, t.Start)
}

// Home returns the address that a session goes back to when it is lost.
func (t *Target) Home(resource string) string {
	if t.Surface != Browser {
		return t.Opening(resource)
	}
	return cmp.Or(resource, t.Start, "/")
}

// Entry returns the step that goes to an address.
func (t *Target) Entry(address string) Step {
	if t.Surface == Browser {
		return Step{Kind: "navigate", URL: address}
	}
	return Step{Kind: "launch", App: strings.TrimPrefix(address, AppScheme)}
}

// Reaches lists what the target works on: its origins, its folder, and its apps with their connections.
func (t *Target) Reaches() []string {
	reaches := append([]string{t.Root}, t.Origins...)
	for _, name := range slices.Sorted(maps.Keys(t.Apps)) {
		app := t.Apps[name]
		reaches = append(append(reaches, AppScheme+name, app.Connect), app.Origins...)
	}
	return slices.DeleteFunc(reaches, func(entry string) bool { return entry == "" })
}
