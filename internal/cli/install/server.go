package install

import (
	"cmp"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/syntax"

	"interlock/internal/fault"
)

// sessionVariables let Interlock open the user's browser, and give it their proxy, language and time zone.
var sessionVariables = strings.Fields(`XDG_STATE_HOME XDG_CACHE_HOME BROWSER DISPLAY WAYLAND_DISPLAY XAUTHORITY XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS
	HTTPS_PROXY HTTP_PROXY NO_PROXY https_proxy http_proxy no_proxy SSL_CERT_FILE TZ LANG LC_ALL LC_MESSAGES`)

// mcpArguments returns the arguments of `interlock mcp` for the flags that install was given, and the variables that stand in for secret ones.
func (r *request) mcpArguments(onThisMachine bool) (args, secrets []string, err error) {
	args = []string{"mcp"}
	r.inherited.VisitAll(func(f *pflag.Flag) {
		_, fromEnvironment := f.Annotations[FromEnvironment]
		values := []string{f.Value.String()}
		if list, isList := f.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		}
		variable := "INTERLOCK_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		placeholder, _ := pflag.UnquoteUsage(f)
		switch isSecret := placeholder == "SECRET" || f.Name == "database" || f.Name == "webhook" || f.Name == "proxy" && strings.Contains(values[0], "@"); {
		case !f.Changed || fromEnvironment && !onThisMachine || f.Name == "json" || f.Name == "admin-key": // no agent's server may have an admin's key
		case isSecret && fromEnvironment:
			secrets = append(secrets, variable)
		case isSecret:
			err = fault.New(fault.InvalidInput, "--%s may hold a secret, which does not belong in a client's configuration", f.Name).
				Next("Set %s instead, here and where the client starts.", variable)
		case f.Value.Type() == "bool":
			args = append(args, strings.TrimSuffix("--"+f.Name+"="+values[0], "=true"))
		default:
			for _, value := range values {
				if onThisMachine && (placeholder == "FILE" || placeholder == "DIR" || placeholder == "PATH" && strings.Contains(value, "/")) {
					value, _ = filepath.Abs(value) // a client starts it in any folder
				}
				args = append(args, "--"+f.Name, value)
			}
		}
	})
	return append(args, r.more...), secrets, err
}

func (r *request) server() (s server, err error) {
	switch {
	case r.host != "":
		s, err = r.overSSH()
	case r.wsl && runtime.GOOS == "windows":
		s.command = "wsl.exe"
		s.args, _, err = r.mcpArguments(false)
		s.args = append([]string{"--exec", cmp.Or(r.program, "interlock")}, s.args...)
	case r.serverURL != "":
		s = server{args: append([]string{"mcp", "--server", r.serverURL}, r.more...), secrets: []string{"INTERLOCK_KEY"}, session: sessionVariables}
		s.command, err = r.ownProgram()
	default:
		s, err = r.onThisMachine()
	}
	if r.wsl && runtime.GOOS != "windows" {
		s = server{command: "wsl.exe", args: slices.Concat([]string{"--distribution", os.Getenv("WSL_DISTRO_NAME"), "--exec", s.command}, s.args)}
	}
	return s, err
}

func (r *request) onThisMachine() (s server, err error) {
	data, needed, err := r.local()
	if err != nil {
		return s, err
	}
	if s.args, s.secrets, err = r.mcpArguments(true); err != nil {
		return s, err
	}
	if !slices.ContainsFunc(s.args, func(arg string) bool { return arg == "--data" || strings.HasPrefix(arg, "--data=") }) { // a client may change or strip what the default depends on
		s.args = append(s.args, "--data", data)
	}
	s.secrets, s.session = append(s.secrets, needed...), sessionVariables
	s.command, err = r.ownProgram()
	return s, err
}

// overSSH brings the console's port along, so that its links open on this machine.
func (r *request) overSSH() (s server, err error) {
	if strings.HasPrefix(r.host, "-") || strings.ContainsAny(r.host, " \t\r\n") {
		return s, fault.New(fault.InvalidInput, "--host is not a host's name").Next("Give it as ssh takes it, such as me@linux.example.com.")
	}
	_, port, err := net.SplitHostPort(cmp.Or(r.inherited.Lookup("listen").Value.String(), "127.0.0.1:7744"))
	if err != nil || port == "0" {
		return s, fault.New(fault.InvalidInput, "--listen has no port to forward").Next("Give one such as 127.0.0.1:7745.")
	}
	args, _, err := r.mcpArguments(false)
	if err != nil {
		return s, err
	}
	words := append([]string{cmp.Or(r.program, "interlock")}, args...)
	for i, word := range words { // ssh hands them to a shell
		if words[i], err = syntax.Quote(word, syntax.LangPOSIX); err != nil {
			return s, fault.New(fault.InvalidInput, "%q cannot be passed through ssh", word).Next("Remove its control characters.")
		}
	}
	forward := "localhost:" + port + ":127.0.0.1:" + port
	return server{command: "ssh", args: append([]string{"-T", "-o", "BatchMode=yes", "-L", forward, r.host}, words...), session: []string{"SSH_AUTH_SOCK"}}, nil
}

// ownProgram returns the path by which the client can start this binary. One in npx's cache will be copied, since npm may empty that.
func (r *request) ownProgram() (string, error) {
	if r.program != "" {
		return r.program, nil
	}
	self, err := os.Executable()
	if err != nil || !strings.Contains(filepath.ToSlash(self), "/_npx/") {
		return self, err
	}
	home, err := os.UserHomeDir()
	kept := filepath.Join(home, ".local", "share", "interlock", filepath.Base(self))
	r.prepare = func() error {
		binary, err := os.ReadFile(self)
		if err != nil {
			return err
		}
		return writeWhole(kept, binary, 0o755, nil)
	}
	return kept, err
}

// folders returns Windows's, if this runs in WSL for a client there.
func (r *request) folders() (f folders, err error) {
	if r.wsl && runtime.GOOS != "windows" {
		if f.home, err = windowsFolder("USERPROFILE"); err == nil {
			f.config, err = windowsFolder("APPDATA")
		}
	} else if f.home, err = os.UserHomeDir(); err == nil {
		f.config, err = os.UserConfigDir()
	}
	if err != nil {
		return f, fault.New(fault.Unavailable, "cannot find the user's folders: %v", err).Next("Name the client's configuration with --file.")
	}
	return f, nil
}

func windowsFolder(variable string) (string, error) {
	// Unlike cmd.exe, PowerShell can be told to answer in UTF-8.
	path, err := exec.Command("powershell.exe", "-NoProfile", "-Command", "[Console]::OutputEncoding = [Text.UTF8Encoding]::new(); $env:"+variable).Output()
	if err == nil {
		path, err = exec.Command("wslpath", "-u", strings.TrimSpace(string(path))).Output()
	}
	return strings.TrimSpace(string(path)), err
}
