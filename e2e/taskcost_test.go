//go:build apps

package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/api"
	"interlock/internal/surface/browser"
)

var (
	peersFolder = flag.String("peers", "", "the folder that scripts/bench.sh installs the peers in")
	taskRounds  = flag.Int("task-rounds", 3, "how often each task is timed")
)

// A move is an action on the first control whose line matches. NAME and NOTE stand for the record's.
type move struct{ kind, on, text string }

// A task is the turns of a good agent. Each has all the moves that one view makes possible.
type task struct {
	name  string
	start string
	turns [][]move
	// leaves is what the app's store should then have, or with a ! what it should lack. A task that only reads shows it instead.
	leaves string
	reads  bool
}

func typed(on, text string) move { return move{"fill", on, text} }
func clicked(on string) move     { return move{kind: "click", on: on} }

var costedApps = []struct {
	app             appTasks
	login, username string
	tasks           []task
}{
	{djangoTasks, "/admin/", "#id_username", []task{
		{name: "add a group", start: groups, leaves: "NAME", turns: [][]move{{clicked(`link "(?i:Add group)`)}, {typed(`textbox "Name`, "NAME"), clicked(`button "Save"`)}}},
		{name: "rename it", start: groups, leaves: "NAME|NOTE", turns: [][]move{{clicked(`link "NAME"`)}, {typed(`textbox "Name`, "NAME NOTE"), clicked(`button "Save"`)}}},
		{name: "delete it", start: groups, leaves: "!NAME", turns: [][]move{{clicked(`link "NAME`)}, {clicked(`link "Delete"`)}, {clicked(`button "Yes`)}}},
	}},
	{redmineTasks, "/login", "#username", []task{
		{name: "file an issue", start: issues, leaves: "NAME|NOTE", turns: [][]move{
			{clicked(`link "New issue"`)}, {typed(`textbox "Subject`, "NAME"), typed(`textbox "Description`, "NOTE"), clicked(`button "Create"`)},
		}},
		{name: "retitle it", start: issues, leaves: "NAME again", turns: [][]move{
			{clicked(`link "NAME"`)}, {clicked(`link "Edit"`)}, {typed(`textbox "Subject`, "NAME again"), clicked(`button "Submit"`)},
		}},
		{name: "find and read it", start: issues, leaves: "NOTE", reads: true, turns: [][]move{
			{typed(`textbox "Search`, "NAME"), {kind: "press", text: "Enter"}}, {clicked(`link ".*NAME`)},
		}},
	}},
	{dokuWikiTasks, "/doku.php?id=start&do=login", "#focus__this", []task{
		{name: "write a page", start: "/doku.php?id=NAME", leaves: "NAME|NOTE", turns: [][]move{
			{clicked(`link "Create this page`)}, {typed(`textbox( "")? \[`, "NAME NOTE"), clicked(`button "Save"`)},
		}},
	}},
	{wordPressTasks, "/wp-login.php", "#user_login", []task{
		{name: "search the posts", start: posts, leaves: "1 item", reads: true, turns: [][]move{{typed(`searchbox "Search Posts`, "Hello"), clicked(`button "Search Posts`)}}},
	}},
	{zabbixTasks, "/index.php", "#name", []task{
		{name: "describe a host", start: hosts, leaves: "NOTE", turns: [][]move{
			{clicked(`link "Zabbix server"`)}, {typed(`textbox "Description`, "NOTE"), clicked(`button "Update"`)},
		}},
		{name: "filter the hosts", start: hosts, leaves: "Displaying 1 of 1", reads: true, turns: [][]move{{typed(`textbox "Name"`, "Zabbix"), clicked(`button "Apply"`)}}},
	}},
}

// A cost is what an agent's model pays for and waits for.
type cost struct {
	calls, bytes int
	time         time.Duration
}

// A costed is one tool, which counts its calls.
type costed interface {
	// open and turn end with a view of what they led to.
	open(address string)
	turn(moves []move)
	counts() *meter
}

type meter struct {
	cost
	t    *testing.T
	view string
}

func (m *meter) counts() *meter { return m }

func (m *meter) count(call func() string) string {
	began := time.Now()
	text := call()
	m.calls, m.bytes, m.time = m.calls+1, m.bytes+len(text), m.time+time.Since(began)
	return text
}

// refOf looks again, at a cost, until the view has the control.
func (m *meter) refOf(pattern string, look func()) string {
	for range 10 {
		for line := range strings.Lines(m.view) {
			if found := regexp.MustCompile(`\[ref=(\w+)\]`).FindStringSubmatch(line); found != nil && regexp.MustCompile(pattern).MatchString(line) {
				return found[1]
			}
		}
		time.Sleep(turnTime)
		look()
	}
	m.t.Fatalf("no %s in:\n%.6000s", pattern, m.view)
	return ""
}

// turnTime stands for the model's turn, or the person's. It is not counted.
const turnTime = 700 * time.Millisecond

type costedInterlock struct {
	*meter
	tr *trial
}

func (c costedInterlock) call(do func() result) (r result) {
	c.count(func() string { r = do().ok(); return r.text })
	if strings.HasPrefix(r.View, "page ") {
		c.view = ""
	}
	c.view = r.View + "\n" + c.view
	return r
}

func (c costedInterlock) open(address string) {
	c.call(func() result { return c.tr.navigate(address) })
}

func (c costedInterlock) turn(moves []move) {
	var actions []object
	for _, m := range moves {
		action := object{"kind": m.kind, "key": m.text}
		if m.on != "" {
			words := regexp.MustCompile(`"[^\pL]*([\pL ]+)`).FindStringSubmatch(m.on + `"textbox`)[1]
			action = object{"kind": m.kind, "ref": c.refOf(m.on, func() { c.call(func() result { return c.tr.observe(object{"find": words}) }) })}
		}
		if m.kind == "fill" {
			action["text"] = m.text
		}
		actions = append(actions, action)
	}
	e := c.call(func() result { return c.tr.stage(actions...) }).Effect
	if e == nil {
		return
	}
	time.Sleep(turnTime)
	c.call(func() result { return c.tr.try("commit_interface_action", object{"effect": e.ID}) })
	time.Sleep(turnTime)
	r := c.call(func() result {
		if c.tr.isRead(e) {
			c.tr.wantStatus(200, "admin", "POST /v1/effects/"+e.ID+"/read", object{"digest": e.Digest, "remember": true})
		} else {
			c.tr.approve(e)
		}
		return c.tr.readback(e)
	})
	if r.Effect.State != api.Verified && r.Effect.State != api.Passed {
		c.t.Errorf("it was not verified:\n%.1000s", r.text)
	}
}

type costedPlaywright struct {
	*meter
	client *sdk.ClientSession
}

func startPlaywright(t *testing.T) costedPlaywright {
	cmd := exec.Command(filepath.Join(*peersFolder, "node24/bin/node"), filepath.Join(*peersFolder, "node_modules/@playwright/mcp/cli.js"),
		"--headless", "--no-sandbox", "--executable-path", must(browser.Find(os.Getenv("INTERLOCK_BROWSER"))), "--viewport-size", "1280x720",
		"--isolated", "--timeout-settle", "0", "--snapshot-mode", "none", "--codegen", "none", "--no-webmcp")
	cmd.Dir = t.TempDir()
	return costedPlaywright{&meter{t: t}, connect(t, &sdk.CommandTransport{Command: cmd}).client}
}

func (c costedPlaywright) call(tool string, args object) string {
	return c.count(func() (text string) {
		reply := must(c.client.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: args}))
		for _, block := range reply.Content {
			text += block.(*sdk.TextContent).Text
		}
		if reply.IsError {
			c.t.Fatalf("%s: %.1000s", tool, text)
		}
		return text
	})
}

func (c costedPlaywright) look() { c.view = c.call("browser_snapshot", object{}) }

func (c costedPlaywright) open(address string) {
	c.call("browser_navigate", object{"url": address})
	time.Sleep(turnTime)
	c.look()
}

func (c costedPlaywright) turn(moves []move) {
	var fields []object
	for _, m := range moves[:len(moves)-1] {
		fields = append(fields, object{"target": c.refOf(m.on, c.look), "name": "Field", "type": "textbox", "value": m.text})
	}
	switch last := moves[len(moves)-1]; {
	case last.kind == "press":
		c.call("browser_type", object{"target": fields[0]["target"], "text": fields[0]["value"], "submit": true})
	case fields != nil:
		ref := c.refOf(last.on, c.look)
		c.call("browser_fill_form", object{"fields": fields})
		time.Sleep(turnTime)
		c.call("browser_click", object{"target": ref})
	default:
		c.call("browser_click", object{"target": c.refOf(last.on, c.look)})
	}
	time.Sleep(turnTime)
	c.look()
}

// perform does a task on a record of its own, checks the outcome, and returns the cost.
func (k task) perform(tr *trial, tool costed, r record) cost {
	with := strings.NewReplacer("NAME", r.name, "NOTE", r.note).Replace
	m := tool.counts()
	m.cost = cost{}
	tool.open(tr.relay.URL + with(k.start))
	for _, turn := range k.turns {
		moves := slices.Clone(turn)
		for i := range moves {
			moves[i].on, moves[i].text = with(moves[i].on), with(moves[i].text)
		}
		time.Sleep(turnTime)
		tool.turn(moves)
	}
	outcome := m.view
	if !k.reads {
		outcome = strings.Join(tr.tasks.stored(tr.app), "\n")
	}
	wantText(m.t, outcome, with(k.leaves))
	return m.cost
}

// TestTheCostOfTasks is a benchmark, which scripts/bench.sh runs. It prints the table of docs/performance.md.
func TestTheCostOfTasks(t *testing.T) {
	text := "| Task | Calls | Bytes read | Time |\n| --- | --- | --- | --- |\n"
	var totals [2]cost
	row := func(name string, c [2]cost) {
		text += fmt.Sprintf("| %s | %d / %d, %.2f× | %.1f / %.1f kB, %.2f× | %.1f / %.1f s, %.2f× |\n", name, c[0].calls, c[1].calls, float64(c[0].calls)/float64(c[1].calls),
			float64(c[0].bytes)/1000, float64(c[1].bytes)/1000, float64(c[0].bytes)/float64(c[1].bytes), c[0].time.Seconds(), c[1].time.Seconds(), c[0].time.Seconds()/c[1].time.Seconds())
	}
	for _, a := range costedApps {
		t.Run(a.app.name, func(t *testing.T) {
			tr, peer := beginTrial(t, a.app), startPlaywright(t)
			peer.open(tr.relay.URL + a.login)
			peer.call("browser_type", object{"target": a.username, "text": "admin"})
			peer.call("browser_type", object{"target": "input[type=password]", "text": appPassword, "submit": true})
			peer.call("browser_wait_for", object{"time": 2})
			costs := make([][2][]cost, len(a.tasks))
			for range *taskRounds {
				for side, tool := range []costed{costedInterlock{&meter{t: t}, tr}, peer} {
					r := tr.next("")
					for i, k := range a.tasks {
						costs[i][side] = append(costs[i][side], k.perform(tr, tool, r))
					}
				}
			}
			for i, k := range a.tasks {
				var medians [2]cost
				for side, runs := range costs[i] {
					slices.SortFunc(runs, func(a, b cost) int { return int(a.time - b.time) })
					c := runs[len(runs)/2]
					medians[side], totals[side] = c, cost{totals[side].calls + c.calls, totals[side].bytes + c.bytes, totals[side].time + c.time}
				}
				row(a.app.name+": "+k.name, medians)
			}
		})
	}
	row("**All**", totals)
	fmt.Print(text)
}
