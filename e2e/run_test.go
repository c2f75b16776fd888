package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"interlock/api"
	"interlock/internal/agent/runner"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// A run is one `interlock run`.
type run struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr syncBuffer
}

// startRun uses the node's store and policy.
func (n *node) startRun(args ...string) *run {
	file := write(n.t, filepath.Join(n.t.TempDir(), "policy.yaml"), n.policy)
	return n.startRunWith(append([]string{"--policy", file}, args...))
}

func (n *node) startRunWith(args []string) *run {
	r := &run{t: n.t, cmd: n.command(append([]string{"run", "--listen", "127.0.0.1:0"}, args...)...)}
	r.cmd.Stdout, r.cmd.Stderr = &r.stdout, &r.stderr
	if err := r.cmd.Start(); err != nil {
		n.t.Fatal(err)
	}
	n.t.Cleanup(r.kill)
	return r
}

// serveOnlyConsole starts a node that has no policy, and so carries on no run. Its commands have the policy.
func serveOnlyConsole(t *testing.T, s setup) *node {
	n := serve(t, setup{place: s.place})
	n.policy, n.env = s.policy, s.env
	return n
}

func (n *node) runCSV(text string, flags ...string) *run {
	return n.startRun(append([]string{"app", "order", "--id-column", "reference", "--csv", write(n.t, filepath.Join(n.t.TempDir(), "rows.csv"), text)}, flags...)...)
}

func (r *run) kill() { _, _ = r.cmd.Process.Kill(), r.cmd.Wait() }

func (r *run) ends(status int, parts ...string) {
	r.t.Helper()
	_ = r.cmd.Wait()
	said := r.stdout.String() + r.stderr.String()
	if r.cmd.ProcessState.ExitCode() != status {
		r.t.Fatalf("want exit %d, got %v:\n%.4000s", status, r.cmd.ProcessState, said)
	}
	wantText(r.t, said, parts...)
}

// outcomes waits for a run that has --json.
func (r *run) outcomes() []runner.Outcome {
	r.t.Helper()
	_ = r.cmd.Wait()
	var report struct{ Rows []runner.Outcome }
	if err := json.Unmarshal([]byte(r.stdout.String()), &report); err != nil {
		r.t.Fatalf("%v: %s", err, &r.stderr)
	}
	return report.Rows
}

func (n *node) effects(state string) []api.Effect {
	var list struct{ Effects []api.Effect }
	if err := json.Unmarshal([]byte(n.wantStatus(200, "auditor", "GET /v1/effects?limit=1000&state="+state, nil)), &list); err != nil {
		n.t.Fatal(err)
	}
	return list.Effects
}

// tables waits until that many wait for approval.
func (n *node) tables(count int) (tables []api.Effect) {
	eventually(n.t, fmt.Sprint(count, " tables wait"), func() bool {
		tables = n.effects(api.Requested)
		return len(tables) == count
	})
	return tables
}

func TestRunChecksEveryRowFirst(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	n := serve(t, s.setup("none"))
	n.runCSV("reference,quantity\nA,1\nB,0\nC,many\nA,2\n,3\n1.23457E+15,1\nD,\"1,000\"\n").ends(1,
		"line 3: the parameters do not fit", "line 4: quantity", `line 5: the id "A" is also on line 2`, "line 6: operation_id", "line 7: reference", "line 8: quantity", "--decimal", "!line 2:")
	n.runCSV("reference,quantity\nTotal recall,1\nB,2\nTotal,3\n").ends(1, "line 4: this looks like a row of totals", "!line 2:")
	n.runCSV("reference,amount\nA,1\n").ends(1, "quantity")
	n.startRun("app", "order", "--id", "A", "--param", "reference=A").ends(1, `"quantity" is missing`)
	n.runCSV("reference,quantity\nA,1\n", "--dry-run").ends(0, `"A" {"quantity":1,"reference":"A"}`)
	s.want(0, "")

	const saved = "\ufeffOrders for March;\r\n;\r\nQuantity;REFERENCE\r\n2,00;Käyrä\r\n;\r\n3;banner only\r\n4;existing\r\n5;\"B;2\"\r\n"
	s.add("existing", 1)
	n.runCSV(saved).ends(1, "2 verified, 1 not sent, 1 escalated; this run sent 3 of 4", `line 6: order "banner only": escalated`, "must reconcile", `line 7: order "existing": not_sent: the precondition`)
	n.runCSV(saved).ends(1, "this run sent 0 of 4")
	n.runCSV("reference,quantity\nNew,1\nKäyrä,9\n").ends(1, "line 3:", "other params")
	n.startRun("app", "order", "--id", "B;2", "--param", "reference=B;2", "--param", "quantity=5").ends(0, "verified")
	wantText(t, s.want(3, "POST")[0].body, "ref=K%C3%A4yr%C3%A4&qty=2&")
}

func TestRunReadsAWorkbook(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	n := serve(t, s.setup("none"))
	book, file := excelize.NewFile(), filepath.Join(t.TempDir(), "rows.xlsx")
	if err := errors.Join(
		book.SetSheetRow("Sheet1", "A1", &[]any{"Orders"}), book.SetSheetRow("Sheet1", "A3", &[]any{"Reference", "How many"}),
		book.SetSheetRow("Sheet1", "A4", &[]any{"007", 2}), book.SetSheetRow("Sheet1", "A5", &[]any{"old", 3}),
		book.SetRowVisible("Sheet1", 5, false), book.SaveAs(file),
	); err != nil {
		t.Fatal(err)
	}
	args := []string{"app", "order", "--xlsx", file, "--id-column", "reference", "--column", "quantity=How many"}
	n.startRun(args...).ends(1, "row 5", "--hidden-rows")
	s.want(0, "")
	n.startRun(append(args, "--hidden-rows", "skip")...).ends(0, "1 verified")
	wantText(t, s.want(1, "POST")[0].body, "ref=007&qty=2&")
}

func TestRunWritesItsResults(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.page("/strict", strings.Replace(orderForm, "/orders", "/checked", 1))
	s.HandleFunc("POST /checked", func(w http.ResponseWriter, r *http.Request) {
		switch reference := r.PostFormValue("ref"); reference {
		case "taken":
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusUnprocessableEntity)
			_, _ = w.Write([]byte(`{"error": "=That reference is taken"}`))
		default:
			s.add(reference, 1)
			html("Saved!")(w, r)
		}
	})
	config := s.setup("none")
	config.policy = strings.NewReplacer("url: /new", "url: /strict", "POST /orders", "POST /checked").Replace(config.policy)
	n := serve(t, config)
	rows, results := write(t, filepath.Join(t.TempDir(), "rows.csv"), "reference,quantity\ntaken,1\n007,1\nshort,5\n"), filepath.Join(t.TempDir(), "results.csv")
	start := func(to string) *run {
		return n.startRun("app", "order", "--csv", rows, "--id-column", "reference", "--results", to)
	}
	start(rows).ends(1, "would overwrite")
	start(filepath.Join(results, "nowhere")).ends(1, "cannot write the results")
	s.want(0, "")
	start(results).ends(1, `The app said: "=That reference is taken"`, "for added[0].qty it expected 5, and found 1", "!is false")
	written, err := os.ReadFile(results)
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, string(written), "\n2,taken,order,escalated,true,f_", ",'=That reference is taken,size(added): 1,size(added): 0,",
		"\n3,'007,order,verified,true,", ",,added[0].qty: 5,added[0].qty: 1,")
}

func TestRunStopsAtDrift(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	config := s.setup("none")
	config.policy = strings.Replace(config.policy, "prio: {value: 1}, ", "", 1)
	serve(t, config).runCSV("reference,quantity\nA,1\nB,1\n").ends(1, `"prio" is not declared`, "2 not sent")
	s.want(1, "GET /new")
	s.want(0, "POST")
}

func TestRunWaitsForOneApprovalOfItsTable(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	n := serveOnlyConsole(t, s.setup("person"))
	const rows = "reference,quantity\nA,1\nB\u202e<b>,2\n"
	first := n.runCSV(rows)
	table := n.tables(1)[0]
	first.kill()
	n.wantStatus(409, "approver", "POST /v1/effects/"+table.ID+"/approve", object{"digest": "other"})
	n.wantStatus(403, "agent", "POST /v1/effects/"+table.ID+"/approve", approval(&table))
	s.want(0, "")

	// The request outlives its run, and the approval outlives the wait for it.
	n.signedIn().open(n.url+"/console/effects/"+table.ID).sees("2 × order", "U+202E", "<b>").picture("table").click("button", "Approve & Submit").awaits("Approved ahead")
	changed := n.runCSV("reference,quantity\nA,100\n")
	n.wantStatus(200, "approver", "POST /v1/effects/"+n.tables(1)[0].ID+"/reject", object{"reason": "too many"})
	changed.ends(1, "too many")
	s.want(0, "POST")
	n.runCSV(rows).ends(1, "1 verified, 1 denied", "can allow it again")
	n.wantStatus(200, "approver", "POST /v1/effects/"+n.effects(api.Denied)[0].ID+"/allow", nil)
	n.runCSV(rows).ends(0, "2 verified", "!approval")
	s.want(2, "POST")
	wantText(t, n.cli("receipt", "get", n.effects(api.Verified)[0].ID), `"approved_in": "`+table.ID, table.Digest)
	wantText(t, n.wantStatus(200, "auditor", "GET /v1/effects/"+table.ID, nil), `"reason":"used"`)
}

func TestApprovalAheadIsExactAndCanBeWithdrawn(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	n := start(t, s.setup("person"))
	ask := func(reference string) *api.Effect {
		table := n.call("prepare_interface_action", object{
			"operation": "order", "operation_id": "id " + reference, "params": object{"reference": reference, "quantity": 3}, "ahead": true,
		}).is(api.Requested).Effect
		n.approve(table)
		return n.readback(table).is(api.Authorized).Effect
	}
	ask("A")
	n.call("close_session", object{})
	n.call("open_session", object{})
	other := n.prepare("A", 4).says("approval required").Effect
	n.stage(object{"kind": "discard", "effect": other.ID}).ok()
	if e := n.commit(n.play("A")); e.State != api.Verified {
		t.Errorf("got %+v", e)
	}

	table := ask("B")
	held := n.play("B")
	n.wantStatus(200, "approver", "POST /v1/effects/"+table.ID+"/reject", nil)
	n.try("commit_interface_action", object{"effect": held.ID}).fails("conflict", "withdrawn").is(api.Denied)
	s.want(1, "POST")
}

func TestStoppingItsSessionStopsARun(t *testing.T) {
	t.Parallel()
	for _, deed := range []string{"stop", "pause"} {
		t.Run(deed, func(t *testing.T) {
			s := newShop(t)
			n := serve(t, s.setup("none"))
			rows := "reference,quantity\n"
			for i := range 40 {
				rows += fmt.Sprintf("row %d,1\n", i)
			}
			r := n.runCSV(rows)
			eventually(t, "a row is verified", func() bool { return len(n.effects(api.Verified)) > 0 })
			n.cli("session", deed, n.effects(api.Verified)[0].Session)
			committed := len(n.effects(api.Committing)) + len(n.effects(api.Unknown)) + len(n.effects(api.Verified))
			r.ends(1, "the run's session was")
			if sent := len(s.got("POST")); sent > committed || sent == 40 {
				t.Errorf("%d were sent, and %d before the %s", sent, committed, deed)
			}
		})
	}
}

func TestATableIsAskedAgainOnceItsApproverIsRevoked(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	n := serveOnlyConsole(t, s.setup("person"))
	const rows = "reference,quantity\nA,1\n"
	first := n.runCSV(rows)
	table := n.tables(1)[0]
	first.kill()
	n.newKey("leaver", "approver")
	n.wantStatus(200, "leaver", "POST /v1/effects/"+table.ID+"/approve", approval(&table))
	n.cli("key", "revoke", "leaver")

	second := n.runCSV(rows)
	table = n.tables(1)[0]
	s.want(0, "POST")
	n.approve(&table)
	second.ends(0, "1 verified")
}

func TestARehearsalSendsNothingAndNeedsNoApproval(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	n := serveOnlyConsole(t, s.setup("person"))
	n.runCSV(orderRows(2), "--rehearse").ends(0, "2 rehearsed; this run sent 0 of 2")
	s.want(2, "GET /new")
	n.policy = strings.Replace(n.policy, "prio: {value: 1}, ", "", 1)
	n.runCSV(orderRows(5), "--rehearse").ends(1, `line 2: order "row 0": not_sent`, `"prio" is not declared`, "3 rows in a row failed", "!row 3")
	s.want(0, "POST")
	if left := n.effects(""); len(left) > 0 {
		t.Errorf("it left %+v", left)
	}
}
