//go:build apps

package e2e

import (
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"interlock/api"
)

// Each policy in examples/ is played against its app, by an agent and by `interlock run`.

// playApproved has the agent play an operation under the id 1. It must wait for one approval and then be verified by its readback.
func (n *node) playApproved(operation string, params object) *api.Effect {
	n.t.Helper()
	e := n.commit(n.perform(operation, "1", params).held())
	if e.Approval != api.ApprovalPending {
		n.t.Fatalf("%s did not wait for a person: %+v", operation, e)
	}
	n.approve(e)
	return n.readback(e).is(api.Verified).says("verified_by readback").Effect
}

// runApproved gives `interlock run` one approval for each of its writes.
func (n *node) runApproved(writes int, target, operation, id string, params ...string) {
	n.t.Helper()
	args := []string{target, operation, "--id", id}
	for _, param := range params {
		args = append(args, "--param", param)
	}
	r := n.startRun(args...)
	for _, table := range n.tables(writes) {
		n.approve(&table)
	}
	r.ends(0, "1 verified")
}

// wantStored compares a query's one column with what the app should hold.
func wantStored(t *testing.T, driver, source, query string, want ...string) {
	t.Helper()
	if got := column(driver, source, query); !slices.Equal(got, want) {
		t.Errorf("%s: got %q; want %q", query, got, want)
	}
}

func column(driver, source, query string) (texts []string) {
	db := must(sql.Open(driver, source))
	defer func() { _ = db.Close() }()
	rows := must(db.Query(query))
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var text string
		must(0, rows.Scan(&text))
		texts = append(texts, text)
	}
	return must(texts, rows.Err())
}

func (a app) file(name string) string { return string(must(os.ReadFile(filepath.Join(a.dir, name)))) }

func TestAppDokuWikiPage(t *testing.T) {
	wiki := startApp(t, "dokuwiki")
	n := start(t, setup{policy: wiki.policy, env: []string{"WIKI_PASSWORD=" + appPassword}})
	pages := map[string]string{"hours": "====== Hours ======\nOpen 9 to 5.", "menu": "Café au lait"}
	n.playApproved("create_page", object{"page": "hours", "text": pages["hours"]})
	n.runApproved(1, "wiki", "create_page", "2", "page=menu", "text="+pages["menu"])
	for page, want := range pages {
		if text, changes := wiki.file("data/pages/"+page+".txt"), wiki.file("data/meta/"+page+".changes"); text != want || strings.Count(changes, "\n") != 1 {
			t.Errorf("%s holds %q in revisions %q", page, text, changes)
		}
	}
}

func TestAppDjangoUser(t *testing.T) {
	django := startApp(t, "django")
	n := start(t, setup{policy: django.policy, env: []string{"DJANGO_PASSWORD=" + appPassword}})
	n.playApproved("add_user", object{"username": "ada"})
	n.playApproved("set_email", object{"username": "ada", "email": "ada@example.test"})
	n.call("close_session", object{})
	n.runApproved(2, "django", "add_user", "2", "username=bo", "email=bo@example.test")

	db := filepath.Join(django.dir, "db.sqlite3")
	wantStored(t, "sqlite", db, "SELECT username || ' ' || email FROM auth_user WHERE password LIKE '!%' AND NOT is_staff ORDER BY id", "ada ada@example.test", "bo bo@example.test")
	wantStored(t, "sqlite", db, "SELECT object_repr FROM django_admin_log ORDER BY id", "ada", "ada", "bo", "bo")
	wantStored(t, "sqlite", db, "SELECT count(*) FROM django_session", "0") // every session signed out, the readbacks' too
}

func TestAppRedmineAttachment(t *testing.T) {
	redmine := startApp(t, "redmine")
	write(t, filepath.Join(redmine.uploads, "log.txt"), "paper jam\n")
	n := serve(t, setup{policy: redmine.policy, env: []string{"REDMINE_PASSWORD=" + appPassword, "REDMINE_API_PASSWORD=" + appPassword}})
	n.runApproved(2, "redmine", "attach_file", "1", "file=log.txt", "subject=Printer jams", "description=See the log.", "priority=High")
	n.runApproved(1, "redmine", "create_issue", "2", "subject=No toner", "description=Again.", "priority=Low")

	db := filepath.Join(redmine.dir, "redmine.db")
	wantStored(t, "sqlite", db, "SELECT subject FROM issues ORDER BY id", "Printer jams", "No toner")
	wantStored(t, "sqlite", db, "SELECT container_id || ' ' || filename || ' ' || filesize FROM attachments", "1 log.txt 10")
}

func TestAppWordPressPostAndUndo(t *testing.T) {
	blog := startApp(t, "wordpress")
	socket := filepath.Join(blog.dir, "db.sock")
	n := start(t, setup{policy: blog.policy, env: []string{"WORDPRESS_PASSWORD=" + appPassword, "WORDPRESS_DB=mysql://reader@/wordpress?socket=" + socket}})
	wantPosts := func(want ...string) {
		t.Helper()
		wantStored(t, "mysql", "reader@unix("+socket+")/wordpress", "SELECT concat_ws(': ', post_status, post_title, post_content) FROM wp_posts "+
			"WHERE post_type = 'post' AND ID > 1 AND post_status <> 'auto-draft' ORDER BY ID", want...)
	}
	post := n.playApproved("publish_post", object{"title": "Closed today", "html": "Back on <em>Monday</em>."})
	wantPosts("publish: Closed today: Back on <em>Monday</em>.")
	n.runApproved(1, "wordpress", "publish_post", "2", "title=Open again", "html=Welcome back.")
	n.runApproved(1, "wordpress", "trash_post", "1")
	n.readback(post).is(api.Compensated)
	wantPosts("trash: Closed today: Back on <em>Monday</em>.", "publish: Open again: Welcome back.")
}

func TestAppNodeREDRevision(t *testing.T) {
	red := startApp(t, "nodered")
	withGlyph := strings.Replace(red.policy, `name: Name,`, `name: "\uf02b Name",`, 1) // a step may name the label's icon too
	wantText(t, withGlyph, `\uf02b`)
	n := start(t, setup{policy: withGlyph, env: []string{"NODERED_PASSWORD=" + appPassword, "NODERED_READ_TOKEN=read-" + appPassword}})
	n.playApproved("set_note", object{"note": "Pump 2 is off"})
	wantText(t, red.file("flows.json"), `"Pump 2 is off"`)

	// The agent's editor stays open while someone else deploys.
	n.runApproved(1, "nodered", "set_note", "2", "note=Pump 2 is on")
	n.call("prepare_interface_action", object{"operation": "set_note", "operation_id": "3", "params": object{"note": "Stale"}})
	n.observe(object{})
	n.stage(n.click(`link "Plant"`), object{"kind": "press", "key": "Control+a"}, object{"kind": "press", "key": "Enter"}, waitFor("Done")).ok()
	n.stage(n.fill(`textbox "Name"`, "Stale"), n.click(`button "Done"`)).ok()
	n.stage(n.click(`link "Deploy"`)).drifted("revision", "")
	wantText(t, red.file("flows.json"), `"Pump 2 is on"`, "!Stale")
}
