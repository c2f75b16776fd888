package runner

import (
	"strings"
	"testing"

	"interlock/internal/fault"
)

func TestResultsStayText(t *testing.T) {
	var out strings.Builder
	err := WriteResults(&out, []Outcome{
		{Line: 2, OperationID: "007", Operation: "set", State: "escalated", SentNow: true, AppMessage: "=1+1;@x, \"no\""},
		{OperationID: "-A", Operation: "set", State: NotSent, Drift: []fault.Difference{{Kind: "field", Name: "qty", Expected: "present"}}},
	})
	const want = `2,'007,set,escalated,true,,"'=1+1;'@x, ""no""",,,,` + "\n,'-A,set,not_sent,false,,,field qty: present,field qty: nothing,,\n"
	if _, rows, _ := strings.Cut(out.String(), "\n"); err != nil || rows != want {
		t.Errorf("got %s, %v", rows, err)
	}
}
