package e2e

import (
	"bytes"
	"encoding/json"
	"image/jpeg"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// asAgent is the environment of an agent that has a key and an address, and no data folder.
func (n *node) asAgent() []string {
	return append(os.Environ(), "INTERLOCK_SERVER="+n.url, "INTERLOCK_KEY="+n.key("agent"), "XDG_STATE_HOME=/dev/null", "TMPDIR="+n.t.TempDir())
}

// sh runs a line in an agent's shell, and returns all that it prints.
func (n *node) sh(status int, line string, env ...string) string {
	n.t.Helper()
	cmd := exec.Command("sh", "-c", line)
	cmd.Env = append(append(n.asAgent(), "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH")), env...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		n.t.Fatalf("%s: %v: %s", line, cmd.ProcessState, out)
	}
	return string(out)
}

func TestTheSkillsCommandsPlaceAnOrder(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", orderForm)
	n := serve(t, setup{flags: []string{"--allow", s.URL}})
	var printed string
	for _, line := range regexp.MustCompile(`(?m)^interlock tool .*`).FindAllString(string(must(os.ReadFile("../examples/skill/SKILL.md"))), -1) {
		if strings.Contains(line, "readback") {
			s.want(0, "POST")
			n.approve(n.awaitPending())
		}
		printed += n.sh(0, line, "SESSION="+regexp.MustCompile(`\bs_\w+`).FindString(printed), "EFFECT="+regexp.MustCompile(`\bf_\w+`).FindString(printed))
	}
	s.want(1, "POST")
	s.wantBody("ref=Standing+desk&qty=3&prio=3&csrf=t0k")
	wantText(t, printed, "<untrusted-", "Next: `interlock tool commit`", "effect_unknown", "ended: done")
}

func TestToolCommandsTakeEveryKindOfArgument(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", orderForm)
	n := serve(t, setup{flags: []string{"--allow", s.URL}})
	var opened struct{ Session string }
	if err := json.Unmarshal([]byte(n.sh(0, "interlock tool open_session --json")), &opened); err != nil {
		t.Fatal(err)
	}
	in := "INTERLOCK_SESSION=" + opened.Session
	saved := regexp.MustCompile(`(?m)^screenshot (.*)`).FindStringSubmatch(n.sh(0, "interlock tool observe --screenshot", in))
	must(jpeg.Decode(bytes.NewReader(must(os.ReadFile(saved[1])))))
	wantText(t, n.sh(0, `interlock tool stage --observation 2 --actions '[{"kind": "fill", "ref": "e1", "text": "a"}]'`, in), `value="a"`)
	wantText(t, n.sh(0, `interlock tool stage --observation 3 fill ref=e1 'text=click a=b' click ref=e2 count=2 modifiers=Shift modifiers=Alt`, in), `value="click a=b"`)
	for line, want := range map[string]string{
		"stage --observation 1 click ref=e4":          "stale_observation",
		"stage --observation one click ref=e4":        "must be a JSON integer",
		"stage fill ref=e1 text=two words":            `"words" is not a kind of action`,
		"stage click rev=e1":                          `no action has a member "rev"`,
		"stage click ref=e1 ref=e4":                   "given twice",
		"stage --actions [] back":                     "given twice",
		"prepare --operation o --params '{\"a\": 1}'": `declares no operation "o"`,
		"observe --key ilk_wrong":                     "unauthenticated",
		"observe --key=":                              "needs an agent's key",
		"observe --screenshot --image /dev/null/x":    "cannot keep the screenshot",
	} {
		wantText(t, n.sh(1, "interlock tool "+line, in), want)
	}
	s.want(0, "POST")
	elsewhere := "interlock tool observe --server " + s.URL
	wantText(t, n.sh(1, elsewhere), "cannot reach Interlock", "!page")
	wantText(t, n.sh(1, elsewhere+" --json"), `"code": "unavailable"`)
	wantText(t, n.sh(1, "interlock tool observe --key ilk_wrong"), "!page")
	wantText(t, n.sh(0, "interlock schema"), `"$schema"`, `"origins"`)
	wantText(t, n.sh(1, "interlock mcp --tools selenium"), "--tools playwright")
}
