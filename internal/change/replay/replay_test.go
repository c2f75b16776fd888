package replay_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/replay"
	"interlock/internal/change/wire"
)

var now = time.Unix(1_900_000_000, 0)

const one, other = "9f8a7c1e5b3d2046aa17c9e0", "1b2c3d4e5f6a7b8c9d0e1f2a"

// request takes a path, a body and a header, with spaces between. A field named note is one that the page showed.
func request(t *testing.T, line string) change.Change {
	t.Helper()
	parts := append(strings.Fields(line), "", "")
	u, err := wire.ParseURL("https://app.test" + parts[0])
	if err != nil {
		t.Fatal(err)
	}
	r := wire.Request{Method: "POST", URL: u, Body: []byte(parts[1]), Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}}
	if strings.ContainsAny(parts[1][:min(1, len(parts[1]))], "{[") {
		r.Header.Set("Content-Type", "application/json")
	}
	if name, value, found := strings.Cut(parts[2], ":"); found {
		r.Header.Set(name, value)
	}
	c := r.Change()
	for i, f := range c.Fields {
		if c.Fields[i].Hidden = !strings.Contains(f.Name, "note"); !c.Fields[i].Hidden {
			c.Fields[i].Label = "Note"
		}
	}
	return c
}

func compare(was, now change.Change, told ...replay.Version) replay.Comparison {
	told = append(told, replay.Version{}, replay.Version{})
	told[0].Fields, told[1].Fields = was.Shown(), now.Shown()
	return replay.MatchOf(was, "", time.Unix(1_900_000_000, 0)).Compare(told[0], told[1], now, "")
}

func TestOnlyTokensMayDiffer(t *testing.T) {
	seconds := func(ago int64) string { return fmt.Sprint(now.Unix() - ago) }
	for _, c := range []struct {
		pattern, was, now string
		same              bool
	}{
		{"/s authenticity_token=%s", one, other, true},
		{"/s token=%s&id=5", one, other, true},
		{"/s?_=%s a=1", "1900000000123", "1900000099123", true},
		{"/s ts=%s", seconds(1), seconds(-900), true},
		{"/s form_build_id=form-%s", one, other, true},
		{"/s __VIEWSTATE=%s", "a", "b", true},
		{"/s back=/list%%3F_wpnonce%%3D%s", one, other, true},
		{"/s a=1 X-CSRF-Token:%s", one, other, true},
		{"/s a=1 Authorization:%s", one, other, true},
		{"/s a=1 X-Request-Id:%s", one, other, true},
		{"/s;jsessionid=%s a=1", one, other, true},
		{`/s {"id":%s,"method":"write","params":[7]}`, "3", "41", true},
		{`/s [{"jsonrpc":"2.0","id":%s,"method":"write"}]`, "3", "41", true},

		{"/issues/%s a=1", "5", "7", false},
		{"/s id=%s", "5", "7", false},
		{"/s id=%s", one, other, false},
		{"/s request_id=%s", one, other, false},
		{"/s token_id=%s", one, other, false},
		{"/s sid=%s", "5", "7", false},
		{"/s t=%s", "5", "7", false},
		{"/s doc=%s", one, other, false},
		{"/s hash=%s", one, other, false},
		{"/s issue[lock_version]=%s", "0", "1", false},
		{"/s version_token=%s", one, other, false},
		{"/s timestamp=%s", seconds(600), seconds(30), false},
		{"/s changed=%s", seconds(1), seconds(0), false},
		{"/s a=1 If-Match:%s", one, other, false},
		{"/s note_token=%s", one, other, false},
		{"/s back=/list/%s%%3F_wpnonce%%3D" + one, "5", "7", false},
		{`/s {"id":%s,"method":"card"}`, "3", "4", false},
		{`/s {"id":1,"method":"write","params":[{"id":%s}]}`, "3", "4", false},
		{"/s a=1%s", "", "&admin=1", false},
		{"/s %s", "a=1&b=2", "b=2&a=1", false},
	} {
		found := compare(request(t, fmt.Sprintf(c.pattern, c.was)), request(t, fmt.Sprintf(c.pattern, c.now)))
		if (found.Differences == nil) != c.same {
			t.Errorf("%s, from %q to %q: got %+v", c.pattern, c.was, c.now, found.Differences)
		}
	}
}

func TestWhatTheFieldsCannotShowIsComparedToo(t *testing.T) {
	write := request(t, "/s note=new")
	edit := func(before string) replay.Version {
		return replay.Version{Changes: []api.Change{{Label: "Note", Before: before, After: "new"}}}
	}
	row := func(text string) replay.Version { return replay.Version{Subject: api.Subject{Record: text}} }
	for _, c := range []struct {
		was, now replay.Version
		says     string
	}{
		{edit("old"), edit("old"), "."},
		{edit("old"), edit("a colleague's"), `Note was "old", and is now "a colleague's".`},
		{edit("old"), replay.Version{}, "Note was to be changed, and is now not changed by this write."},
		{row("Acme | 13 minutes ago"), row("Acme | about 2 hours ago"), "."},
		{row("Acme | vor einer Stunde"), row("Acme | gestern"), "."},
		{row("Acme | 3日前"), row("Acme | 約1ヶ月前"), "."},
		{row("Call Bob today"), row("Pay Ann today"), `The record was "Call Bob today", and is now "Pay Ann today".`},
		{row("2 days ago"), row("Salaries"), `The record was "2 days ago", and is now "Salaries".`},
		{row("Acme | 3 hours"), row("Acme | 5 hours"), `The record was "Acme | 3 hours", and is now "Acme | 5 hours".`},
	} {
		if got := replay.Explain(compare(write, write, c.was, c.now).Differences); got != c.says {
			t.Errorf("got %q, want %q", got, c.says)
		}
	}
	if found := replay.MatchOf(write, "ann", now).Compare(replay.Version{}, replay.Version{}, write, "bob"); len(found.Differences) != 1 {
		t.Errorf("another account gave %+v", found)
	}
}

func TestAWriteToAnotherRecordIsNeverOfferedInstead(t *testing.T) {
	named := func(name string) replay.Version { return replay.Version{Subject: api.Subject{Record: name}} }
	for _, c := range []struct {
		was, now, record string
		same             bool
	}{
		{"/s id=5&lock_version=0&note=a", "/s id=5&lock_version=1&note=b", "Renamed", true},
		{"/s id=5", "/s id=7", "Acme", false},
		{"/5 a=1", "/7 a=1", "Acme", false},
		{"/s customer=5", "/s customer=7", "Birch", false},
	} {
		if found := compare(request(t, c.was), request(t, c.now), named("Acme"), named(c.record)); found.SameRecord != c.same {
			t.Errorf("%s to %s: got %+v", c.was, c.now, found)
		}
	}
}

func TestADifferenceGivesNoMaskedValueAway(t *testing.T) {
	was, now := request(t, "/s note=FI21"), request(t, "/s note=FI99")
	now.Fields[0].Private = true
	if got := replay.Explain(compare(was, now).Differences); strings.Contains(got, "FI") || !strings.Contains(got, "Note") {
		t.Error(got)
	}
}

func TestAnOddlyNamedTokenIsKnownOnlyIfEachLoadRenewsIt(t *testing.T) {
	version := func(token, rest string) change.Change {
		c := request(t, "/s zz="+token+rest)
		c.Fields[0].Token, c.Fields[0].Redacted = true, change.MaskToken(token)
		return c
	}
	if found := compare(version(one, "&a=1"), version(other, "&a=2")); found.Suspects != nil {
		t.Errorf("beside another difference: %+v", found)
	}
	found := compare(version(one, ""), version(other, ""))
	if revision := replay.Renewed(found.Suspects, version(other, ""), version(other, "")); revision != nil {
		t.Errorf("a value that two replays share is a token: %+v", revision)
	}
	tokens := replay.Renewed(found.Suspects, version(other, ""), version(other+"3", ""))
	if found.Differences == nil || !replay.MatchOf(version(other, ""), "", now, tokens...).Covers(version(one, "")) {
		t.Errorf("got %+v", found)
	}
}
