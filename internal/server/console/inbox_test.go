package console

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/shape"
	"interlock/internal/core/authority"
	"interlock/internal/core/coretest"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

// A rig is a console on a store that a test fills by hand, and the owner's sign-in.
type rig struct {
	*coretest.Node
	t     testing.TB
	place storetest.Place
	mux   *http.ServeMux
	token string
	clock int64
}

var scope = authority.Scope{Actor: identity.StdioAgent("local"), User: &identity.Actor{Name: "Ann"}, Target: "crm", Task: "Raise the credit limits"}

func newRig(t testing.TB) *rig {
	r := &rig{t: t, place: storetest.Place{Dir: t.TempDir()}, clock: time.Now().Add(-time.Hour).UnixMilli()}
	r.start()
	code, err := r.Directory.IssueCode(t.Context(), identity.Owner("local"))
	if err == nil {
		r.token, err = r.Directory.SignIn(t.Context(), code)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *rig) start() {
	p, _ := policy.Allow("local", "", []string{"app.test"}, nil)
	r.Node, r.mux = coretest.New(r.t, r.place, p), http.NewServeMux()
	(&Console{Directory: r.Directory, Core: r.Core}).Register(r.mux)
}

// edit returns a queued write of a form with a dozen fields, one of which it changes.
func (r *rig) edit(customer int, limit string) *effect.Effect {
	r.clock++
	w := &effect.Write{
		Kind: change.Request, Summary: fmt.Sprint("POST https://crm.test/customers/", customer), Digest: change.Hash(fmt.Sprint(r.clock)), Likely: api.LikelyWrite,
		Shapes: []shape.Shape{{Request: "POST https://crm.test/customers/{id}"}},
		Told: effect.Told{
			Subject: api.Subject{Control: `button "Save"`, Record: fmt.Sprintf("Customer %d.", customer)},
			Changes: []api.Change{{Label: "Credit limit", Before: "2500", After: limit, Field: "b0"}},
		},
		Fields: []api.Field{{ID: "b0", Name: "limit", Label: "Credit limit", Value: limit, In: change.InBody, Changed: true}},
	}
	for i := range 11 {
		w.Fields = append(w.Fields, api.Field{ID: fmt.Sprint("b", i+1), Name: fmt.Sprintf("customer[field_%d]", i), Label: fmt.Sprint("Field ", i), Value: "An unchanged value", In: change.InBody, Typed: true})
	}
	return &effect.Effect{
		Effect: store.Effect{State: api.Queued, Approval: api.ApprovalPending, Sent: api.SentNo, Readback: api.ReadbackNone, CreatedAt: r.clock},
		Detail: effect.Detail{Write: w, Committed: true},
	}
}

func (r *rig) get(path string) string {
	r.t.Helper()
	request, reply := httptest.NewRequest(http.MethodGet, "http://localhost"+Path+path, nil), httptest.NewRecorder()
	request.AddCookie(&http.Cookie{Name: signInCookie(request), Value: r.token})
	if r.mux.ServeHTTP(reply, request); reply.Code != http.StatusOK {
		r.t.Fatalf("%s: %d: %s", path, reply.Code, reply.Body)
	}
	return reply.Body.String()
}

// wantText checks that the parts come in this order. One that starts with ! must be nowhere.
func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		absent, negated := strings.CutPrefix(part, "!")
		_, after, found := strings.Cut(rest, part)
		if negated && strings.Contains(text, absent) || !negated && !found {
			t.Fatalf("want %q in:\n%.9000s", part, text)
		} else if found {
			rest = after
		}
	}
}

var tickBox = regexp.MustCompile(`name="with" value="(\w+) (\w+)"`)

func TestOnlyAWriteThatIsShownWholeCanBeTicked(t *testing.T) {
	r := newRig(t)
	var effects []*effect.Effect
	for i, spoil := range []func(*effect.Effect){
		func(e *effect.Effect) { e.Write.Warning = "It is a message." },
		func(e *effect.Effect) { e.Write.Changes[0].Hidden = true },
		func(e *effect.Effect) {
			e.Write.Fields = append(e.Write.Fields, api.Field{ID: "b20", Name: "role", Value: "<admin>"})
		},
		// None of the rest can be ticked.
		func(e *effect.Effect) { e.Write.Changes[0].After = strings.Repeat("9", maxCellText+1) },
		func(e *effect.Effect) { e.Write.Fields[5].OnScreen = new("Something else") },
		func(e *effect.Effect) { e.Write.Fields[0].Value = "90\u202e00" },
		func(e *effect.Effect) { e.Write.Twin = &effect.Twin{Effect: "f_1", Unseen: true} },
		func(e *effect.Effect) { e.Write.Whole = "w_1" },
		func(e *effect.Effect) { e.Write.Kind = change.Patch },
		func(e *effect.Effect) { e.Write.Likely = api.LikelyRead },
		func(e *effect.Effect) { e.State, e.Approval = api.Staged, api.ApprovalRequired },
		func(e *effect.Effect) { e.Reason = string(fault.Drift) },
		func(e *effect.Effect) { e.Write.Changes = slices.Repeat(e.Write.Changes, maxValues+1) },
	} {
		effects = append(effects, r.edit(i, "3000"))
		spoil(effects[i])
	}
	r.Store(t, scope, effects...)
	page := r.get("/")
	if boxes := tickBox.FindAllStringSubmatch(page, -1); !slices.EqualFunc(boxes, effects[:3], func(box []string, e *effect.Effect) bool { return box[1] == e.ID && box[2] == e.Write.Digest }) {
		t.Errorf("these can be ticked: %q", boxes)
	}
	wantText(t, page, "It is a message.", "No box on the page has it", "role", "&lt;admin&gt;")
}

func TestTheInboxGroupsCountsAndPages(t *testing.T) {
	r := newRig(t)
	var effects []*effect.Effect
	for i := range 130 {
		effects = append(effects, r.edit(i, "3000"))
	}
	effects[7] = r.edit(7, "300000")
	effects[7].CreatedAt = effects[6].CreatedAt
	again, back, approved, rejected := r.edit(3, "4000"), r.edit(500, "3000"), r.edit(600, "3000"), r.edit(700, "3000")
	back.Reason, back.Explanation, back.Drift = string(fault.Drift), "The record has changed.", []fault.Difference{{Name: "Credit limit", Expected: "2500", Seen: "2600"}}
	approved.Approval, approved.Explanation = api.Approved, "No process can play it."
	rejected.State, rejected.Approval, rejected.Reason = api.Denied, api.Rejected, api.Rejected
	r.Store(t, scope, append(effects, again, back, approved, rejected)...)

	wantText(t, r.get("/"), "<title>(132) Inbox", `Waiting for you <span class="count">132`, `being sent <span class="count">1`, `Rejected <span class="count">1`,
		"Customer 500.", "The record has changed.", "Changed; needs approval again", "99 writes on crm", "Credit limit", "Customer 0.", "2500", "3000", "local agent</bdi> for <bdi>Ann",
		"300000", "far larger than most", "1 to 100 of 132", "Approved, being sent", "Customer 600.", "No process can play it.", "!Customer 3.")
	wantText(t, r.get("/?skip=100"), "Customer 129.", "Customer 3.", "2 waiting writes were made on this one record", "3000", "4000", "101 to 132 of 132")
	wantText(t, r.get("/?q=CUSTOMER+12"), "11 found", "Customer 12.", "Customer 129.", "!Customer 13.")
	wantText(t, r.get("/?state=rejected"), "Customer 700.", "!Customer 0.")
	wantText(t, r.get("/?state=all&to=2001-01-01"), "Nothing here matches")
	wantText(t, r.get("/effects/"+again.ID), "132 of 132 waiting", "1 other waiting write on the same record", effects[3].ID)
	wantText(t, r.get("/effects/"+back.ID), "What differed", "2600", "Send back")
	wantText(t, r.get("/effects/"+rejected.ID), "Go to the next waiting write")
	wantText(t, r.get("/sessions?q=customer+700"), "1 session found", back.SessionID)
	wantText(t, r.get("/sessions/"+back.SessionID), "Its writes", "Customer 700.", "All 134 writes")
}

func TestAnApproverReadsPlainWords(t *testing.T) {
	r, long := newRig(t), scope
	long.Task = strings.Repeat("Do this. ", 100)
	lost, stopped, failed := r.edit(1, "1"), r.edit(2, "2"), r.edit(3, "3")
	lost.State, lost.Reason, lost.Explanation = api.Unknown, "no_answer", "The write may have arrived, but no answer came: net/http: Transport failed"
	stopped.State, stopped.Reason, stopped.Explanation = api.Expired, "session_ended", "Its session ended (told_to_stop) before it was sent."
	failed.State, failed.Approval, failed.Reason, failed.Explanation = api.Escalated, api.Approved, "readback_mismatch", "The readback did not confirm it: size(added) == 1 is false."
	failed.Sending = &effect.Sending{Digest: failed.Write.Digest, Deadline: time.Now(), Response: &api.Response{Status: 500, Message: "Disk full"}}
	r.Store(t, long, lost, stopped, failed)
	wantText(t, r.get("/"), "The app failed (HTTP 500). It said: “Disk full”", "(told to stop)", "no answer came", "!net/http", "!size(added)", "!"+long.Task)
	wantText(t, r.get("/effects/"+failed.ID), "did not confirm it", "Technical details", "size(added)", "The app failed, so it may not have", "<button>Yes, it worked", "“No” is taken only after that")
	wantText(t, r.get("/sessions/"+lost.SessionID), "…</bdi></h1>", "The whole task", long.Task)
}

func TestAnEditIsNotFlaggedAsAMismatch(t *testing.T) {
	caught, sent := []change.Field{{ID: "b0", Name: "limit", Value: "1"}}, []change.Field{{ID: "b0", Name: "limit", Value: "2", OnScreen: new("1")}}
	if rows := markChanges(rowsOf(sent, nil, false), caught, nil); !rows[0].Changed || rows[0].OnScreen != nil {
		t.Errorf("got %+v", rows[0])
	}
}

func TestOddValues(t *testing.T) {
	for column, want := range map[string]string{
		"2500|3100|2900|29000": "far larger than most", "1.200,50 €|900,00 €|1.100,00 €|11,00 €": "far smaller than most", "$1,200|$900|$1,100|-$1,000": "most have the other sign",
		"12|14|13|twelve": "most are a number", "2027-01-02|2027-03-04|5.6.2027|": "most are a date", "Closed|Closed|Closed|Rejected": "unlike most",
		"a@shop.test|b@shop.test|c@shop.test|d@other.test": "most are at shop.test", "2500|3100|1900|4000": "", "Oslo|Lund|Åbo|Riga": "", "1|1|900": "",
	} {
		odd := oddOnes(strings.Split(column, "|"))
		if odd[len(odd)-1] != want || strings.Join(odd, "") != want {
			t.Errorf("%s: got %q", column, odd)
		}
	}
}
