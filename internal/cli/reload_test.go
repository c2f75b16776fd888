package cli

import (
	"os"
	"path/filepath"
	"testing"

	"interlock/internal/policy"
	"interlock/internal/session"
)

func TestAReloadLoadsTheTextThatWasCompared(t *testing.T) {
	dir := t.TempDir()
	o := &options{data: dir, policy: filepath.Join(dir, "policy.yaml"), tenant: "local", listen: "127.0.0.1:0", capacity: session.DefaultCapacity}
	n, err := o.startNode(t.Context(), &policy.Policy{}, false)
	if err != nil {
		t.Fatal(err)
	}
	defer n.stop()
	const half = "version: 1\ntargets:\n  app:\n    origins: [\"https://app.test\"]\n    level: 1\n"
	if err := os.WriteFile(o.policy, []byte(half), 0o600); err != nil { // as an editor leaves it in the middle of a save
		t.Fatal(err)
	}
	o.reload(t.Context(), n, []byte(half+"    account: compared\n"), true)
	if target := n.engine.Authority.Policy().Targets["app"]; target == nil || target.Account != "compared" {
		t.Errorf("the policy in force has %+v", target)
	}
}
