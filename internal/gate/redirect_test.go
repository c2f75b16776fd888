package gate

import (
	"context"
	"net/http"
	"testing"

	"interlock/internal/policy"
)

func TestAPassRuleDoesNotCoverItsRedirect(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/go" {
			http.Redirect(w, request, "/items/5/delete", http.StatusSeeOther)
		}
	})
	p, err := policy.Parse("policy.yaml", []byte("version: 1\ntargets:\n  web:\n    origins: ["+r.server.URL+"]\n    level: 2\n    requests: [{match: GET /go, then: pass}]\n"))
	check(t, err)
	target := p.Targets["web"].For(policy.Who{}, policy.Write)
	r.config.Current = func(context.Context) (*policy.Target, error) { return target, nil }
	defer r.Act(Cause{})()
	if held, _ := r.request("GET", "/go", ""); held == nil || len(r.got) != 1 {
		t.Errorf("the server got %d requests", len(r.got))
	}
}
