package policy

import (
	"strings"
	"testing"

	"interlock/internal/change"
	"interlock/internal/fault"
)

const savedEdit = `
params: {record: {type: string}, price: {type: number, required: false}, unit: {type: string, default: kg}}
request: POST /save
fields: {price: {param: price}, unit: {param: unit}, "*": kept, "stamp,*": volatile}
screen: {subject: "{record}"}
reads: [{match: POST /open, fields: {id: {like: "n.<number>"}}}]
steps: [{kind: navigate, url: /}, {kind: fill, role: textbox, html_name: price, text: "{price}"}]
`

func saved(t *testing.T, text string) (*Target, *Operation) {
	t.Helper()
	target := allowedTarget(t, DefaultTenant, "")
	op, err := target.ParseSaved("edit", text)
	if err != nil {
		t.Fatal(err)
	}
	return target, op
}

func TestAKeptOrAbsentValueMustBeAsItsFormWasLoaded(t *testing.T) {
	target, op := saved(t, savedEdit)
	params := op.WithDefaults(Params{"record": "Hinge", "price": nil})
	if err := op.Validate(params); err != nil || params["unit"] != "kg" || !op.Steps[1].Skipped(params) {
		t.Fatalf("got %v: %v", params, err)
	}
	for name, c := range map[string]struct {
		change.Field
		passes bool
	}{
		"an input that was left alone": {change.Field{Name: "note", Typed: true}, true},
		"an absent value's":            {change.Field{Name: "price", Value: "9", Typed: true}, true},
		"a narrower pattern's":         {change.Field{Name: "stamp,7"}, true},
		"an input that changed":        {change.Field{Name: "note", Typed: true, Changed: true}, false},
		"an absent value's, changed":   {change.Field{Name: "price", Typed: true, Changed: true}, false},
		"one that a script added":      {change.Field{Name: "admin", Value: "1"}, false},
		"a hidden command":             {change.Field{Name: "do", Value: "delete", Hidden: true, Command: true}, false},
		"another button":               {change.Field{Name: "purge", Typed: true, Button: true}, false},
	} {
		write := change.Change{Method: "POST", Origin: strings.TrimSuffix(target.Base(), "/"), Path: "/save", Fields: []change.Field{{Name: "unit", Value: "kg"}, c.Field}}
		if err := op.Match(write, params); (err == nil) != c.passes {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheSubjectMustBeAWholeNameOfTheRecord(t *testing.T) {
	_, op := saved(t, savedEdit)
	for name, passes := range map[string]bool{"Hinge 2": true, "Hinge": false, "hinge 2": false} {
		if err := op.MatchScreen(Sight{Names: []string{"Hinge 2", "10"}}, Params{"record": name}); (err == nil) != passes {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestASubjectsBoxMustBeTheOneThatIsNamed(t *testing.T) {
	_, op := saved(t, strings.Replace(savedEdit, `"{record}"}`, `"{record}", subject_in: Name}`, 1))
	seen := Sight{Names: []string{"Bob", "Carol"}, Boxes: map[string][]string{"Name": {"Bob"}, "Manager": {"Carol"}}}
	for name, passes := range map[string]bool{"Bob": true, "Carol": false} {
		if err := op.MatchScreen(seen, Params{"record": name}); (err == nil) != passes {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestADateIsCheckedInThePagesOwnLayout(t *testing.T) {
	layout := DateLayout("2031-03-28", "3/28/2031")
	target, op := saved(t, "{params: {due: {type: string}}, request: POST /s, fields: {due: {param: due, as: "+layout+"}}}")
	for sent, passes := range map[string]bool{"4/5/2031": true, "5/4/2031": false, "2031-04-05": false} {
		write, params := change.Change{Method: "POST", Origin: strings.TrimSuffix(target.Base(), "/"), Path: "/s", Fields: []change.Field{{Name: "due", Value: sent}}}, Params{"due": "2031-04-05"}
		if _, err := op.Rebind(write, write, params); (err == nil) != passes {
			t.Errorf("%s: %v", sent, err)
		}
	}
}

func TestAnOperationsReadsPassOnlyWhileItIsPlayed(t *testing.T) {
	target, op := saved(t, savedEdit)
	open := "POST " + target.Base() + "open?id=n.17"
	if got := verdictOn(t, target.WithSaved([]*Operation{op}), open, Situation{Acting: true}); got != Hold {
		t.Errorf("unplayed, it gave %s", got)
	}
	if got := verdictOn(t, target.Playing(op), open, Situation{Acting: true}); got != Pass {
		t.Errorf("played, it gave %s", got)
	}
	if got := verdictOn(t, target.Playing(op), open+"or1", Situation{Acting: true}); got != Hold {
		t.Errorf("with more than a number, it gave %s", got)
	}
	_, link := saved(t, "{request: GET /x, fields: {n: volatile}}")
	if got := verdictOn(t, target.Playing(link), "GET "+target.Base()+"x?n=1", Situation{Acting: true}); got != Hold {
		t.Errorf("its own write gave %s", got)
	}
}

func TestASavedOperationsTermsLeaveOutOnlyHowItIsWorked(t *testing.T) {
	_, first := saved(t, savedEdit)
	for edit, same := range map[[2]string]bool{{"url: /}", "url: /parts}"}: true, {"POST /save", "POST /store"}: false, {"n.<number>", "<number>"}: false, {"kg", "lb"}: false} {
		if _, op := saved(t, strings.Replace(savedEdit, edit[0], edit[1], 1)); (op.Saved() == first.Saved()) != same {
			t.Errorf("%q: the terms are the same: %t", edit, !same)
		}
	}
}

func TestWhatASavedOperationCannotHave(t *testing.T) {
	target := allowedTarget(t, DefaultTenant, "")
	for text, want := range map[string]string{
		"": "empty",
		savedEdit + "readback: {http: {url: /a}, expect: 'true'}":                           "belong in the policy file",
		strings.Replace(savedEdit, "url: /}", `url: "/{price}"}`, 1):                        "cannot have required: false",
		strings.Replace(savedEdit, "url: /}", "url: 'https://elsewhere.test/'}", 1):         "outside the target's origins",
		"{request: POST /s, fields: {a: any}, reads: [{match: POST /s, fields: {a: any}}]}": "could also match",
	} {
		if _, err := target.ParseSaved("edit", text); !fault.Is(err, fault.InvalidInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestOnlyAnUpdateThatChecksItsValuesIsAlreadySo(t *testing.T) {
	before := []any{map[string]any{"id": 1.0, "limit": 5.0}}
	for expect, want := range map[string]bool{
		"size(changed) == 1 && changed[0].limit == params.limit":     true,
		"size(changed) == 1 && changed[0].limit == params.limit + 1": false,
		"size(changed) == 1": false,
		"size(added) == 1 && added[0].limit == params.limit": false,
		"after[0].limit == params.limit":                     false, // it is sent, and verified
	} {
		target := load(t, shopWith(2, `operations: {set: {params: {id: {type: integer}, limit: {type: integer}}, request: POST /set, fields: {id: {param: id}, limit: {param: limit}},`+
			` readback: {http: {url: "/c?id={id}"}, expect: "`+expect+`"}, returns: {was: "before[0].limit", none: "added[0].id"}}}`))
		op, params := target.Operations["set"], Params{"id": 1.0, "limit": 5.0}
		if got := op.IsAlreadySo(params, before); got != want {
			t.Errorf("%s: got %t", expect, got)
		}
		if got := op.Returned(Evidence{Params: params, Before: before}); len(got) != 1 || got["was"] != int64(5) {
			t.Errorf("it returned %v", got)
		}
	}
}
