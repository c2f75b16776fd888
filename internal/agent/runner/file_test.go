package runner

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"interlock/internal/fault"
	"interlock/internal/policy"
)

func targetWith(t *testing.T, params string) *Operation {
	t.Helper()
	p, err := policy.Parse("p.yaml", []byte(`version: 1
targets:
  shop:
    origins: [https://shop.test]
    level: 2
    admission: {owner: a, technical_owner: a, missing_api: a, why_not_simpler: a, drift_cost: a, retire_when: a, retirement_owner: a}
    operations:
      set: {request: POST /set, params: {`+params+`}}`))
	if err != nil {
		t.Fatal(err)
	}
	return &Operation{Target: p.Targets["shop"], Chain: []*policy.Operation{p.Targets["shop"].Operations["set"]}}
}

// wantCases compares with lines of "id params", then of "line: problem", or with an error.
func wantCases(t *testing.T, params string, f File, want string) {
	t.Helper()
	cases, problems, err := f.Cases(targetWith(t, params))
	var lines []string
	for _, c := range cases {
		text, _ := json.Marshal(c.Params)
		lines = append(lines, c.ID+" "+string(text))
	}
	for _, p := range problems {
		lines = append(lines, fmt.Sprintf("%d: %s", p.Line, p.Message))
	}
	if err != nil {
		lines = append(lines, fault.Words(err))
	}
	if got := strings.Join(lines, "\n"); !strings.Contains(got, want) {
		t.Errorf("%q: got\n%s\nwant\n%s", f.Data, got, want)
	}
}

func TestColumnsBecomeParameters(t *testing.T) {
	const params = "ref: {type: string}, due: {type: string, format: date}, price: {type: number}"
	const rows = "Order no.;Due;Price (net)\n007;28.3.2031;1.200,50 €\n"
	mapped := []string{"ref=order no.", "price=Price (net)"}
	for _, c := range []struct {
		text    string
		columns []string
		want    string
	}{
		{rows, mapped, `007 {"due":"2031-03-28","price":1200.5,"ref":"007"}`},
		{rows + "Total;;1.200,50 EUR\n", mapped, "3: this looks like a row of totals"},
		{rows + "8;soon;1\n", mapped, `3: due: "soon"`},
		{rows, nil, "--column PARAMETER=HEADING"},
		{rows, []string{"cost=Price (net)"}, "are: due, price, ref"},
		{rows, append(mapped[:2:2], "ref=Due"), "given once"},
	} {
		wantCases(t, params, File{Data: []byte(c.text), IDColumns: []string{"Order No."}, Columns: c.columns}, c.want)
	}
}

func TestOptionalParametersAndIDs(t *testing.T) {
	const params = "ref: {type: string}, count: {type: integer, default: 1}, due: {type: string, format: date, required: false}"
	for _, c := range []struct {
		text string
		file File
		want string
	}{
		{"ref,count,due\nA,,\nB,2,2031-03-28\n", File{}, "A {\"ref\":\"A\"}\nB {\"count\":2,\"due\":\"2031-03-28\",\"ref\":\"B\"}"},
		{"ref,count\nA,2\n", File{}, `A {"count":2,"ref":"A"}`},
		{"ref,count,Deadline\nA,2,2031-03-28\n", File{}, `the optional due, and the file has columns that nothing uses: ["Deadline"]. If one of them holds it, give --column due=HEADING. If none does, give --without due.`},
		{"ref,count,Deadline\nA,2,2031-03-28\n", File{Columns: []string{"due=deadline"}}, `"due":"2031-03-28"`},
		{"ref,count,Deadline\nA,2,2031-03-28\n", File{Without: []string{"due"}}, `A {"count":2,"ref":"A"}`},
		{"ref,count\nA,2\n", File{Columns: []string{"due=deadline"}}, `the header lacks ["deadline"]`},
		{"ref,count\nA,2\n", File{Without: []string{"ref"}}, "is not an optional parameter"},
		{"ref,month\nA,May\n", File{IDColumns: []string{"month"}, IDPrefix: "x-"}, `x-May/A {"ref":"A"}`},
		{"ref,month\nA,\n", File{IDColumns: []string{"month"}}, "2: month: the cell is empty"},
	} {
		c.file.Data, c.file.IDColumns = []byte(c.text), append(c.file.IDColumns, "ref")
		wantCases(t, params, c.file, c.want)
	}
}
