//go:build apps

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"interlock/internal/agent/demo"
)

var (
	timedRows     = flag.Int("timed-rows", 500, "how many rows TestTheSpeedOfARun sends")
	timedSessions = flag.Int("timed-sessions", 1, "the --parallel of TestTheSpeedOfARun")
)

// TestTheSpeedOfARun reports a run's speed and memory, from its approval to its exit, and asserts neither.
func TestTheSpeedOfARun(t *testing.T) {
	shop, dir := must(demo.OpenShop()), t.TempDir()
	defer shop.Close()
	if err := shop.WriteKit(dir); err != nil {
		t.Fatal(err)
	}
	n := serveOnlyConsole(t, setup{policy: string(must(os.ReadFile(filepath.Join(dir, "policy.yaml"))))})
	table := "reference,product,quantity,address\n"
	for i := range *timedRows {
		table += fmt.Sprintf("PO-%d,Desk lamp,%d,\"Gate %d\nDock Road\"\n", i, i+1, i)
	}
	r := n.startRun("shop", "create_order", "--id-column", "reference", "--csv", write(t, filepath.Join(dir, "orders.csv"), table), "--parallel", strconv.Itoa(*timedSessions))
	n.approve(&n.tables(1)[0])
	started := time.Now()
	for tenths := 1; tenths < 10; tenths++ {
		eventually(t, "the run goes on", func() bool { return len(shop.Orders()) >= *timedRows*tenths/10 })
		browsers := 0
		for _, child := range descendants(r.cmd.Process.Pid) {
			browsers += residentKiB(child)
		}
		t.Logf("%d rows after %.1f s; Interlock has %d MiB, its browsers %d", len(shop.Orders()), time.Since(started).Seconds(), residentKiB(r.cmd.Process.Pid)>>10, browsers>>10)
	}
	r.ends(0)
	took, used := time.Since(started).Seconds(), r.cmd.ProcessState.UserTime()+r.cmd.ProcessState.SystemTime()
	t.Logf("%.1f rows a second; %d ms of processor time a row, in Interlock and the children that it waited for", float64(*timedRows)/took, used.Milliseconds()/int64(*timedRows))
	if len(shop.Orders()) != *timedRows {
		t.Errorf("the shop has %d orders", len(shop.Orders()))
	}
}
