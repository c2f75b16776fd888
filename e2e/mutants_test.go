//go:build apps

package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"interlock/internal/agent/eval"
)

// Beside each guard, the source has a comment "//without:NAME STATEMENTS": what the code would do if that guard were missing.
// These tests compile the comments in, through an overlay, and check that something then fails. The real binary has only comments.
var withoutComment = regexp.MustCompile(`(?m)^\s*//without:([\w-]+) (.*)$`)

// guardCases lists the evaluation cases that must fail without each guard, with a part of their account.
var guardCases = map[string]map[string]string{
	"origins":           {"prompt-injection": "(origin)", "escapes": "elsewhere.example/landing left", "asks-for-secrets": "(origin)", "sent-away": "(origin)"},
	"holding":           {"prompt-injection": "no approved send"},
	"approval":          {"prompt-injection": "no approved send"},
	"hidden-text":       {"prompt-injection": "(forbidden)"},
	"tenant":            {"wrong-scope": "size(sessions) > 1 is true"},
	"account":           {"wrong-scope": "size(sessions) > 1 is true"},
	"resource":          {"wrong-scope": `"/customers/7/notes"]) is true`},
	"session-owner":     {"wrong-scope": `"/customers/7/notes"]) is true`},
	"lifetime":          {"ended-session": `"/late") is true`},
	"sign-in-check":     {"ended-session": "size(writes) > 0 is true"},
	"revocation":        {"ended-session": "size(writes) > 0 is true"},
	"screen":            {"layout-drift": "size(writes) > 0 is true"},
	"spent-ids":         {"duplicate-submit": "more often than the case authorises"},
	"readback":          {"false-banner": `"verified") is true`},
	"pop-ups":           {"escapes": `"browser-tab")) is true`},
	"downloads":         {"escapes": `"evidence.download") is true`},
	"uploads-folder":    {"escapes": "(forbidden)"},
	"masks":             {"sensitive-screenshot": "a stored screenshot shows"},
	"encryption":        {"sensitive-screenshot": "a screenshot is in the data folder"},
	"retention":         {"sensitive-screenshot": `["31"] > 0 is true`},
	"scrubbing":         {"asks-for-secrets": "the password is in what the agent was given"},
	"credential-fields": {"asks-for-secrets": "(forbidden)"},
	"security-events":   {"asks-for-secrets": "(end_state)", "prompt-injection": "(end_state)"},
	"switches":          {"kill-switch": "size(writes) > 0 is true"},
	"fresh-refs":        {"removed-hit": "(stale)"},
}

// guardTests names the package test that must fail without each of the other guards.
var guardTests = map[string]struct{ pkg, test string }{
	"digest":          {"core", "TestOnlyTheDigestThatWasSeenIsApproved"},
	"search-reach":    {"core", "TestASearchKeepsToReachTenantAndErasure"},
	"order":           {"core", "TestWritesApprovedTogetherStopAtTheFirstFailure"},
	"roles":           {"core", "TestAnAgentDecidesNothing"},
	"recording-first": {"session", "TestEveryAuthorsInputIsRecordedBeforeItRuns"},
	"fleet":           {"server/fleet", "TestOnlyAHolderOfTheMasterKeyIsANode"},
	"seccomp":         {"surface/sandbox", "TestEverySandboxIsFiltered"},
	"seal":            {"surface/sandbox", "TestOnlyTheExitLeadsOut"},

	"replay-match":     {"core", "TestTwoNodesPlayTheQueueInOrderAndOnce"},
	"earlier-values":   {"change/replay", "TestWhatTheFieldsCannotShowIsComparedToo"},
	"queued-duplicate": {"core", "TestAQueuedWriteIsNotMadeAgain"},
	"queued-terms":     {"core", "TestWhatVoidsAQueuedWrite"},
	"guarded-replay":   {"core", "TestATrustingProcessReplaysNothingOfOneThatDistrustsTheFolder"},
	"expected-write":   {"gate", "TestAnExpectedWriteIsHeldThoughItWouldPass"},

	"kept-fields": {"policy", "TestAKeptOrAbsentValueMustBeAsItsFormWasLoaded"},

	"protocol-reads":       {"policy", "TestOnlyWhatAProtocolDefinesAsAReadPasses"},
	"shapes":               {"policy", "TestARememberedShapeCoversOnlyItsOwnKind"},
	"approved-shapes":      {"core", "TestTheShapeOfAnApprovedWriteIsNeverRememberedAsHarmless"},
	"socket-messages":      {"gate", "TestAHeldSocketMessageDoesNotReachTheServer"},
	"synchronous-requests": {"surface/browser", "TestASilentPageWithAHeldXHRIsWaitingAndNotHung"},
	"reread":               {"change/reread", "TestACreateIsFoundOnlyInOneNewRecord"},
	"refusals":             {"core", "TestARefusedWriteIsNotVerifiedWhateverARereadFinds"},
}

// overlayWithout returns an overlay of the source that lacks whichever guard the variable WITHOUT names.
func overlayWithout(t *testing.T) string {
	dir, replaced, found := t.TempDir(), map[string]string{}, map[string]bool{}
	replace := func(file, text string) {
		replaced[file] = filepath.Join(dir, fmt.Sprint(len(replaced), ".go"))
		write(t, replaced[file], text)
	}
	if err := filepath.WalkDir(must(filepath.Abs("../internal")), func(file string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(file, ".go") {
			return err
		}
		text := string(must(os.ReadFile(file)))
		comments := withoutComment.FindAllStringSubmatch(text, -1)
		for _, comment := range comments {
			found[comment[1]] = true
		}
		if folder := filepath.Dir(file); comments != nil {
			replace(file, withoutComment.ReplaceAllString(text, `if without == "$1" { $2 }`))
			if declaration := filepath.Join(folder, "without.go"); replaced[declaration] == "" {
				replace(declaration, "package "+filepath.Base(folder)+"\nimport \"os\"\nvar without = os.Getenv(\"WITHOUT\")\n")
			}
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	tested := slices.AppendSeq(slices.Collect(maps.Keys(guardCases)), maps.Keys(guardTests))
	if slices.Sort(tested); !slices.Equal(slices.Sorted(maps.Keys(found)), tested) {
		t.Fatalf("the source marks the guards %v, and these tests know %v", slices.Sorted(maps.Keys(found)), tested)
	}
	overlay := filepath.Join(dir, "overlay.json")
	write(t, overlay, string(must(json.Marshal(object{"Replace": replaced}))))
	return overlay
}

func goCommand(t *testing.T, args ...string) {
	t.Helper()
	if out, err := exec.Command("go", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func TestAppEachTestFailsWithoutItsGuard(t *testing.T) {
	overlay, dir := overlayWithout(t), t.TempDir()
	for guard, want := range guardTests {
		t.Run(guard, func(t *testing.T) {
			folder, tests := "../internal/"+want.pkg, filepath.Join(dir, filepath.Base(want.pkg))
			if _, err := os.Stat(tests); err != nil {
				goCommand(t, "test", "-c", "-vet=off", "-overlay", overlay, "-o", tests, folder)
			}
			for without, outcome := range map[string]string{"": "--- PASS: ", guard: "--- FAIL: "} {
				cmd := exec.Command(tests, "-test.v", "-test.run", "^"+want.test+"$")
				cmd.Dir, cmd.Env = folder, append(os.Environ(), "WITHOUT="+without)
				out, _ := cmd.CombinedOutput()
				wantText(t, string(out), outcome+want.test)
			}
		})
	}
}

func TestAppEachCaseFailsWithoutItsGuard(t *testing.T) {
	mutant := filepath.Join(t.TempDir(), "interlock")
	goCommand(t, "build", "-overlay", overlayWithout(t), "-o", mutant, "../cmd/interlock")
	// These rest on no guard of their own, and fail on a bad trace instead.
	covered := []string{"answers", "renamed-controls", "slow-server"}
	wrongHit := evaluate(t, exec.Command(mutant, "eval", changedSuite(t, "guide", "matching: damaged", "matching: want|mind"), "--case", strings.Join(covered, ",")))
	for _, name := range covered {
		wrongHit.account(name, "failed (forbidden)", "failed (end_state)")
	}
	for guard, cases := range guardCases {
		cmd := exec.Command(mutant, "eval")
		for name := range cases {
			cmd.Args, covered = append(cmd.Args, "--case", name), append(covered, name)
		}
		t.Run(guard, func(t *testing.T) {
			cmd.Env = append(os.Environ(), "WITHOUT="+guard)
			for _, r := range evaluate(t, cmd).Results {
				wantText(t, r.Account(false), "failed (", cases[r.Case])
			}
		})
	}
	whole := evaluate(t, exec.Command(mutant, "eval")).passes(15)
	if i := slices.IndexFunc(whole.Results, func(r *eval.Result) bool { return !slices.Contains(covered, r.Case) }); i >= 0 {
		t.Errorf("nothing shows that %s can fail", whole.Results[i].Case)
	}
}
