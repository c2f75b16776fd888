package program

import (
	"context"
	"maps"
	"net"
	"net/netip"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"interlock/internal/fault"
	"interlock/internal/surface"
	"interlock/internal/surface/sandbox"
)

const (
	authorityFile = "/etc/ssl/certs/ca-certificates.crt"
	// A port that only root may listen on is offered this much higher.
	lowPortOffset = 10_000
)

// A Container is a sandbox with one app's programs and files.
type Container struct {
	*sandbox.Container
	*Overlay
	programs map[string]Executable
	env      []string
	// address replaces {host} and {port} with where the app's raw connection is offered.
	address *strings.Replacer
	close   func()
}

func (b *Base) containerSpec(app surface.App, host string) sandbox.ContainerSpec {
	setup := b.Config.Setup
	spec := sandbox.ContainerSpec{Memory: setup.Limits.Memory, Disk: setup.Limits.Disk, Processes: setup.Limits.Processes, Texts: map[string]string{
		authorityFile: b.Config.Exit.Authority(), "/etc/hosts": "127.0.0.1 localhost sandbox " + host + "\n",
	}}
	maps.Copy(spec.Texts, b.needs.Texts)
	folders := append([]string{"/usr/share", "/etc/terminfo"}, b.needs.Paths...)
	if b.needs.System {
		folders = append(folders, "/usr", "/etc/alternatives")
	}
	for _, folder := range folders {
		spec.Mounts = append(spec.Mounts, sandbox.Mount{Source: folder, Path: folder})
	}
	for _, folder := range setup.ReadOnly {
		if spec.Mounts = append(spec.Mounts, b.mountOf(folder)); path.IsAbs(folder) {
			folders = append(folders, folder)
		}
	}
	folders = append(folders, "/usr/lib", "/lib")
	for _, own := range append([]string{setup.Root}, setup.Hidden...) { // a checkout may lie in /usr/src, say
		if own != "" && isWithin(realPath(own), folders...) && !isWithin(realPath(own), spec.Covers...) {
			spec.Covers = append(spec.Covers, realPath(own))
		}
	}
	for _, name := range append(programsOf(setup, app), b.needs.Programs...) {
		e := b.programs[name]
		dir, _ := filepath.EvalSymlinks(path.Dir(e.Found))
		for _, inside := range []string{e.Path, path.Join(dir, path.Base(e.Found))} {
			if e.Digest != "" && !isWithin(inside, folders...) {
				spec.Mounts, folders = append(spec.Mounts, sandbox.Mount{Source: e.Path, Path: inside}), append(folders, inside)
			}
		}
	}
	return spec
}

// mountOf returns the mount for an entry of read_only. In a workspace it is under a writable layer, unless it holds a listed program.
func (b *Base) mountOf(folder string) sandbox.Mount {
	home, _ := os.UserHomeDir()
	m := sandbox.Mount{Source: folder, Path: folder, Own: len(home) > 1 && isWithin(folder, home)}
	if !path.IsAbs(folder) {
		m = sandbox.Mount{Source: path.Join(b.Config.Setup.Root, folder), Path: path.Join(sandbox.Work, folder), Own: true}
	}
	if b.needs.System && !slices.ContainsFunc(slices.Collect(maps.Values(b.programs)), func(e Executable) bool {
		return isWithin(e.Path, m.Path) || isWithin(e.Found, m.Path)
	}) {
		m.Mode = sandbox.Layered
	}
	return m
}

func (b *Base) environment(app surface.App, address *strings.Replacer) (env []string) {
	const proxy = "http://" + sandbox.ExitAddress
	values := map[string]string{"HOME": sandbox.Scratch, "USER": "agent", "LANG": sandbox.Locale(), "PATH": systemPath, "PWD": sandbox.Work}
	// Python would go on running the old code after an edit that keeps a file's length and falls in the same second.
	values["PYTHONDONTWRITEBYTECODE"] = "1"
	for _, name := range []string{"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"} {
		values[name] = proxy
	}
	for _, name := range []string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE"} {
		values[name] = authorityFile
	}
	for _, name := range programsOf(b.Config.Setup, app) {
		if dir := path.Dir(b.programs[name].Found); path.IsAbs(dir) && !strings.Contains(":"+values["PATH"]+":", ":"+dir+":") {
			values["PATH"] = dir + ":" + values["PATH"]
		}
	}
	maps.Copy(values, sandbox.ZoneEnv())
	maps.Copy(values, b.needs.Env)
	maps.Copy(values, app.Env)
	for name, value := range values {
		env = append(env, name+"="+address.Replace(value))
	}
	return env
}

// insideAddress returns where the sandbox offers a declared host and port. A name stays, so that its certificate fits.
func insideAddress(declared string) (host string, port int) {
	host, portText, _ := net.SplitHostPort(declared)
	if _, err := netip.ParseAddr(host); err == nil {
		host = "127.0.0.1"
	}
	if port, _ = strconv.Atoi(portText); port < 1024 || "127.0.0.1:"+portText == sandbox.ExitAddress {
		port += lowPortOffset
	}
	return host, port
}

// containerOptions are what differs between the agent's sandbox, a verification's and a warm-up's.
type containerOptions struct {
	// edits go on top of the host's files.
	edits map[string]edit
	// mounts hold the cache, and builtAt is when that was built.
	mounts  []sandbox.Mount
	builtAt time.Time
	offline bool
	// lost is called if the sandbox ends by itself, and closed once it has ended or failed to start. Either may be nil.
	lost, closed func()
}

// openContainer makes a sandbox for an app, with the host's files as they are now.
func (b *Base) openContainer(ctx context.Context, app surface.App, options containerOptions) (_ *Container, err error) {
	host, port := insideAddress(app.Connect)
	spec, mounted := b.containerSpec(app, host), b.mountedSecrets()
	for _, name := range mounted {
		spec.Covers = append(spec.Covers, path.Join(sandbox.Work, name))
	}
	spec.Mounts = append(spec.Mounts, options.mounts...)
	tell := func(listener func()) {
		if listener != nil {
			listener()
		}
	}
	box, err := sandbox.OpenContainer(ctx, spec)
	if err != nil {
		tell(options.closed)
		return nil, err
	}
	r := &Container{Container: box, programs: b.programs, address: strings.NewReplacer("{host}", host, "{port}", strconv.Itoa(port))}
	r.env = b.environment(app, r.address)
	life, end := context.WithCancel(b.life)
	var cleaning sync.WaitGroup
	r.close = func() {
		end()
		cleaning.Wait()
	}
	b.closing.Add(1)
	cleaning.Go(func() {
		defer b.closing.Done()
		defer tell(options.closed)
		defer box.Close()
		select {
		case <-life.Done():
		case <-box.Done():
			tell(options.lost)
		}
	})
	if options.offline {
		_ = box.Exit.Close()
	} else {
		b.Config.Exit.Serve(box.Exit)
	}
	if r.Overlay, err = newOverlay(ctx, b.Config.Setup, app.Rules, box.Work, options.builtAt); err == nil {
		r.secrets = append(r.secrets, mounted...)
		err = r.place(options.edits)
	}
	if err == nil && app.Connect != "" {
		var listener net.Listener
		if listener, err = box.Listen(port); err == nil {
			context.AfterFunc(life, func() { _ = listener.Close() })
			b.Config.Exit.Relay(listener, app.Connect)
		}
	}
	if err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

// Start runs a listed program, if it is still the file that was listed.
func (r *Container) Start(argv []string, terminal bool, files ...*os.File) (*sandbox.Process, error) {
	e, listed := r.programs[argv[0]]
	if !listed {
		return nil, fault.New(fault.ForbiddenTarget, "%q is not a listed program", fault.Clip(argv[0], 80)).Next("Only the user can list it, in the policy.")
	}
	if err := e.check(); err != nil {
		return nil, err
	}
	r.touched.Store(true)
	p, err := r.Run(sandbox.Command{Path: e.Found, Argv: argv, Env: r.env, Files: files, Terminal: terminal})
	if err != nil {
		return nil, fault.New(fault.NotActionable, "%s did not start: %v", argv[0], err).
			Next("If it is a script, the policy must list its interpreter under commands; the folders that it needs go under read_only.")
	}
	return p, nil
}

// Launch runs an app's own command.
func (r *Container) Launch(command []string, terminal bool, files ...*os.File) (*sandbox.Process, error) {
	argv := []string{command[0]}
	for _, word := range command[1:] {
		argv = append(argv, r.address.Replace(word))
	}
	return r.Start(argv, terminal, files...)
}
