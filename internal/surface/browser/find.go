package browser

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"interlock/internal/fault"
)

// Find returns the browser's real executable. With no path given, it prefers
// the headless shell, which starts faster and makes no requests of its own.
func Find(path string) (string, error) {
	const hint = "Install Debian's chromium-headless-shell, or Chromium or Chrome (not a snap), or name its executable with --browser."
	if path != "" {
		if found := executable(path); found != "" {
			return found, nil
		}
		return "", fault.New(fault.Unavailable, "there is no browser executable at %s", path).Next(hint)
	}
	for _, name := range []string{
		"/usr/lib/chromium/chromium-headless-shell", "chromium-headless-shell", "chrome-headless-shell",
		"/usr/lib64/chromium-browser/headless_shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable",
		"/Applications/Chromium.app/Contents/MacOS/Chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	} {
		if found := executable(name); found != "" {
			return found, nil
		}
	}
	return "", fault.New(fault.Unavailable, "no browser was found").Next(hint)
}

// executable looks behind the shell wrappers that distributions put on the PATH.
func executable(name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		return ""
	}
	resolved, _ := filepath.EvalSymlinks(path)
	if path, err = filepath.Abs(cmp.Or(resolved, path)); err != nil {
		return ""
	}
	base := strings.TrimSuffix(filepath.Base(path), ".sh")
	candidates := []string{path}
	if strings.Contains(base, "chrom") {
		candidates = append(candidates, filepath.Join(filepath.Dir(path), "chrome"), filepath.Join(filepath.Dir(path), base),
			"/usr/lib/chromium/"+base, "/usr/lib64/chromium-browser/"+base)
	}
	for _, candidate := range candidates {
		if isBinary(candidate) && filepath.Base(candidate) != "snap" {
			return candidate
		}
	}
	return ""
}

func isBinary(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	const elf, machO, universal = "\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"
	magic := make([]byte, 4)
	_, err = io.ReadFull(file, magic)
	return err == nil && (string(magic) == elf || string(magic) == machO || string(magic) == universal)
}

// needs lists the host paths that the browser reads. Its folder is shown whole
// only if that is a Chromium installation, and not, say, someone's home.
func needs(executable string) []string {
	own := executable
	dir := filepath.Dir(executable)
	home, _ := os.UserHomeDir()
	if resources, _ := filepath.Glob(filepath.Join(dir, "*.pak")); len(resources) > 0 && dir != home && dir != "/" {
		own = dir
	}
	return []string{own, "/usr/share/fonts", "/etc/fonts", "/usr/share/fontconfig", "/var/cache/fontconfig"}
}
