package e2e

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"interlock/internal/storage/store/storetest"
)

func TestCommands(t *testing.T) {
	t.Parallel()
	busy := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = busy.Close() })
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		env.Setenv("PATH", filepath.Dir(binary)+":"+env.Getenv("PATH"))
		env.Setenv("XDG_STATE_HOME", filepath.Join(env.WorkDir, "state"))
		env.Setenv("INTERLOCK_BROWSER", os.Getenv("INTERLOCK_BROWSER"))
		env.Setenv("INTERLOCK_TRUST_DATA_FOLDER", "true")
		env.Setenv("BUSY", busy.Addr().String())
		return nil
	}, Cmds: map[string]func(*testscript.TestScript, bool, []string){
		"sql": func(script *testscript.TestScript, _ bool, args []string) {
			storetest.Place{Dir: script.MkAbs(args[0])}.Exec(t, args[1])
		},
	}})
}

func TestDemoWithAPerson(t *testing.T) {
	t.Parallel()
	n := prepareNode(t, setup{policy: policyFor("https://app.test", 2, "")}, "demo") // which it must not take up
	var out syncBuffer
	n.cmd.Stdout = &out
	if err := n.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = n.cmd.Process.Kill() })
	link := regexp.MustCompile(`http://\S+/console/signin\S+`)
	eventually(t, "the demo prints its link", func() bool { return link.MatchString(out.String()) })
	newPerson(t).open(link.FindString(out.String())).fill("Quantity", "4").picture("demo").click("button", "Approve & Submit").awaits("Verified at the source")
	if err := n.cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	wantText(t, out.String(), "has 1 order", "4 × Standing desk", "state        verified")
}

func TestAServerUnderNohupOutlivesItsTerminal(t *testing.T) {
	t.Parallel()
	n := prepareNode(t, setup{}, "serve")
	n.cmd.Path, n.cmd.Args = must(exec.LookPath("nohup")), append([]string{"nohup"}, n.cmd.Args...)
	if err := n.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = n.cmd.Process.Kill(), n.cmd.Wait() }()
	n.awaitURL()
	_ = n.cmd.Process.Signal(syscall.SIGHUP)
	n.wantStatus(200, "auditor", "GET /v1/effects", nil)
}

func TestAClosedPipeEndsACommandQuietly(t *testing.T) {
	t.Parallel()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	_ = reader.Close()
	defer func() { _ = writer.Close() }()
	var said syncBuffer
	cmd := exec.Command(binary, "schema")
	cmd.Stdout, cmd.Stderr = writer, &said
	if err := cmd.Run(); err == nil || said.String() != "" {
		t.Errorf("it ended with %v, and said %q", err, said.String())
	}
}
