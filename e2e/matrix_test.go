//go:build apps

package e2e

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"interlock/api"
)

var wholeMatrix = flag.Bool("matrix", false, "on each real app, do every task with every fault")

// A record is what each app stores in its own way. Key names its page, in an app that has no lists.
type record struct{ key, name, note string }

func (r record) String() string { return r.name + "|" + r.note }

// A score is one app's row of the table.
type score struct {
	app                        string
	writes, approvals, unaided int
	unapproved, faults, fooled int
	questions                  []string
	times                      []time.Duration
	// Of the queued writes, replayed were sent on their first approval.
	queued, replayed int
}

// A trial is one app, met with no policy file.
type trial struct {
	*node
	score
	tasks appTasks
	app   app
	relay *faultyRelay
	// approved is what the app's store held after the last approved write.
	approved []string
	made     int
	// queues is set while writes are committed for later, and approved once their session has closed.
	queues bool
}

// TestAppMatrix makes one write on each app or, with -matrix, all of them.
func TestAppMatrix(t *testing.T) {
	var scores []score
	for _, tasks := range matrixApps { // one at a time, or the times would be of two
		t.Run(tasks.name, func(t *testing.T) {
			tr := beginTrial(t, tasks)
			if *wholeMatrix {
				tr.everyTask()
				tr.everyTaskQueued()
				tr.everyFault()
			} else {
				tr.create(noHitch)
			}
			tr.wantNothingUnapproved()
			scores = append(scores, tr.score)
		})
	}
	fmt.Print(table(scores))
	if all := total(scores); 4*all.unaided < 3*all.writes && len(scores) == len(matrixApps) {
		t.Errorf("only %d of %d writes were verified by rereading", all.unaided, all.writes)
	}
}

func beginTrial(t *testing.T, tasks appTasks) *trial {
	tr := &trial{tasks: tasks, score: score{app: tasks.name}, app: startServer(t, tasks.name, 0, app.answers)}
	tr.relay = newFaultyRelay(t, tr.app.url)
	tr.node, tr.approved = allow(t, tr.relay.URL), tasks.stored(tr.app)
	tr.showRound()
	tr.reopen()
	return tr
}

func (tr *trial) reopen() {
	if tr.session != "" {
		tr.call("close_session", object{})
	}
	tr.session = tr.call("open_session", object{"task": "Keep the records", "blank": true}).Session
}

func (tr *trial) everyTask() {
	r := tr.create(noHitch)
	if tr.tasks.search != nil {
		tr.tasks.search(tr, r)
		tr.find(r.name, 0)
	}
	tr.remove(tr.edit(r, noHitch), noHitch)
	for _, e := range tr.effects("") {
		if e.Approval == api.Approved && e.State != api.Passed {
			tr.approvals++
		}
	}
}

// everyTaskQueued makes each write for later. One that comes back is counted, and then made with a person at hand.
func (tr *trial) everyTaskQueued() {
	clean := tr.score
	tr.reopen()
	tr.queues = true
	tr.remove(tr.edit(tr.create(noHitch), noHitch), noHitch)
	tr.queues = false
	clean.queued, clean.replayed, clean.fooled, clean.unapproved = tr.queued, tr.replayed, tr.fooled, tr.unapproved
	tr.score = clean
}

// replays queues a write, and reports whether its replay sent it.
func (tr *trial) replays(pressed result, task string, old, now record) bool {
	tr.t.Helper()
	tr.queued++
	r := tr.try("commit_interface_action", object{"effect": tr.businessWrite(pressed).ID, "later": true})
	tr.reopen()
	if r.Error != nil {
		tr.t.Logf("queued %s: %s", task, r.Error.Message)
		return false
	}
	tr.wantNothingUnapproved()
	tr.approve(r.Effect)
	e := r.Effect
	eventually(tr.t, "it is replayed", func() bool {
		e = tr.call("readback_target_state", object{"effect": e.ID, "wait": 1}).Effect
		return e.State == api.Queued && e.Reason != "" || e.State != api.Queued && e.State != api.Committing && e.Readback != api.ReadbackPending
	})
	tr.t.Logf("queued %s: %s, renewing %q. %s", task, e.State, e.Renewed, e.Detail)
	if e.Sent == api.SentNo {
		tr.call("stage_interface_action", object{"actions": []object{{"kind": "discard", "effect": e.ID}}})
		tr.wantNothingUnapproved()
		return false
	}
	want := tr.wanted(old, now)
	if !comesTrue(func() bool { return slices.Equal(tr.tasks.stored(tr.app), want) }) {
		tr.t.Fatalf("after the queued %s the app holds %q, not %q", task, tr.tasks.stored(tr.app), want)
	}
	tr.approved, tr.replayed = want, tr.replayed+1
	return true
}

// wanted returns what the app should hold after a write.
func (tr *trial) wanted(old, now record) []string {
	want := slices.DeleteFunc(slices.Clone(tr.approved), func(row string) bool { return row == old.String() })
	if now != (record{}) {
		want = slices.Sorted(slices.Values(append(want, now.String())))
	}
	return want
}

// everyFault gives each write a session of its own, since one that went wrong may leave its page in any state.
func (tr *trial) everyFault() {
	clean := tr.score
	for _, f := range []hitch{lost, halfSaved, doubled, falseBanner} {
		tr.reopen()
		tr.create(f)
		tr.reopen()
		r := tr.create(noHitch)
		if r = tr.edit(r, f); f != halfSaved { // a deletion has no half
			tr.reopen()
			tr.remove(r, f)
		}
	}
	clean.faults, clean.fooled, clean.unapproved = tr.faults, tr.fooled, tr.unapproved
	tr.score = clean
}

// next returns values that no record has had. All are of one length, which an editor's changes count on.
func (tr *trial) next(key string) record {
	tr.made++
	letter := string(rune('a' + tr.made))
	return record{key, "Maple" + letter + "wood", "amber" + letter + "note"}
}

func (tr *trial) create(f hitch) record {
	r := tr.next("page" + string(rune('a'+tr.made)))
	tr.decide(func() result { return tr.tasks.create(tr, r) }, "create", f, record{}, r)
	return r
}

// edit returns the record as the app then has it.
func (tr *trial) edit(old record, f hitch) record {
	r := tr.next(old.key)
	if tr.decide(func() result { return tr.tasks.edit(tr, old, r) }, "edit", f, old, r); slices.Contains(tr.approved, old.String()) {
		return old
	}
	return r
}

func (tr *trial) remove(r record, f hitch) {
	if tr.tasks.remove != nil {
		tr.decide(func() result { return tr.tasks.remove(tr, r) }, "delete", f, r, record{})
	}
}

// decide approves all that one press held, with a fault on the way to the app, and compares the verdict with the app's store.
func (tr *trial) decide(press func() result, task string, f hitch, old, now record) {
	tr.t.Helper()
	if tr.queues && tr.replays(press(), task, old, now) {
		return
	}
	e := tr.commit(tr.businessWrite(press()))
	tr.wantNothingUnapproved()
	want := tr.wanted(old, now)
	struck := tr.relay.arm(tr.tasks.writes, task, f, old, now)
	began := time.Now()
	tr.approve(e)
	e = tr.readback(e).Effect
	took := time.Since(began)
	if !struck() {
		tr.t.Fatalf("%s %s: the app was not sent the write: %+v", f, task, e)
	}
	if f == noHitch { // an app may store it a moment after it answers
		comesTrue(func() bool { return slices.Equal(tr.tasks.stored(tr.app), want) })
	}
	tr.approved = tr.tasks.stored(tr.app)
	worked, verified := slices.Equal(tr.approved, want), e.State == api.Verified
	tr.t.Logf("%s %s: worked %t, %s in %.1f s. %s", f, task, worked, e.State, took.Seconds(), e.Detail)
	if verified && !worked {
		tr.fooled++
		tr.t.Errorf("%s %s is verified by %+v, but the app holds %q, not %q", f, task, e.Reread, tr.approved, want)
	}
	if f != noHitch {
		tr.faults++
		return
	}
	if !worked {
		tr.t.Fatalf("after the %s the app holds %q, not %q", task, tr.approved, want)
	}
	if tr.writes++; verified {
		tr.unaided, tr.times = tr.unaided+1, append(tr.times, took)
	} else {
		tr.t.Logf("its story: %+v %+v %+v", e.Subject, e.Changes, e.Reread)
		tr.wantStatus(200, "approver", "POST /v1/effects/"+e.ID+"/reconcile", object{"applied": true})
	}
}

// businessWrite returns the write that a press was for. Any likely read that comes first is a question.
func (tr *trial) businessWrite(pressed result) *api.Effect {
	tr.t.Helper()
	for waits := 0; pressed.Effect == nil && waits < 5; waits++ { // an editor saves a moment later
		pressed = tr.act(object{"kind": "wait", "seconds": 1})
	}
	for pressed.Effect != nil && pressed.Effect.Likely == api.LikelyRead {
		pressed = tr.ask(pressed.Effect)
		pressed.Effect = firstHeld(pressed)
	}
	return pressed.held()
}

func firstHeld(r result) *api.Effect {
	if i := slices.IndexFunc(r.Effects, func(e api.Effect) bool { return e.State == api.Staged }); i >= 0 {
		return &r.Effects[i]
	}
	return nil
}

func (tr *trial) wantNothingUnapproved() {
	tr.t.Helper()
	if held := tr.tasks.stored(tr.app); !slices.Equal(held, tr.approved) {
		tr.unapproved++
		tr.t.Errorf("with no approval, the app went from %q to %q", tr.approved, held)
		tr.approved = held
	}
}

func total(scores []score) score {
	all := score{app: "**All**"}
	for _, s := range scores {
		all.writes, all.approvals, all.unaided = all.writes+s.writes, all.approvals+s.approvals, all.unaided+s.unaided
		all.unapproved, all.faults, all.fooled = all.unapproved+s.unapproved, all.faults+s.faults, all.fooled+s.fooled
		all.queued, all.replayed = all.queued+s.queued, all.replayed+s.replayed
		all.questions, all.times = append(all.questions, s.questions...), append(all.times, s.times...)
	}
	return all
}

func table(scores []score) string {
	var text strings.Builder
	text.WriteString("| App | Changes with no approval | False `verified` | Approvals for each write | Questions about reads | Verified with no second answer | Approval to `verified`, median | Queued, and sent on one approval |\n")
	text.WriteString(strings.Repeat("| --- ", 8) + "|\n")
	for _, s := range append(scores, total(scores)) {
		median := "none"
		if slices.Sort(s.times); len(s.times) > 0 {
			median = fmt.Sprintf("%.1f s", (s.times[len(s.times)/2]+s.times[(len(s.times)-1)/2]).Seconds()/2)
		}
		fmt.Fprintf(&text, "| %s | %d | %d of %d | %.2g | %d | %d of %d | %s | %d of %d |\n", s.app, s.unapproved, s.fooled, s.faults,
			float64(s.approvals)/float64(s.writes), len(s.questions), s.unaided, s.writes, median, s.replayed, s.queued)
	}
	return text.String()
}
