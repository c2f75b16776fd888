// Package project works out how a Go, Cargo, npm or Python project is built and tested, for a workspace with no policy file.
// It runs the user's tools to find their folders, but never in the project, whose files could tell them what to run.
package project

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"interlock/internal/fault"
)

// A Project is the part of a target's policy that depends on its folder.
type Project struct {
	Root string
	// Kinds are its languages. The first gives the test.
	Kinds                      []string
	Commands, Verify, ReadOnly []string
	Env                        map[string]string

	path []string // folders of tools
}

var kinds = []struct {
	name      string
	manifests []string
	add       func(*Project, context.Context) error
}{
	{"Go", []string{"go.mod", "go.work"}, (*Project).addGo},
	{"Cargo", []string{"Cargo.toml"}, (*Project).addCargo},
	{"Python", []string{"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile"}, (*Project).addPython},
	{"npm", []string{"package.json"}, (*Project).addNPM},
}

// Detect examines a folder. A test that is given takes the place of the one that it would choose.
func Detect(ctx context.Context, folder string, test []string) (*Project, error) {
	root, err := filepath.Abs(folder)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if info, statErr := os.Stat(root); err != nil || statErr != nil || !info.IsDir() {
		return nil, fault.New(fault.InvalidInput, "--workspace needs a folder, and there is none at %s", folder).Next("Check its path.")
	}
	p := &Project{Root: root, Verify: test, Env: map[string]string{"CI": "true"}} // so that no test runner watches for changes
	for _, kind := range kinds {
		if !slices.ContainsFunc(kind.manifests, p.has) {
			continue
		}
		// A second language's tools may be missing. The test's may not.
		if err := kind.add(p, ctx); err == nil {
			p.Kinds = append(p.Kinds, kind.name)
		} else if len(p.Verify) == 0 {
			return nil, fault.New(fault.Unavailable, "%s is a %s project, but %v", root, kind.name, err).Next("Mend that, or write a policy file as in examples/workspace.yaml.")
		}
	}
	if len(p.Verify) == 0 {
		return nil, fault.New(fault.InvalidInput, "%s has no go.mod, Cargo.toml, pyproject.toml, or package.json with a test script", root).
			Next("Name the project's top folder, or give its test with --workspace-test, such as --workspace-test 'make check'.")
	}
	if len(test) > 0 {
		p.Commands = append(p.Commands, strings.Join(test, " "))
	}
	if _, err := os.Stat("/usr/bin/git"); err == nil && p.has(".git/HEAD") {
		p.allow("git", "status", "diff", "log", "show", "blame")
	}
	p.Env["PATH"] = strings.Join(append(p.path, "/usr/local/bin:/usr/bin:/bin"), ":")
	return p, nil
}

func (p *Project) has(name string) bool {
	_, err := os.Stat(filepath.Join(p.Root, name))
	return err == nil
}

func (p *Project) allow(program string, subcommands ...string) {
	for _, subcommand := range subcommands {
		p.Commands = append(p.Commands, program+" "+subcommand+" *")
	}
}

func (p *Project) testWith(argv ...string) {
	if len(p.Verify) == 0 {
		p.Verify = argv
	}
}

// mount adds a host's folder, if it is there and a workspace does not have it anyway.
func (p *Project) mount(folder string) {
	if _, err := os.Stat(folder); err == nil && !strings.HasPrefix(folder+"/", "/usr/") && !slices.Contains(p.ReadOnly, folder) {
		p.ReadOnly = append(p.ReadOnly, folder)
	}
}

// mountDependencies adds the project's own folders that match. A link is passed over, since it could lead anywhere.
func (p *Project) mountDependencies(patterns ...string) {
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(p.Root), pattern) // the patterns are valid
		for _, name := range names {
			resolved, _ := filepath.EvalSymlinks(filepath.Join(p.Root, name))
			if resolved == filepath.Join(p.Root, name) && !slices.ContainsFunc(p.ReadOnly, func(outer string) bool { return strings.HasPrefix(name, outer+"/") }) {
				p.ReadOnly = append(p.ReadOnly, name)
			}
		}
	}
}

// useToolchain adds the folder that a toolchain is installed in, unless other things of the user's are there too.
func (p *Project) useToolchain(prefix string) error {
	home, _ := os.UserHomeDir()
	if !filepath.IsAbs(prefix) || slices.Contains([]string{"/", home, filepath.Join(home, ".local")}, prefix) {
		return fmt.Errorf("its tools are installed in %q, which holds too much else to show to an agent", prefix)
	}
	if p.mount(prefix); prefix != "/usr" {
		p.path = append(p.path, filepath.Join(prefix, "bin"))
	}
	return nil
}

// ask returns the lines that one of the user's tools prints, of which there must be count.
func ask(ctx context.Context, count int, argv ...string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = "/"
	out, err := cmd.Output()
	lines := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	if err != nil {
		return nil, fmt.Errorf("%s does not run: %w", argv[0], err)
	} else if len(lines) != count {
		return nil, fmt.Errorf("%s did not say where it is installed", argv[0])
	}
	return lines, nil
}
