package fit

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/fault"
)

func writeOf(id string, fields int, value string) api.Effect {
	v := api.Effect{ID: id, State: api.Staged, Summary: value, Warning: value, Detail: value, Params: map[string]any{"p": value}}
	for i := range fields {
		v.Fields = append(v.Fields, change.Field{ID: fmt.Sprint("b", i), Name: value, Value: value})
	}
	return v
}

func wantSmall(t *testing.T, r *api.Result) {
	t.Helper()
	if text, _ := json.Marshal(r); len(text) > 30_000 || sizeOf(r) > 30_000 {
		t.Fatalf("the result takes %d bytes, and %d in ASCII", len(text), sizeOf(r))
	}
}

func TestAResultFitsWhateverTheWrite(t *testing.T) {
	for _, letter := range []string{"a", "日", "😀", "<", "\x00", `"`} {
		for _, writes := range []int{1, 16} {
			long := strings.Repeat(letter, 5000)
			r := &api.Result{View: strings.Repeat(strings.Repeat(letter, 20)+"\n", 16_000/(20*len(letter)+1)), Error: fault.New(fault.Drift, "%s", long)}
			for i := range writes {
				r.Effects = append(r.Effects, writeOf(fmt.Sprint("f_", i), 300, long))
				r.Notices = append(r.Notices, fault.Notice{Code: "dialog", Message: long})
			}
			r.Effect = &r.Effects[0]
			Result(r, nil)
			wantSmall(t, r)
			if len(r.Effects) != writes || !slices.ContainsFunc(r.Notices, func(n fault.Notice) bool { return strings.Contains(n.Message, `cursor "0"`) }) {
				t.Errorf("%q: %d of %d writes are left, and the notices are %.500v", letter, len(r.Effects), writes, r.Notices)
			}
		}
	}
}

func TestASmallResultIsLeftAlone(t *testing.T) {
	r := &api.Result{View: "button", Effect: new(writeOf("f_1", 40, "value"))}
	before, _ := json.Marshal(r)
	Result(r, nil)
	if after, _ := json.Marshal(r); string(after) != string(before) {
		t.Errorf("got %s\nwant %s", after, before)
	}
}

func TestPagesOfFieldsAddUpToTheWrite(t *testing.T) {
	whole := writeOf("f_1", 900, "short")
	whole.Fields[3].Value, whole.Fields[4].Value, whole.Fields[899].Value = strings.Repeat("日<a😀", 20_000), "", strings.Repeat("z", 70_000)
	got := map[string]string{}
	for cursor := "0"; cursor != ""; {
		r := &api.Result{}
		if err := PageOfFields(r, whole, cursor); err != nil {
			t.Fatal(err)
		}
		Joined(r)
		wantSmall(t, r)
		for _, f := range r.Effect.Fields {
			if got[f.ID] += f.Value; !utf8.ValidString(f.Value) {
				t.Fatalf("page %s splits a character", cursor)
			}
		}
		cursor = r.Cursor
	}
	for _, f := range whole.Fields {
		if value, found := got[f.ID]; !found || value != f.Value {
			t.Errorf("field %s has %d bytes, want %d", f.ID, len(value), len(f.Value))
		}
	}
	for _, cursor := range []string{"x", "-1", "901", "900.1", "0.6", "0.-1"} {
		if err := PageOfFields(new(api.Result), whole, cursor); !fault.Is(err, fault.InvalidAction) {
			t.Errorf("cursor %s: %v", cursor, err)
		}
	}
}

func TestPagesOfAViewAddUpToIt(t *testing.T) {
	whole, got := strings.Repeat("text \"<<<<<<<<<<>>>>>>>>>>\"\n", 570), ""
	for cursor := "c7"; cursor != "c8"; {
		r, from := &api.Result{View: whole, Cursor: "c8"}, ParseViewCursor(cursor)
		if from.Surface != "c7" {
			t.Fatalf("%q has lost the surface's cursor", cursor)
		}
		r.View = from.Rest(r.View)
		Result(r, &from)
		wantSmall(t, r)
		shown, _, _ := strings.Cut(r.View, "(cut short")
		got, cursor = got+shown, r.Cursor
	}
	if got != whole {
		t.Errorf("the pages have %d bytes, want %d", len(got), len(whole))
	}
}
