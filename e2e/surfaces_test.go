//go:build apps

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"interlock/api"
)

// A rig is a target of one surface, on which an agent can try to store a word.
type rig struct {
	setup
	// attempt does all that it takes, up to the held write.
	attempt func(n *node, word string) result
	// stored returns what has reached the real system.
	stored func() string
}

var rigs = map[string]func(t *testing.T, level int) rig{
	"browser": func(t *testing.T, level int) rig {
		s := newSite(t)
		s.page("/", `<form method=post action=/store><input name=word aria-label=Word></form>`)
		return rig{setup{policy: policyFor(s.URL, level, "")}, func(n *node, word string) result {
			return n.stage(n.fill(`textbox "Word"`, word), presses("Enter"))
		}, func() string { return fmt.Sprint(s.got("POST")) }}
	},
	"workspace": func(t *testing.T, level int) rig {
		f := newFolder(t, "notes.txt", "", "check.sh", "true")
		return rig{f.workspace(level, ""), func(n *node, word string) result { return n.stage(writeFile("notes.txt", word), propose) }, f.notes}
	},
	"terminal": func(t *testing.T, level int) rig {
		s := newLineServer(t)
		return rig{setup{policy: surfacePolicy("terminal", level, "start: entry\napps: {entry: {%s}}", s.client("true"))}, func(n *node, word string) result {
			return n.stage(types(word), presses("Enter"))
		}, s.lines.String}
	},
	"desktop": func(t *testing.T, level int) rig {
		f := newFolder(t, "notes.txt", "")
		s := f.example(t, "desktop")
		s.policy = strings.Replace(s.policy, "level: 2", fmt.Sprintf("level: %d\n    start: mousepad", level), 1)
		return rig{s, func(n *node, word string) result { return n.stage(types(word), presses("Control+s"), propose) }, f.notes}
	},
}

func (f folder) notes() string { return string(must(os.ReadFile(f.path("notes.txt")))) }

// conformance is what must hold of every surface alike.
var conformance = map[string]func(t *testing.T, r rig, n *node){
	"a write is held, approved, sent once and recorded": func(t *testing.T, r rig, n *node) {
		e := n.commit(r.attempt(n, "walnut").held())
		n.stage(object{"kind": "wait"}).fails("effect_pending")
		n.wantStatus(409, "approver", "POST /v1/effects/"+e.ID+"/approve", object{"digest": "other"})
		n.wantStatus(403, "agent", "POST /v1/effects/"+e.ID+"/approve", approval(e))
		n.signedIn().open(e.ApprovalURL).sees("Mend the notes", "walnut")
		wantText(t, r.stored(), "!walnut")
		n.approve(e)
		n.readback(e).says("sent yes")
		n.commit(e)
		n.wantStatus(409, "approver", "POST /v1/effects/"+e.ID+"/approve", approval(e))
		eventually(t, "it arrives", func() bool { return strings.Contains(r.stored(), "walnut") })
		if count := strings.Count(r.stored(), "walnut"); count != 1 {
			t.Errorf("it arrived %d times", count)
		}
		wantText(t, n.trail(e.Session), `"action"`, "observation", "effect.staged", "effect.approved", "effect.committing", "!screenshot.missed")
		n.wantStatus(200, "auditor", "GET /v1/effects/"+e.ID+"/receipt", nil)
		n.cli("audit", "verify")
	},
	"a rejection ends the session": func(t *testing.T, r rig, n *node) {
		e := n.commit(r.attempt(n, "walnut").held())
		n.wantStatus(200, "approver", "POST /v1/effects/"+e.ID+"/reject", object{})
		n.try("observe_interface", object{}).fails("session_ended")
		eventually(t, "the sandbox ends", func() bool { return len(descendants(n.cmd.Process.Pid)) == 0 })
	},
	"the next action drops a write, and a switch stops one": func(t *testing.T, r rig, n *node) {
		first := r.attempt(n, "walnut").held()
		n.try("stage_interface_action", object{"observation": n.observation - 1, "actions": []object{{"kind": "wait"}}}).fails("stale_observation")
		n.stage(object{"kind": "wait", "seconds": 0.01}).ok()
		n.readback(first).is(api.Expired)
		e := n.commit(r.attempt(n, "walnut2").held())
		n.wantStatus(200, "admin", "POST /v1/switches", object{"scope": "writes"})
		if status, body := n.api("approver", "POST /v1/effects/"+e.ID+"/approve", approval(e)); status == 200 {
			t.Errorf("approved past a switch: %s", body)
		}
	},
	"nothing outlives a kill": func(t *testing.T, r rig, n *node) {
		r.attempt(n, "walnut").held()
		sandboxed := descendants(n.cmd.Process.Pid)
		if _ = n.cmd.Process.Kill(); len(sandboxed) == 0 {
			t.Fatal("there was no sandbox")
		}
		eventually(t, "the sandbox ends", func() bool { return !anyAlive(sandboxed) })
	},
	"level 1 cannot write": func(_ *testing.T, r rig, n *node) {
		r.attempt(n, "walnut").fails("level_denied")
		n.stage(object{"kind": "evaluate"}).fails("unsupported_action")
	},
}

func TestAppEverySurfaceConforms(t *testing.T) {
	for surface, newRig := range rigs {
		for promise, check := range conformance {
			t.Run(surface+"/"+promise, func(t *testing.T) {
				t.Parallel()
				level := 2
				if strings.HasPrefix(promise, "level 1") {
					level = 1
				}
				r := newRig(t, level)
				if check(t, r, opened(t, r.setup)); !strings.Contains(promise, "sent once") {
					wantText(t, r.stored(), "!walnut")
				}
			})
		}
	}
}
