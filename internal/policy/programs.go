package policy

import (
	"maps"
	"net"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/change/wire"
	"interlock/internal/lib/chord"
)

// Programs are what a workspace, a terminal or a desktop runs, and on which files.
type Programs struct {
	Root    string   `yaml:"root" json:",omitempty"`
	Folders []string `yaml:"folders" json:",omitempty"`
	Protect []string `yaml:"protect" json:",omitempty"`
	Ignore  []string `yaml:"ignore" json:",omitempty"`
	// AllowSecretFiles are patterns of the files that are copied in although they look secret.
	AllowSecretFiles []string          `yaml:"allow_secret_files" json:",omitempty"`
	ReadOnly         []string          `yaml:"read_only" json:",omitempty"`
	Commands         []string          `yaml:"commands" json:",omitempty"`
	Verify           []string          `yaml:"verify" json:",omitempty"`
	Env              map[string]string `yaml:"env" json:",omitempty"`
	SHA256           map[string]string `yaml:"sha256" json:",omitempty"`
	Apps             map[string]*App   `yaml:"apps" json:",omitempty"`
}

// An App is a program that a terminal or a desktop may launch.
type App struct {
	Command  []string          `yaml:"command"`
	Level    *Level            `yaml:"level"`
	Folders  []string          `yaml:"folders"`
	Origins  []string          `yaml:"origins"`
	Commands []string          `yaml:"commands"`
	Connect  string            `yaml:"connect"`
	Env      map[string]string `yaml:"env"`
	Screens  []AppScreen       `yaml:"screens"`
	Volatile []string          `yaml:"volatile"`

	origins  []origin
	volatile []*regexp.Regexp
}

// An AppScreen says which keys are writes while some text is shown.
type AppScreen struct {
	Shows   string   `yaml:"shows"`
	Row     int      `yaml:"row"`
	Safe    []string `yaml:"safe"`
	Submits []string `yaml:"submits"`
}

var (
	sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)
	// wideFolders hold homes, secrets or sockets, and a socket answers through a read-only mount.
	wideFolders = regexp.MustCompile(`^/((home(/[^/]+)?|root|etc|var|var/lib|tmp)|(run|var/run|proc|sys|dev|work)(/.*)?)?$`)
)

func checkPrograms(t *Target, at place) {
	switch {
	case t.Root != "" && (!path.IsAbs(t.Root) || wideFolders.MatchString(path.Clean(t.Root)) && !strings.HasPrefix(path.Clean(t.Root), "/work")):
		at.key("root").fail("root must be the absolute path of the one folder to work on, and not a whole home or system folder")
	case t.Root != "":
		t.Root = path.Clean(t.Root)
	case t.Surface == Workspace || len(t.Folders)+len(t.Verify) > 0:
		at.fail("root is required: the absolute path of the folder to work on")
	}
	checkFolders(at.key("folders"), t.Folders)
	checkGlobs(at.key("protect"), t.Protect)
	checkGlobs(at.key("ignore"), t.Ignore)
	checkGlobs(at.key("allow_secret_files"), t.AllowSecretFiles)
	for i, entry := range t.ReadOnly {
		if t.ReadOnly[i] = path.Clean(entry); wideFolders.MatchString(t.ReadOnly[i]) || isCredentialStore(entry) || !path.IsAbs(entry) && (!isBelow(entry) || t.Root == "") {
			at.key("read_only").index(i).fail("this must be a folder of tools or libraries, by its absolute path or from root, and not one that holds homes, credentials or sockets")
		}
	}
	checkCommands(at.key("commands"), t.Commands)
	if len(t.Verify) > 0 && strings.Contains(t.Verify[0], " ") && !path.IsAbs(t.Verify[0]) {
		at.key("verify").fail("verify is the program and its arguments, with commas between, as in [go, test, ./...]")
	}
	checkEnv(at.key("env"), t.Env)
	for name, digest := range t.SHA256 {
		if !sha256Hex.MatchString(digest) {
			at.key("sha256").key(name).fail("this must be 64 hex digits, as `interlock doctor` prints them")
		}
	}
	switch {
	case t.Surface == Workspace && len(t.Commands) > 0 && t.Level < Execute:
		at.key("commands").warn("commands run only at level 3")
	case t.Surface == Workspace && len(t.Verify) == 0 && t.Level >= Write:
		at.warn("with no verify command, no patch can be proposed; add one, such as verify: [go, test, ./...]")
	case t.Surface != Workspace && len(t.Apps) == 0:
		at.fail("apps must list at least one program, as in apps: {nano: {command: [nano, notes.txt]}}")
	case t.Start != "" && t.Apps[t.Start] == nil:
		at.key("start").fail("start must name one of the apps")
	}
	for i, mask := range t.Mask {
		if _, err := regexp.Compile(mask); err != nil {
			at.key("mask").index(i).fail("a mask of a %s is a regular expression: %v", t.Surface, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.Apps)) {
		checkName(at.key("apps").key(name), "an app", name)
		if t.Apps[name] == nil {
			t.Apps[name] = &App{}
		}
		t.Apps[name].check(at.key("apps").key(name), t)
	}
}

func checkEnv(at place, env map[string]string) {
	for name := range env {
		if !identifier.MatchString(name) {
			at.key(name).fail("%q cannot name a variable", name)
		}
	}
}

func (a *App) check(at place, t *Target) {
	if len(a.Command) == 0 || strings.Contains(a.Command[0], " ") && !path.IsAbs(a.Command[0]) {
		at.fail("command is the program and its arguments, with commas between, as in [nano, notes.txt]")
	}
	if a.Level != nil && (*a.Level < Observe || *a.Level > t.Level) {
		at.key("level").fail("an app's level can only be lower than its target's")
	}
	checkFolders(at.key("folders"), a.Folders)
	if len(a.Folders) > 0 && t.Root == "" {
		at.key("folders").fail("folders are below the target's root, which is missing")
	}
	checkEnv(at.key("env"), a.Env)
	for i, program := range a.Commands {
		if len(strings.Fields(program)) != 1 {
			at.key("commands").index(i).fail("an app's commands are the programs that it may start, each by its name alone")
		}
	}
	a.origins = parseOrigins(at.key("origins"), a.Origins)
	t.origins = append(t.origins, a.origins...)
	host, port, _ := net.SplitHostPort(a.Connect)
	number, _ := strconv.ParseUint(port, 10, 16)
	if _, err := wire.ParseURL("https://" + a.Connect); a.Connect != "" && (err != nil || host == "" || strings.ContainsAny(host, "*/@ ") || number == 0) {
		at.key("connect").fail("connect must be one host and port, as in db.example.com:5432")
	}
	for i, pattern := range a.Volatile {
		compiled, err := regexp.Compile(pattern)
		a.volatile = append(a.volatile, compiled)
		if err != nil {
			at.key("volatile").index(i).fail("this must be a regular expression: %v", err)
		}
	}
	for i, screen := range a.Screens {
		at := at.key("screens").index(i)
		at.required("shows", screen.Shows, "text that only this screen has")
		if screen.Row < 0 || len(screen.Safe)+len(screen.Submits) == 0 {
			at.fail("a screen lists keys under safe or submits, and its row counts from 1")
		}
		for _, keys := range [][]string{screen.Safe, screen.Submits} {
			for k, key := range keys {
				if c, err := chord.Parse(key); err == nil {
					keys[k] = c.String()
				} else if t.Surface == Terminal { // on a desktop it may name a control
					at.fail("%q is not a key, such as Enter, F3 or Control+o", key)
				}
			}
		}
	}
}

// within returns the app's level under a ceiling. A may be nil.
func (a *App) within(ceiling Level) Level {
	if a == nil || a.Level == nil {
		return ceiling
	}
	return min(*a.Level, ceiling)
}

// Changing returns the patterns of the text that changes by itself.
func (a *App) Changing() []*regexp.Regexp { return a.volatile }

func (s AppScreen) isShown(lines []string) bool {
	if s.Row > 0 {
		lines = lines[min(s.Row-1, len(lines)):min(s.Row, len(lines))]
	}
	return slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, s.Shows) })
}

// Submits reports whether a key is a write. A screen makes it safe only if its text was there before the agent typed.
func (r AppRules) Submits(key string, usually bool, screen, untouched []string) bool {
	for _, s := range r.app.Screens {
		if s.isShown(screen) && slices.ContainsFunc(s.Submits, func(listed string) bool { return strings.EqualFold(listed, key) }) {
			return true
		}
		usually = usually && (!slices.Contains(s.Safe, key) || !s.isShown(screen) || !s.isShown(untouched))
	}
	return usually
}
