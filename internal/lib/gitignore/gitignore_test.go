package gitignore

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestItAgreesWithGit(t *testing.T) {
	ignores := map[string]string{
		".":    "\ufeff*.log\r\n!keep.log\r\n# comment\n/bin\nbuild/\ndocs/**\n!docs/index.md\n**/gen/*.go\n\\#hash\n{a,b}\nspace\\ \ntrailing  \n[broken\nout/\n!out/kept\n*.py[cod]\n",
		"only": "*\n!*/\n!*.go\n",
		"sub":  "!*.log\n/local\n",
	}
	names := []string{
		"a.log", "keep.log", "x/keep.log", "sub/a.log", "bin/x", "x/bin/x", "build", "x/build/y", "docs/a.md", "docs/index.md", "docs/x/index.md", "x/gen/a.go", "gen/a.go",
		"gen/x/a.go", "#hash", "# comment", "a", "{a,b}", "space ", "space", "trailing", "[broken", "out/kept", "a.pyc", "a.py", "only/x/a.go", "only/x/a.txt", "sub/local", "sub/x/local", "local",
	}
	top, files := t.TempDir(), map[string]string{}
	var rules Rules
	for folder, text := range ignores {
		rules.Add(folder, text)
		files[path.Join(folder, ".gitignore")] = text
	}
	for _, name := range names {
		files[name] = ""
	}
	for name, text := range files {
		if name = filepath.Join(top, name); os.MkdirAll(filepath.Dir(name), 0o700) != nil || os.WriteFile(name, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", name)
		}
	}
	out, err := exec.Command("sh", "-c", `cd "$0" && git init -q && git ls-files -z --others --exclude-per-directory=.gitignore`, top).Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if kept := slices.Contains(strings.Split(string(out), "\x00"), name); kept != (rules.Excluded(name, false) == "") {
			t.Errorf("Git keeps %q: %v", name, kept)
		}
	}
}
