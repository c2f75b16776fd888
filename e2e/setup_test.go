package e2e

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/api"
)

func TestDoctorInstallsWhatIsMissing(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	for name, script := range map[string]string{
		"sudo":    `exec "$@"`,
		"apt-get": `case "$*" in install*bubblewrap) /bin/ln -s ` + must(exec.LookPath("bwrap")) + " " + bin + `;; esac`,
	} {
		must(0, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
	}
	must(0, os.Chmod(filepath.Dir(bin), 0o755)) // for the sandbox's user
	n := prepareNode(t, setup{env: []string{"PATH=" + bin}}, "doctor")
	out, err := n.command("doctor").Output()
	if wantText(t, string(out), "FAIL  bubblewrap", "--no-install-recommends bubblewrap\n", "!ok    bubblewrap"); err == nil {
		t.Error("it found nothing wrong")
	}
	wantText(t, n.cli("doctor", "--install"), "ok    sealed browser")
}

func TestTheDemoShopListensWhereItIsTold(t *testing.T) {
	t.Parallel()
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	address, n := free.Addr().String(), prepareNode(t, setup{}, "demo")
	wantText(t, n.refuses("demo", "shop", t.TempDir(), "--listen", address), "cannot listen")
	must(0, free.Close())
	shop := n.command("demo", "shop", t.TempDir(), "--listen", address)
	must(0, shop.Start())
	defer func() { _, _ = shop.Process.Kill(), shop.Wait() }()
	eventually(t, "the shop answers", func() bool {
		response, err := http.Get("http://" + address + "/api/orders")
		return err == nil && response.Body.Close() == nil
	})
}

func TestTheBridgeOfWindows(t *testing.T) {
	t.Parallel()
	program, s := filepath.Join(t.TempDir(), "interlock"), newSite(t)
	if out, err := exec.Command("go", "build", "-o", program, "./testdata/windows").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	n := serve(t, setup{flags: []string{"--allow", s.URL}})
	bridge := func(key string) *exec.Cmd { return exec.Command(program, "mcp", "--server", n.url, "--key", key) }
	a := connect(t, &sdk.CommandTransport{Command: bridge(n.key("agent"))})
	a.session = a.call("open_session", object{}).Session
	e := a.commit(a.order(s.page("/new", orderForm), "A-1", "3").held())
	n.approve(e)
	a.readback(e).is(api.Unknown)
	s.want(1, "POST /orders")

	// An older client names itself only in its handshake.
	older, err := sdk.NewClient(&sdk.Implementation{Name: "claude-code"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: bridge(n.key("agent"))}, &sdk.ClientSessionOptions{ProtocolVersion: "2025-06-18"})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = older.Close() }()
	if r := must(older.CallTool(t.Context(), &sdk.CallToolParams{Name: "open_session"})); r.IsError || r.StructuredContent != nil {
		t.Errorf("got %+v", r)
	}
	_, err = sdk.NewClient(&sdk.Implementation{}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: bridge("ilk_wrong")}, nil)
	wantText(t, err.Error(), "INTERLOCK_KEY")
}
