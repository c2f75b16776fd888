package server_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"interlock/internal/core/identity"
)

func TestEveryRoleAgainstEveryRoute(t *testing.T) {
	const anyone, readers = "anyone", "approver auditor admin"
	allowed := map[string]string{
		"GET /healthz":    anyone,
		"GET /v1/effects": readers, "GET /v1/effects/{id}": readers, "GET /v1/effects/{id}/receipt": readers,
		"POST /v1/effects/{id}/approve": "approver admin", "POST /v1/effects/{id}/reject": "approver admin", "POST /v1/effects/{id}/send-back": "approver admin",
		"POST /v1/effects/{id}/allow": "approver admin", "POST /v1/effects/{id}/reconcile": "approver admin",
		"GET /v1/sessions/{id}/events": "auditor admin", "GET /v1/sessions/{id}/evidence/{handle}": readers,
		"POST /v1/sessions/{id}/erase": "admin", "POST /v1/sessions/{id}/grant": "admin", "POST /v1/sessions/{id}/watch": "admin",
		"GET /v1/switches": readers, "POST /v1/switches": "admin", "DELETE /v1/switches/{id}": "admin",
		"GET /v1/releases": "auditor admin", "POST /v1/releases/{id}/canary": "admin",
		"POST /v1/releases/{id}/promote": "admin", "POST /v1/releases/{id}/rollback": "admin",
		"GET /v1/targets": "auditor admin", "POST /v1/origins": "admin", "DELETE /v1/origins/{id}": "admin",
		"GET /v1/sessions": readers, "GET /v1/sessions/{id}": readers, "POST /v1/sessions/{id}/pause": "approver admin",
		"POST /v1/sessions/{id}/resume": "approver admin", "POST /v1/sessions/{id}/stop": "approver admin",
		"GET /v1/cua/stats": "auditor admin", "GET /metrics": "auditor admin", "GET /v1/sessions/{id}/actions": "auditor admin",
		"POST /v1/sessions/{id}/rewind": "admin", "GET /v1/retention": "auditor admin", "PUT /v1/retention": "admin",
		"GET /v1/incidents": readers, "POST /v1/sessions/{id}/incident": readers, "POST /v1/sessions/{id}/incident/close": "admin",
		"GET /v1/operations": readers, "GET /v1/operations/{target}": readers, "POST /v1/effects/{id}/operation": "admin", "POST /v1/operations/{target}/{name}/{change}": "admin",
		"POST /v1/approvals": "approver admin", "POST /v1/effects/{id}/read": "approver admin", "GET /v1/keys": "admin", "DELETE /v1/keys/{id}": "admin",
	}
	r := newRig(t)
	_, document := r.call("", "GET /openapi.json", nil)
	var spec struct{ Paths map[string]map[string]any }
	if err := json.Unmarshal([]byte(document), &spec); err != nil {
		t.Fatal(err)
	}
	routes := []string{"POST /mcp"}
	for path, methods := range spec.Paths {
		for method := range methods {
			routes = append(routes, strings.ToUpper(method)+" "+path)
		}
	}
	for _, route := range routes {
		roles := allowed[route]
		delete(allowed, route)
		if strings.HasPrefix(route, "POST /v1/tools/") || route == "POST /mcp" {
			roles = "agent"
		} else if roles == "" {
			t.Errorf("%s is not in this table", route)
		}
		for _, role := range []string{"", "agent", "user", "approver", "auditor", "admin"} {
			want := "through"
			if roles != anyone && !slices.Contains(strings.Fields(roles), role) {
				want = map[bool]string{true: "401", false: "403"}[role == ""]
			}
			status, body := r.call(identity.Role(role), strings.NewReplacer("{id}", "none", "{handle}", "none").Replace(route), nil)
			if got := map[int]string{401: "401", 403: "403"}[status]; got != want && (got != "" || want != "through" || status >= 500) {
				t.Errorf("%s as %q: got %d, want %s: %.200s", route, role, status, want, body)
			}
		}
	}
	if len(allowed) > 0 {
		t.Errorf("these routes do not exist: %v", allowed)
	}
}
