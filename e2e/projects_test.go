//go:build apps

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"interlock/api"
	"interlock/internal/storage/store/storetest"
)

// Each project subtracts where it should add. Its dependencies are installed as on a developer's machine.
func TestDailyProjectsNeedNoPolicy(t *testing.T) {
	modules := installKit(t, "daily")
	for name, c := range map[string]struct {
		test, source, prepare string
		files                 []string
	}{
		"go": {"go test ./...", "sum.go", "grep x/mod " + must(filepath.Abs("../go.sum")) + " >go.sum; go mod edit -require golang.org/x/mod@$(go -C " + must(filepath.Abs("..")) + " list -m -f {{.Version}} golang.org/x/mod)", []string{
			"go.mod", "module sum\n\ngo 1.26.0\n", "sum.go", "package sum\n\nimport _ \"golang.org/x/mod/semver\"\n\nfunc Sum(a, b int) int { return a - b }\n",
			"sum_test.go", "package sum\n\nimport \"testing\"\n\nfunc TestSum(t *testing.T) {\n\tif Sum(2, 3) != 5 {\n\t\tt.Fatal(\"wrong sum\")\n\t}\n}\n",
		}},
		"vitest": {"npm test", "sum.js", "cp -a " + modules + " .; chmod -R go= .", []string{
			"package.json", `{"type": "module", "scripts": {"test": "vitest"}}`, "vitest.config.js", "export default {}\n", "sum.js", "export const sum = (a, b) => a - b\n",
			"sum.test.js", "import {test, expect} from 'vitest'\nimport {sum} from './sum.js'\ntest('wrong sum', () => expect(sum(2, 3)).toBe(5))\n",
		}},
		"cargo": {"cargo test", "src/lib.rs", "cargo build --offline", []string{
			"Cargo.toml", "[package]\nname = \"sum\"\nversion = \"0.1.0\"\nedition = \"2021\"\n", ".gitignore", "/target\n", "src/lib.rs", "pub fn sum(a: i32, b: i32) -> i32 { a - b }\n",
			"tests/sum.rs", "#[test]\nfn adds() { assert_eq!(sum::sum(2, 3), 5, \"wrong sum\") }\n",
		}},
		"unittest": {"python3 -m", "sums.py", "true", []string{
			"pyproject.toml", "", "sums.py", "def total(a, b):\n    return a - b\n",
			"tests/test_sums.py", "import unittest, sums\nclass T(unittest.TestCase):\n    def test(self):\n        self.assertEqual(sums.total(2, 3), 5, 'wrong sum')\n",
		}},
		"pytest": {".venv/bin/python -m pytest", "src/sums.py", "/usr/bin/python3 -m venv --without-pip --system-site-packages .venv; cp -r /usr/lib/python3/dist-packages/pytest .venv/lib/*/site-packages", []string{
			"pyproject.toml", "", "src/sums.py", "def total(a, b):\n    return a - b\n", "tests/test_sums.py", "import sums\ndef test():\n    assert sums.total(2, 3) == 5, 'wrong sum'\n",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t, c.files...)
			f.run(t, c.prepare)
			s := setup{flags: []string{"--workspace", string(f)}, place: storetest.Place{Dir: t.TempDir()}}
			n := opened(t, s)
			wantText(t, n.stderr.String(), "a patch must pass: "+c.test, "the agent may run: ")
			_, test, _ := strings.Cut(n.stderr.String(), "a patch must pass: ")
			test, _, _ = strings.Cut(test, "\n")
			t.Log(n.stderr.String())
			n.finished(n.stage(runs(strings.Fields(test)...))).says("wrong sum", "!exit status 0", "!changes, only")
			edit := func(old, text string) object {
				return object{"kind": "edit", "path": c.source, "old": old, "text": text}
			}
			n.finished(n.stage(edit("a - b", "a + b"), runs(strings.Fields(test)...))).says("exit status 0")
			n.finished(n.stage(edit("a + b", "a * b"), propose)).fails("precondition_failed")
			n.send(n.finished(n.stage(edit("a * b", "a + b"), propose))).is(api.Verified)
			wantText(t, f.run(t, "cat "+c.source), "a + b")
		})
	}
}

func TestDailyPythonRunsAnEditOfTheSameSecond(t *testing.T) {
	installKit(t, "daily")
	n := opened(t, newFolder(t, "check.sh", "true").workspace(3, ""))
	n.script(`for x in 1 2; do echo "x = $x" >m.py; touch -d @9 m.py; python3 -c 'import m; print("x is", m.x)'; done`).says("x is 1", "x is 2")
}
