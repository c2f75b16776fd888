package project

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"interlock/internal/surface/sandbox"
)

func (p *Project) addGo(ctx context.Context) error {
	said, err := ask(ctx, 2, "go", "env", "GOROOT", "GOMODCACHE")
	if err != nil {
		return err
	}
	if err := p.useToolchain(said[0]); err != nil {
		return err
	}
	if p.mount(said[1]); slices.Contains(p.ReadOnly, said[1]) {
		p.Env["GOMODCACHE"] = said[1]
	}
	p.Env["GOPROXY"] = "off"
	p.allow("go", "test", "build", "vet", "run", "fmt", "generate", "list", "doc")
	if p.has("go.mod") {
		p.testWith("go", "test", "./...")
	}
	p.testWith("go", "test", "work")
	return nil
}

func (p *Project) addCargo(ctx context.Context) error {
	said, err := ask(ctx, 1, "rustc", "--print", "sysroot")
	if err != nil {
		return err
	}
	if err := p.useToolchain(said[0]); err != nil {
		return err
	}
	userHome, _ := os.UserHomeDir()
	home := cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(userHome, ".cargo"))
	p.mount(filepath.Join(home, "registry")) // and not the rest, which has its tokens
	p.mount(filepath.Join(home, "git"))
	p.mountDependencies("target") // too large to copy
	p.Env["CARGO_HOME"], p.Env["CARGO_NET_OFFLINE"], p.Env["CARGO_TARGET_DIR"] = home, "true", sandbox.Scratch+"/.cache/cargo-target"
	p.allow("cargo", "test", "build", "check", "run", "fmt", "clippy")
	p.testWith("cargo", "test")
	return nil
}

func (p *Project) addNPM(ctx context.Context) error {
	var manifest struct{ Scripts map[string]string }
	text, err := os.ReadFile(filepath.Join(p.Root, "package.json"))
	if err = cmp.Or(err, json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &manifest)); err != nil {
		return fmt.Errorf("its package.json cannot be read: %w", err)
	}
	said, err := ask(ctx, 1, "node", "-p", "process.execPath")
	if err != nil {
		return err
	}
	if err := p.useToolchain(filepath.Dir(filepath.Dir(said[0]))); err != nil {
		return err
	}
	p.mountDependencies("node_modules", "*/node_modules", "*/*/node_modules")
	p.Env["npm_config_offline"], p.Env["npm_config_update_notifier"] = "true", "false"
	p.allow("npm", "test", "run", "exec")
	p.Commands = append(p.Commands, "node *")
	if script := manifest.Scripts["test"]; script != "" && !strings.Contains(script, "no test specified") {
		p.testWith("npm", "test")
	}
	return nil
}

func (p *Project) addPython(ctx context.Context) error {
	python, hasPytest, err := p.findPython(ctx)
	if err != nil {
		return err
	}
	// A package that is installed as editable points to the host's folder.
	p.Env["PYTHONPATH"] = sandbox.Work + "/src:" + sandbox.Work
	p.Commands = append(p.Commands, python+" *")
	switch {
	case !p.matches("test*.py", "*_test.py", "*/test*.py", "*/*_test.py", "*/*/test*.py", "src/*/*/test*.py") && p.has("package.json"): // the tests are npm's
	case hasPytest:
		p.testWith(python, "-m", "pytest")
	case p.matches("tests/test*.py") && !p.has("tests/__init__.py"):
		p.testWith(python, "-m", "unittest", "discover", "-s", "tests")
	case p.matches("test*.py", "*/test*.py"):
		p.testWith(python, "-m", "unittest", "discover")
	}
	return nil
}

func (p *Project) matches(patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		names, _ := fs.Glob(os.DirFS(p.Root), pattern) // the patterns are valid
		return len(names) > 0
	})
}

// findPython prefers the project's virtual environment to the user's Python.
func (p *Project) findPython(ctx context.Context) (python string, hasPytest bool, err error) {
	for _, venv := range []string{".venv", "venv"} {
		if !p.has(venv + "/pyvenv.cfg") {
			continue
		}
		python = venv + "/bin/python"
		linked, err := filepath.EvalSymlinks(filepath.Join(p.Root, python))
		prefix := filepath.Dir(filepath.Dir(linked))
		if library, _ := fs.Glob(os.DirFS(prefix), "lib*/python3*/os.py"); err != nil || len(library) == 0 {
			return "", false, errors.New(python + " is no link to an installed Python")
		}
		p.mountDependencies(venv)
		return python, p.matches(venv + "/lib/python*/site-packages/pytest"), p.useToolchain(prefix)
	}
	said, err := ask(ctx, 2, "python3", "-I", "-c", "import sys, importlib.util as u; print(sys.base_prefix); print(u.find_spec('pytest') is not None and sys.prefix == sys.base_prefix)")
	if err != nil {
		return "", false, err
	}
	return "python3", said[1] == "True", p.useToolchain(said[0])
}
