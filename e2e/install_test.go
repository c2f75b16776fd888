//go:build apps

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

// runIn returns all that a command printed.
func runIn(t *testing.T, dir string, argv ...string) string {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", argv, err, out)
	}
	return string(out)
}

// outside returns a folder that has nothing of the checkout, with these files in it, and a way to run commands there, never as root.
func outside(t *testing.T, files ...string) (run func(argv ...string) string) {
	dir := must(os.MkdirTemp("/tmp", "interlock-installed-")) // where any user can reach it
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	runIn(t, dir, append([]string{"install", "-m755", "-t", "."}, files...)...)
	asUser := []string{"env", "HOME=" + dir}
	if os.Geteuid() == 0 {
		runIn(t, dir, "chown", "nobody", ".")
		asUser = append([]string{"setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", "--reset-env"}, append(asUser, "PATH="+os.Getenv("PATH"))...)
	}
	return func(argv ...string) string {
		t.Helper()
		return runIn(t, dir, slices.Concat(asUser, argv)...)
	}
}

func wantDemo(t *testing.T, program string) {
	t.Helper()
	wantText(t, outside(t, program)("./interlock", "demo", "--approve"), "has 1 order", "state        verified")
}

// It clones what is committed.
func TestAppAClone(t *testing.T) {
	clone := t.TempDir()
	runIn(t, clone, "git", "clone", "--quiet", "--depth=1", "file://"+must(filepath.Abs("..")), ".")
	runIn(t, clone, "make")
	wantText(t, runIn(t, clone, "bin/interlock", "--version"), "!devel", "!unknown")
	wantDemo(t, filepath.Join(clone, "bin/interlock"))
}

func TestAppThePackages(t *testing.T) {
	installApp(t, "packages")
	dist := t.TempDir()
	runIn(t, "..", "make", "dist", "PLATFORMS=linux/"+runtime.GOARCH, "VERSION=1.2.3-rc1", "DIST="+dist)
	folder, deb := "interlock_1.2.3-rc1_linux_"+runtime.GOARCH, "interlock_1.2.3-rc1_"+runtime.GOARCH+".deb"
	wantText(t, runIn(t, dist, "sha256sum", "--check", "SHA256SUMS"), deb+": OK", folder+".tar.gz: OK")

	wantText(t, runIn(t, dist, "tar", "-xvf", folder+".tar.gz"), "/LICENSE", "/completions/interlock.zsh", "/licenses/modernc.org/sqlite/LICENSE")
	wantText(t, runIn(t, dist, folder+"/interlock", "--version"), "version 1.2.3-rc1")
	wantDemo(t, filepath.Join(dist, folder, "interlock"))

	asUser := outside(t, filepath.Join(dist, "interlock-1.2.3-rc1.tgz"))
	asUser("npm", "install", "--global", "--prefix", "tools", "--offline", "--ignore-scripts", "./interlock-1.2.3-rc1.tgz")
	wantText(t, asUser("tools/bin/interlock", "demo", "--approve"), "has 1 order", "state        verified")
	wantText(t, asUser("tools/bin/interlock", "install", "codex", "--allow", "https://app.example.com"), "/node_modules/@interlock/linux-")
	// npm may empty the cache that npx runs from.
	wantText(t, asUser("npx", "--offline", "--yes", "file:interlock-1.2.3-rc1.tgz", "install", "cursor", "--allow", "https://app.example.com"), "!_npx")
	wantText(t, asUser(".local/share/interlock/interlock", "--version"), "1.2.3-rc1")

	const traces = "ls -d /usr/bin/interlock /etc/interlock /var/lib/interlock; cksum /etc/passwd /var/lib/dpkg/status"
	before := runIn(t, dist, "sh", "-c", traces)
	wantText(t, runIn(t, dist, "dpkg-deb", "--field", deb), "Version: 1.2.3~rc1", "bubblewrap")
	wantText(t, runIn(t, "..", "scripts/try-deb.sh", filepath.Join(dist, deb)), "has 1 order", "state        verified")
	if after := runIn(t, dist, "sh", "-c", traces); after != before {
		t.Errorf("the machine was changed from\n%s\nto\n%s", before, after)
	}
}
