package policy

import (
	"strings"
	"testing"

	"interlock/internal/fault"
)

func programPolicy(keys string) []byte {
	return []byte("version: 1\ntargets: {code: {root: /srv/code, level: 4, " + keys +
		", admission: {owner: a, technical_owner: a, missing_api: a, why_not_simpler: a, drift_cost: a, retire_when: a, retirement_owner: a}}}")
}

func programTarget(t *testing.T, keys string) *Target {
	t.Helper()
	p, err := Parse("policy.yaml", programPolicy(keys))
	if err != nil {
		t.Fatal(err)
	}
	return p.Targets["code"]
}

func TestCommandsAreJudgedWordByWord(t *testing.T) {
	target := programTarget(t, "surface: workspace, commands: [git *, go test *, make check, ls src/*, rm *, env *, find *, python3 *, npm *, sh *, cat *]").For(Who{}, Execute)
	for want, commands := range map[fault.Code][]string{
		"":                {"git", "git status -s", "go test", "go test ./... -run X", "make check", "ls src/a", "rm -f a", "npm install", "sh test.sh", "cat .env.example", "git log --grep rm"},
		fault.LevelDenied: {"go", "go build", "make check deploy", "ls src/a etc", "/tmp/git status", "gitk", "npm install -g x", "env pip install x"},
		fault.Prohibited: {
			"rm -rf .", "rm -v -R a", "rm --rec a", "env A=1 rm -r a", "find . -delete", "find . -exec rm {} +", "git clean -fdx", "git rm -r .", "python3 -c shutil.rmtree('.')",
			"cat /root/.ssh/id_rsa", "cat .env", "git credential fill", "sh -ec ls",
		},
	} {
		for _, command := range commands {
			if got := target.DecideAct(Act{Kind: "run", Argv: strings.Fields(command)}).Fault; (got == nil) != (want == "") || got != nil && got.Code != want {
				t.Errorf("%s: got %v, want %q", command, got, want)
			}
		}
	}
	if d := target.DecideAct(Act{Kind: "run", Argv: []string{"npm", "i", "-g", "x"}}); !d.NeedsGrant {
		t.Errorf("installing needs no grant: %+v", d)
	}
}

func TestProtectedPaths(t *testing.T) {
	rules := programTarget(t, `surface: workspace, protect: [tests/, "*_test.go", /Makefile, "src/**/golden"], read_only: [vendor]`).Rules("", "")
	for protected, paths := range map[bool]string{
		true:  "tests/a b/tests/c TESTS/a a_test.go x/y_test.go Makefile src/golden/a src/a/b/golden .git/config sub/.git/hooks/x vendor/a .env",
		false: "testsuite/a a_test.go.txt sub/Makefile golden/a .gitignore vendored/a",
	} {
		for name := range strings.FieldsSeq(paths) {
			if err := rules.MayChange(name, false); (err != nil) != protected {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestFaultsInAProgramsPolicy(t *testing.T) {
	for keys, want := range map[string]string{
		"origins: [https://a.test]":                                                          "root means nothing to a browser",
		"surface: workspace, popups: true":                                                   "popups means nothing to a workspace",
		"surface: workspace, commands: ['go test | tee']":                                    "no shell reads it",
		"surface: workspace, commands: ['*']":                                                "starts with a program's name",
		"surface: workspace, folders: [../other]":                                            "below root",
		"surface: workspace, read_only: [/run/user]":                                         "credentials or sockets",
		"surface: terminal, apps: {a: {command: [nano a.txt]}}":                              "with commas between",
		"surface: terminal":                                                                  "apps must list",
		"surface: terminal, apps: {a: {command: [a], connect: db.test}}":                     "one host and port",
		"surface: terminal, apps: {a: {command: [a], screens: [{shows: x, safe: [Entre]}]}}": "is not a key",
		"surface: terminal, apps: {a: {command: [a]}}, operations: {o: {request: PRESS /a/Enter, reversible: true}}": "never reversible",
	} {
		if _, err := Parse("policy.yaml", programPolicy(keys)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", keys, err, want)
		}
	}
}
