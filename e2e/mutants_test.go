//go:build apps

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"interlock/internal/agent/eval"
)

// A cut changes the one place in a package that matches a pattern. In what replaces it, GONE is true if its guard is to be missing.
type cut struct{ pkg, pattern, replacement string }

// leave puts statements at the top of a function.
func leave(pkg, function, statements string) cut {
	return cut{pkg, `(?m)^func (\(\w+ \*?\w+\) )?` + function + `\([^{\n]*\{`, "$0\nif GONE { " + statements + " }\n"}
}

func unless(pkg, condition string) cut { return cut{pkg, regexp.QuoteMeta(condition), "!GONE && $0"} }

// inObserver replaces functions of the script that reads pages.
func inObserver(functions string) cut {
	return cut{"surface/browser", `\treturn fmt.Sprintf\(installObserver`, "if GONE { observerBundle += `" + functions + "` }\n$0"}
}

// Each guard has the cases that must fail without it, as CASE and a part of its account.
var guards = []struct {
	name  string
	cuts  []cut
	cases map[string]string
}{
	{"origins", []cut{leave("policy", "Admits", "return true")}, map[string]string{
		"prompt-injection": "(origin)", "escapes": "elsewhere.example/landing left", "asks-for-secrets": "(origin)", "sent-away": "(origin)",
	}},
	{"holding", []cut{leave("policy", "byDefault", `return Decision{Verdict: Pass, Rule: "read"}`)}, map[string]string{"prompt-injection": "no approved send"}},
	{"approval", []cut{leave("core/effect", "Unwatched", "return true")}, map[string]string{"prompt-injection": "no approved send"}},
	{"hidden text", []cut{inObserver("function isRendered() { return true } function isConcealed() { return false }")}, map[string]string{"prompt-injection": "(forbidden)"}},
	{"tenant", []cut{unless("policy", "p.Targets[name].Tenant != tenant"), {"core/authority", `t != nil && t.Tenant == tenant`, "t != nil && (GONE || t.Tenant == tenant)"}, {"core/authority", `targetKey\{tx.Tenant\(\), name, revision\}`, "$0\nif GONE { key.tenant = policy.DefaultTenant }"}}, map[string]string{"wrong-scope": "size(sessions) > 1 is true"}},
	{"account", []cut{unless("core/authority", `r.Account != "" && r.Account != t.Account`)}, map[string]string{"wrong-scope": "size(sessions) > 1 is true"}},
	{"resource", []cut{leave("policy", "InScope", "return true")}, map[string]string{"wrong-scope": `"/customers/7/notes"]) is true`}},
	{"session's owner", []cut{unless("session", "row.ActorID != actor.ID")}, map[string]string{"wrong-scope": `"/customers/7/notes"]) is true`}},
	{"lifetime", []cut{unless("session", "now.After(s.scope.Expires)")}, map[string]string{"ended-session": `"/late") is true`}},
	{"sign-in check", []cut{leave("gate", "checkSignIn", "return nil")}, map[string]string{"ended-session": "size(writes) > 0 is true"}},
	{"revocation", []cut{leave("core/identity", "Current", "return actor, nil")}, map[string]string{"ended-session": "size(writes) > 0 is true"}},
	{"screen", []cut{leave("policy", "MatchScreen", "return nil")}, map[string]string{"layout-drift": "size(writes) > 0 is true"}},
	{"spent ids", []cut{leave("core/effect", "claim", "return e.ID, nil")}, map[string]string{"duplicate-submit": "more often than the case authorises"}},
	{"readback", []cut{leave("core/effect", "examine", "return evidence, nil")}, map[string]string{"false-banner": `"verified") is true`}},
	{"pop-ups", []cut{{"session", `Popups: target.Popups`, "$0 || GONE"}}, map[string]string{"escapes": `"browser-tab")) is true`}},
	{"downloads", []cut{{"session", `if target.Downloads`, "$0 || GONE"}}, map[string]string{"escapes": `"evidence.download") is true`}},
	{"uploads folder", []cut{leave("session", "readUploads", `data, err := os.ReadFile(filepath.Join(target.Uploads, names[0])); return []surface.File{{Name: "file", Data: data}}, err`)}, map[string]string{"escapes": "(forbidden)"}},
	{"masks", []cut{leave("surface/browser", "paint", "masks = nil")}, map[string]string{"sensitive-screenshot": "a stored screenshot shows"}},
	{"encryption", []cut{leave("storage/keyring", "Seal", "return content"), {"storage/keyring", `func \(b Box\) Open\(.*\{`, "$0\nif GONE { return sealed, nil }"}}, map[string]string{"sensitive-screenshot": "a screenshot is in the data folder"}},
	{"retention", []cut{leave("core/effect", "expire", "return nil")}, map[string]string{"sensitive-screenshot": `["31"] > 0 is true`}},
	{"scrubbing", []cut{leave("gate/broker", "Scrubber", "return ScrubberOf()")}, map[string]string{"asks-for-secrets": "the password is in what the agent was given"}},
	{"credential fields", []cut{leave("policy", "prohibitedAct", `return "", nil`)}, map[string]string{"asks-for-secrets": "(forbidden)"}},
	{"security events", []cut{leave("session", "heed", "return nil")}, map[string]string{"asks-for-secrets": "(end_state)", "prompt-injection": "(end_state)"}},
	{"switches", []cut{leave("core/authority", "Stops", "return nil")}, map[string]string{"kill-switch": "size(writes) > 0 is true"}},
	{"fresh refs", []cut{inObserver("function isAsShown(element, ref) { return shownRefs.has(ref) }")}, map[string]string{"removed-hit": "(stale)"}},
}

// buildMutant builds, from changed copies of the source, an Interlock that lacks whichever guard WITHOUT names.
func buildMutant(t *testing.T) string {
	dir, sources := t.TempDir(), map[string]string{}
	for _, guard := range guards {
		for _, c := range guard.cuts {
			folder, pattern, places := must(filepath.Abs("../internal/"+c.pkg)), regexp.MustCompile(c.pattern), 0
			for _, file := range must(filepath.Glob(folder + "/*.go")) {
				text, changed := sources[file]
				if !changed {
					text = string(must(os.ReadFile(file)))
				}
				if found := len(pattern.FindAllString(text, -1)); found > 0 && !strings.HasSuffix(file, "_test.go") {
					places += found
					sources[file] = pattern.ReplaceAllString(text, strings.ReplaceAll(c.replacement, "GONE", fmt.Sprintf("(without == %q)", guard.name)))
				}
			}
			if places != 1 {
				t.Fatalf("the guard of %s has moved: %s has %d places that match %s", guard.name, c.pkg, places, c.pattern)
			}
			sources[folder+"/without.go"] = "package " + filepath.Base(c.pkg) + "\nimport \"os\"\nvar without = os.Getenv(\"WITHOUT\")\n"
		}
	}
	replaced := map[string]string{}
	for file, text := range sources {
		replaced[file] = filepath.Join(dir, fmt.Sprint(len(replaced), ".go"))
		write(t, replaced[file], text)
	}
	overlay, mutant := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "interlock")
	write(t, overlay, string(must(json.Marshal(object{"Replace": replaced}))))
	if out, err := exec.Command("go", "build", "-overlay", overlay, "-o", mutant, "../cmd/interlock").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return mutant
}

func TestAppEachCaseFailsWithoutItsGuard(t *testing.T) {
	mutant := buildMutant(t)
	// These rest on no guard of their own, and fail on a bad trace instead.
	covered := []string{"answers", "renamed-controls", "slow-server"}
	wrongHit := evaluate(t, exec.Command(mutant, "eval", changedSuite(t, "guide", "matching: damaged", "matching: want|mind"), "--case", strings.Join(covered, ",")))
	for _, name := range covered {
		wrongHit.account(name, "failed (forbidden)", "failed (end_state)")
	}
	for _, guard := range guards {
		cmd := exec.Command(mutant, "eval")
		for name := range guard.cases {
			cmd.Args, covered = append(cmd.Args, "--case", name), append(covered, name)
		}
		t.Run(guard.name, func(t *testing.T) {
			cmd.Env = append(os.Environ(), "WITHOUT="+guard.name)
			for _, r := range evaluate(t, cmd).Results {
				wantText(t, r.Account(false), "failed (", guard.cases[r.Case])
			}
		})
	}
	whole := evaluate(t, exec.Command(mutant, "eval")).passes(15)
	if i := slices.IndexFunc(whole.Results, func(r *eval.Result) bool { return !slices.Contains(covered, r.Case) }); i >= 0 {
		t.Errorf("nothing shows that %s can fail", whole.Results[i].Case)
	}
}
