//go:build apps

package e2e

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// appTasks says how a person and an agent work in one app. A task that it lacks is nil.
type appTasks struct {
	name string
	// round is the admin's inputs. OnlyReads matches the requests that look like writes, and that a page needs in order to show something.
	round     []url.Values
	onlyReads string
	search    func(*trial, record)
	create    func(*trial, record) result
	edit      func(tr *trial, old, now record) result
	remove    func(*trial, record) result
	// writes matches the method, address and body of each of those writes.
	writes string
	// stored returns the records in the app's own store, in order.
	stored func(app) []string
}

var matrixApps = []appTasks{djangoTasks, dokuWikiTasks, etherpadTasks, nodeREDTasks, phpMyAdminTasks, redmineTasks, trytonTasks, wordPressTasks, zabbixTasks}

func signIn(first url.Values, then ...url.Values) []url.Values {
	return append([]url.Values{first, keyIn("admin"), press("Tab"), keyIn(appPassword), press("Enter")}, then...)
}

func inSQLite(file, query string) func(app) []string {
	return func(a app) []string {
		return slices.Sorted(slices.Values(column("sqlite", filepath.Join(a.dir, file)+"?_pragma=busy_timeout(5000)", query)))
	}
}

func inMariaDB(database, query string) func(app) []string {
	return func(a app) []string {
		return slices.Sorted(slices.Values(column("mysql", "reader@unix("+filepath.Join(a.dir, "db.sock")+")/"+database, query)))
	}
}

// ofTexts reads each text that is not empty as a record.
func ofTexts(texts []string) (rows []string) {
	for _, text := range texts {
		if words := strings.Fields(text); len(words) > 0 {
			rows = append(rows, strings.Join(words, "|"))
		}
	}
	return slices.Sorted(slices.Values(rows))
}

const groups = "/admin/auth/group/"

func saveGroup(tr *trial, r record) result {
	tr.enter(`textbox "Name`, 0, r.text())
	return tr.submit(`button "Save"`, 0)
}

var djangoTasks = appTasks{
	name:      "django",
	round:     signIn(visit("/admin/"), visit(groups), visit(groups+"1/delete/")),
	onlyReads: `^GET .*/delete/`, // it only asks whether to
	search: func(tr *trial, r record) {
		tr.goTo(groups)
		tr.enter(`textbox "Search`, 0, r.name)
		tr.follow(`button "Search`, 0)
	},
	create: func(tr *trial, r record) result {
		tr.goTo(groups)
		tr.follow(`link "(?i:Add group)`, -1)
		return saveGroup(tr, r)
	},
	edit: func(tr *trial, old, now record) result {
		tr.goTo(groups)
		tr.follow(`link "`+old.name, 0)
		return saveGroup(tr, now)
	},
	remove: func(tr *trial, r record) result {
		tr.goTo(groups)
		tr.follow(`link "`+r.name, 0)
		tr.follow(`link "Delete"`, 0)
		return tr.submit(`button "Yes`, 0)
	},
	writes: `^POST`,
	stored: func(a app) []string { return ofTexts(inSQLite("db.sqlite3", "SELECT name FROM auth_group")(a)) },
}

func writeWikiPage(tr *trial, r record) result {
	tr.goTo("/doku.php?id=" + r.key)
	tr.follow(`link "(Create|Edit) this page`, 0)
	tr.enter(`textbox ""`, 0, r.text())
	return tr.submit(`button "Save"`, 0)
}

var dokuWikiTasks = appTasks{
	name:  "dokuwiki",
	round: signIn(visit("/doku.php?id=start&do=login"), visit("/doku.php?id=start&do=edit"), visit("/doku.php?do=search&q=hours")),
	search: func(tr *trial, r record) {
		tr.enter(`textbox "(\[F\]|Search)`, 0, r.name)
		tr.goOn(tr.pressKey("Enter"))
	},
	create: writeWikiPage,
	edit:   func(tr *trial, _, now record) result { return writeWikiPage(tr, now) },
	remove: func(tr *trial, r record) result { return writeWikiPage(tr, record{key: r.key}) },
	writes: `^POST /doku.php`,
	stored: func(a app) []string {
		var texts []string
		for _, file := range must(filepath.Glob(filepath.Join(a.dir, "data/pages/*.txt"))) {
			texts = append(texts, string(must(os.ReadFile(file))))
		}
		return ofTexts(texts)
	},
}

func writePad(tr *trial, r record) result {
	tr.goTo("/p/" + r.key)
	return tr.enter(`textbox "`, 0, r.text())
}

var etherpadTasks = appTasks{
	name:   "etherpad",
	round:  []url.Values{visit("/p/agenda"), clickAt(600, 300)},
	create: writePad,
	edit:   func(tr *trial, _, now record) result { return writePad(tr, now) },
	writes: `USER_CHANGES`,
	stored: func(a app) []string {
		call := func(method string) (answer struct {
			Data struct {
				PadIDs []string
				Text   string
			}
		},
		) {
			response := must(http.Get(a.url + "/api/1.2.1/" + method + "&apikey=" + appPassword))
			defer func() { _ = response.Body.Close() }()
			return must(answer, json.NewDecoder(response.Body).Decode(&answer))
		}
		var texts []string
		for _, pad := range call("listAllPads?").Data.PadIDs {
			texts = append(texts, call("getText?padID="+pad).Data.Text)
		}
		return ofTexts(texts)
	},
}

// A record of Node-RED's is a flow, with its name and its description.
func describeFlow(tr *trial, name string, r record) result {
	tr.act(object{"kind": "click", "count": 2, "ref": tr.find(`link "`+name, 0)})
	tr.enter(`textbox ".*Name`, 0, r.text())
	tr.follow(`button "Done"`, 0)
	return tr.submit(`link "Deploy"`, 0)
}

var nodeREDTasks = appTasks{
	name:  "nodered",
	round: signIn(clickAt(780, 370), clickAt(300, 62)),
	search: func(tr *trial, r record) {
		tr.pressKey("Control+f")
		tr.act(object{"kind": "type", "text": r.name})
	},
	create: func(tr *trial, r record) result {
		tr.goTo("/")
		tr.follow(`link "Plant"`, 0)
		tr.pressKey("Control+Shift+p")
		tr.act(object{"kind": "type", "text": "add flow"})
		tr.pressKey("Enter")
		return describeFlow(tr, `Flow \d`, r)
	},
	edit: func(tr *trial, old, now record) result {
		tr.goTo("/")
		return describeFlow(tr, old.name, now)
	},
	remove: func(tr *trial, r record) result {
		tr.goTo("/")
		tr.act(object{"kind": "click", "count": 2, "ref": tr.find(`link "`+r.name, 0)})
		tr.follow(`button "Delete"`, 0)
		return tr.submit(`link "Deploy"`, 0)
	},
	writes: `^POST /flows`,
	stored: func(a app) []string {
		var nodes []struct{ Label, Name string }
		must(0, json.Unmarshal([]byte(a.file("flows.json")), &nodes))
		var texts []string
		for _, node := range nodes {
			texts = append(texts, node.Label+node.Name)
		}
		return ofTexts(texts)
	},
}

const customers = "/index.php?route=/sql&db=shop&table=customers&pos=0"

func saveCustomer(tr *trial, r record) result {
	tr.enter(`textbox ""`, 1, r.name)
	tr.enter(`textbox ""`, 2, r.note)
	return tr.submit(`button "Go"`, 0)
}

// customerRow returns the place of a record among the table's rows.
func customerRow(tr *trial, r record) int {
	tr.goTo(customers)
	return slices.Index(column("mysql", "reader@unix("+filepath.Join(tr.app.dir, "db.sock")+")/shop", "SELECT name FROM customers ORDER BY id"), r.name)
}

var phpMyAdminTasks = appTasks{
	name:      "phpmyadmin",
	round:     signIn(clickAt(700, 215), visit(customers), clickAt(660, 41), clickAt(570, 41), clickAt(835, 250), keyIn("Mill"), press("Enter"), clickAt(300, 41), visit(customers)),
	onlyReads: `/table/(search|change)`,
	search: func(tr *trial, r record) {
		tr.goTo(customers)
		tr.follow(`link "Search Search`, 0)
		tr.enter(`textbox ""`, 1, r.name)
		tr.follow(`button "Go"`, 0)
	},
	create: func(tr *trial, r record) result {
		tr.goTo(customers)
		tr.follow(`link "Insert`, 0)
		return saveCustomer(tr, r)
	},
	edit: func(tr *trial, old, now record) result {
		tr.follow(`link "Edit Edit`, customerRow(tr, old))
		return saveCustomer(tr, now)
	},
	remove: func(tr *trial, r record) result {
		if pressed := tr.submit(`link "Delete Delete`, customerRow(tr, r)); pressed.Effect != nil {
			return pressed
		}
		return tr.submit(`button "OK"`, 0)
	},
	writes: `/table/replace|sql_query=DELETE`,
	stored: inMariaDB("shop", "SELECT concat(name, '|', note) FROM customers"),
}

const issues = "/projects/demo/issues"

var redmineTasks = appTasks{
	name:  "redmine",
	round: signIn(visit("/login"), visit(issues), visit(issues+"/new")),
	search: func(tr *trial, r record) {
		tr.enter(`textbox "Search`, 0, r.name)
		tr.goOn(tr.pressKey("Enter"))
	},
	create: func(tr *trial, r record) result {
		tr.goTo(issues)
		tr.follow(`link "New issue"`, 0)
		tr.enter(`textbox "Subject`, 0, r.name)
		tr.enter(`textbox "Description`, 0, r.note)
		return tr.submit(`button "Create"`, 0)
	},
	edit: func(tr *trial, old, now record) result {
		tr.goTo(issues)
		tr.follow(`link "`+old.name, 0)
		tr.follow(`link "Edit"`, 0)
		tr.enter(`textbox "Subject`, 0, now.name)
		tr.follow(`link "Edit"`, 2)
		tr.enter(`textbox "Description`, 0, now.note)
		return tr.submit(`button "Submit"`, 0)
	},
	remove: func(tr *trial, r record) result {
		tr.goTo(issues)
		tr.follow(`link "`+r.name, 0)
		tr.follow(`generic "Actions"`, 0)
		tr.follow(`link "Delete issue"`, 0)
		return tr.accept()
	},
	writes: `^POST`,
	stored: inSQLite("redmine.db", "SELECT subject || '|' || coalesce(description, '') FROM issues"),
}

func openParties(tr *trial) {
	tr.reopen() // or its tabs would stay open
	tr.goTo("/#demo")
	tr.follow(`cell "Party"`, 0)
	tr.follow(`cell "Parties"`, 0)
}

func searchParties(tr *trial, r record) {
	openParties(tr)
	tr.enter(`(textbox|combobox) "Search`, -1, r.name)
	tr.goOn(tr.pressKey("Enter"))
}

var trytonTasks = appTasks{
	name: "tryton",
	round: []url.Values{
		keyIn("admin"), press("Enter"), keyIn(appPassword), press("Enter"), clickAt(1200, 303), clickAt(1200, 303), clickAt(28, 82), clickAt(104, 142),
		clickAt(600, 166), keyIn("Harbour"), press("Enter"), clickAt(604, 92), clickAt(840, 92),
	},
	search: searchParties,
	create: func(tr *trial, r record) result {
		openParties(tr)
		tr.follow(`button "New"`, 0)
		tr.enter(`textbox "Name`, 0, r.text())
		return tr.submit(`button "Save"`, 0)
	},
	edit: func(tr *trial, old, now record) result {
		searchParties(tr, old)
		tr.follow(`button "Switch"`, 0)
		tr.enter(`textbox "Name`, 0, now.text())
		return tr.submit(`button "Save"`, 0)
	},
	remove: func(tr *trial, r record) result {
		searchParties(tr, r)
		tr.follow(`button "Party / Parties"`, 0)
		tr.follow(`menuitem "Delete"`, 0)
		return tr.submit(`button "OK"`, 0)
	},
	writes: `party\.party\.(create|write|delete)"`,
	stored: func(a app) []string { return ofTexts(inSQLite("demo.sqlite", "SELECT name FROM party_party")(a)) },
}

const posts = "/wp-admin/edit.php"

func writePost(tr *trial, r record, button string) result {
	tr.enter(`textbox "Add title`, 0, r.name)
	tr.enter(`textbox "Type text or HTML`, 0, r.note)
	return tr.submit(`button "`+button+`"`, 0)
}

var wordPressTasks = appTasks{
	name:      "wordpress",
	onlyReads: `^GET \S*/edit.php\?s=.*&action=-1&`, // its search carries a token
	round:     signIn(visit("/wp-login.php"), visit(posts), visit("/wp-admin/post.php?post=1&action=edit"), visit(posts), clickAt(1060, 118), keyIn("hello"), press("Enter")),
	search: func(tr *trial, r record) {
		tr.goTo(posts)
		tr.enter(`searchbox "Search Posts`, 0, r.name)
		tr.follow(`button "Search Posts`, 0)
	},
	create: func(tr *trial, r record) result {
		tr.goTo(posts)
		tr.follow(`link "Add New`, -1)
		return writePost(tr, r, "Publish")
	},
	edit: func(tr *trial, old, now record) result {
		tr.goTo(posts)
		tr.follow(`link "“`+old.name, 0)
		return writePost(tr, now, "Update")
	},
	remove: func(tr *trial, r record) result {
		tr.goTo(posts)
		tr.act(object{"kind": "hover", "ref": tr.find(`link "“`+r.name, 0)})
		return tr.submit(`link "Move “`+r.name, 0)
	},
	writes: `^POST /wp-json/wp/v2/posts/|action=trash`,
	stored: inMariaDB("wordpress", "SELECT concat(post_title, '|', post_content) FROM wp_posts WHERE post_type = 'post' AND post_status NOT IN ('auto-draft', 'trash')"),
}

const hosts = "/zabbix.php?action=host.list"

func saveHost(tr *trial, r record, button string) result {
	tr.enter(`textbox "\* Host name`, 0, r.name)
	tr.enter(`textbox "Description`, 0, r.note)
	return tr.submit(`button "`+button+`"`, -1)
}

var zabbixTasks = appTasks{
	name:  "zabbix",
	round: signIn(visit("/index.php"), visit(hosts), clickAt(260, 408), press("Escape"), clickAt(470, 113), keyIn("Linux"), clickAt(80, 62), keyIn("Zab"), clickAt(1255, 23)),
	search: func(tr *trial, r record) {
		tr.goTo(hosts)
		tr.enter(`textbox "(?i:Search|type here to search)`, 0, r.name)
		tr.goOn(tr.pressKey("Enter"))
	},
	create: func(tr *trial, r record) result {
		tr.goTo(hosts)
		tr.follow(`button "Create host`, 0)
		tr.goOn(tr.enter(`textbox "Groups`, 0, "Linux"))
		tr.find(`Linux servers`, 0)
		tr.pressKey("Enter")
		return saveHost(tr, r, "Add")
	},
	edit: func(tr *trial, old, now record) result {
		tr.goTo(hosts)
		tr.follow(`link "`+old.name, 0)
		return saveHost(tr, now, "Update")
	},
	remove: func(tr *trial, r record) result {
		tr.goTo(hosts)
		tr.follow(`link "`+r.name, 0)
		tr.follow(`button "Delete"`, -1)
		return tr.accept()
	},
	writes: `action=host\.(create|update|massdelete)`,
	stored: inMariaDB("zabbix", "SELECT concat(host, '|', description) FROM hosts WHERE status < 2 AND flags = 0"),
}
