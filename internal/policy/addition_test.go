package policy

import (
	"maps"
	"strings"
	"testing"
)

func TestARuleThatPassesAReadKeepsItsLongValues(t *testing.T) {
	long := strings.Repeat("a", 200)
	read := request(t, "POST /api query=read"+long+"&__VIEWSTATE=1").Change()
	target := load(t, shopWith(2, "")).For(Who{}, Write)
	target = target.With(maps.All(map[string]Addition{"1": RuleFor(read.Summary(), read.Fields, Pass)}))
	for body, want := range map[string]Verdict{"query=read" + long + "&__VIEWSTATE=2": Pass, "query=write" + long + "&__VIEWSTATE=1": Hold} {
		r := request(t, "POST /api "+body)
		if got := target.Decide(r, r.Change(), Situation{Acting: true}).Verdict; got != want {
			t.Errorf("%.12s: %s", body, got)
		}
	}
}
