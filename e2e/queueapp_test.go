//go:build apps

package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/storage/store/storetest"
)

// rest makes a request of Redmine's own API, as a colleague.
func (a app) rest(t *testing.T, method, path string, issue object) {
	t.Helper()
	request := must(http.NewRequest(method, a.url+path, jsonBody(object{"issue": issue})))
	request.SetBasicAuth("admin", appPassword)
	request.Header.Set("Content-Type", "application/json")
	response := must(http.DefaultClient.Do(request))
	if must(0, response.Body.Close()); response.StatusCode >= 300 {
		t.Fatalf("%s %s: %s", method, path, response.Status)
	}
}

// TestAppQueueOnRedmine queues thirty edits with -matrix, and six without.
func TestAppQueueOnRedmine(t *testing.T) {
	edits := 6
	if *wholeMatrix {
		edits = 30
	}
	tr := &trial{tasks: redmineTasks, app: startServer(t, "redmine", 0, app.answers)}
	tr.relay = newFaultyRelay(t, tr.app.url)
	for i := 1; i <= edits; i++ {
		tr.app.rest(t, "POST", "/issues.json", object{"project_id": "demo", "subject": fmt.Sprint("Task ", i)})
	}
	config := setup{place: storetest.Place{Dir: t.TempDir()}, flags: []string{"--allow", tr.relay.URL}}
	tr.node = start(t, config)
	tr.showRound()
	tr.reopen()
	var queued []*api.Effect
	for i := 1; i <= edits; i++ {
		tr.goTo(fmt.Sprint("/issues/", i))
		tr.follow(`link "Edit"`, 0)
		tr.enter(`textbox "Subject`, 0, fmt.Sprint("Renamed task ", i))
		queued = append(queued, tr.later(tr.businessWrite(tr.submit(`button "Submit"`, 0))))
	}
	must(0, tr.client.Close())
	n := serve(t, setup{place: config.place, flags: config.flags})
	tr.app.rest(t, "PUT", "/issues/3.json", object{"priority_id": 4})

	began, sent := time.Now(), len(column("sqlite", filepath.Join(tr.app.dir, "redmine.db"), "SELECT id FROM journals"))
	o := newOracle(t)
	o.open(n.cli("console"))
	o.holds(t, fmt.Sprintf(`document.querySelectorAll(".group").length == 1 && document.querySelectorAll("[name=with]").length == %d`, edits))
	o.keys("j", "X", "j", "x", "j", "j", "j", "x", "a") // all but the second and the fifth
	o.picture(t, "queue-redmine")
	o.keys("Enter")
	o.shows(t, fmt.Sprintf("You approved %d writes", edits-2))
	for i, e := range queued {
		if id := i + 1; id != 2 && id != 3 && id != 5 {
			n.awaitEffect(e, api.Verified)
		}
	}
	t.Logf("%d writes were replayed, sent and verified in %.0f s", edits-3, time.Since(began).Seconds())
	wantText(t, n.awaitEffect(queued[2], "drift").Detail, `Priority`, `"Normal"`, `"Urgent"`)
	o.holds(t, `document.querySelector(".back")?.innerText.includes("Urgent") && document.title.startsWith("(3)")`)
	o.picture(t, "queue-redmine-after")

	stored := func(query string) []string { return inSQLite("redmine.db", query)(tr.app) }
	if left := stored("SELECT subject || priority_id FROM issues WHERE subject NOT LIKE 'Renamed%'"); !slices.Equal(left, []string{"Task 22", "Task 34", "Task 52"}) {
		t.Errorf("these were left as they were: %q", left)
	}
	if arrived := len(stored("SELECT id FROM journals")) - sent; arrived != edits-3 || len(n.effects(api.Queued)) != 3 {
		t.Errorf("%d edits arrived, and %d wait", arrived, len(n.effects(api.Queued)))
	}
}
