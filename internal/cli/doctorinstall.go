package cli

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/cli/screen"
	"interlock/internal/fault"
)

// browserPackages is empty where apt has only the snap, as on Ubuntu.
func browserPackages() []string {
	if release, _ := os.ReadFile("/etc/os-release"); regexp.MustCompile(`(?m)^ID=debian$`).Match(release) {
		return []string{"chromium-headless-shell"}
	}
	return nil
}

func findFont() (found string, err error) {
	_ = filepath.WalkDir("/usr/share/fonts", func(path string, _ fs.DirEntry, _ error) error {
		if slices.Contains([]string{".ttf", ".otf", ".ttc"}, filepath.Ext(path)) {
			found = path
			return fs.SkipAll
		}
		return nil
	})
	if found == "" {
		return "", fault.New(fault.Unavailable, "there is no font in /usr/share/fonts").Next("Install one, such as Liberation.")
	}
	return found, nil
}

// offerPackages installs what the failed checks lack, if the user agrees or has agreed, and reports whether it did.
func offerPackages(ctx context.Context, findings []finding, agreed bool) (bool, error) {
	var packages []string
	for _, f := range findings {
		if !f.OK && !f.Optional {
			packages = append(packages, f.Packages...)
		}
	}
	if apt, _ := exec.LookPath("apt-get"); apt == "" || packages == nil { // the hints say what to install
		return false, nil
	}
	var asRoot []string
	if os.Geteuid() != 0 {
		asRoot = []string{"sudo"}
	}
	update := slices.Concat(asRoot, []string{"apt-get", "update"})
	install := slices.Concat(asRoot, []string{"apt-get", "install", "--yes", "--no-install-recommends"}, packages)
	say("\nThis installs what is missing:\n\n    %s && %s\n", strings.Join(update, " "), strings.Join(install, " "))
	if !agreed && !screen.IsInteractive() {
		say("`interlock doctor --install` runs it.")
		return false, nil
	} else if !agreed && !screen.Confirm(ctx, "Run it now?") {
		return false, nil
	}
	_ = runVisibly(update) // one broken source fails it, and the others may still serve
	if err := runVisibly(install); err != nil {
		return false, fault.New(fault.Unavailable, "the packages were not installed: %v", err).Next("Run that command as root, and then `interlock doctor`.")
	}
	return true, nil
}

// runVisibly takes no context, since apt must not be killed halfway.
func runVisibly(argv []string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}
