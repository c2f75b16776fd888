package gate

import (
	"slices"

	"interlock/internal/change"
	"interlock/internal/policy"
)

// A SignInRequest is a request of a person's sign-in that was let through.
type SignInRequest struct {
	Route string
	// Fields names those of its body, by the digests of their values.
	Fields map[string]string
}

const maxSignInRequests = 20

// noteSignIn is called with the lock held.
func (g *Gate) noteSignIn(r request, s policy.Situation, d policy.Decision) {
	if !s.TakenOver || d.Verdict != policy.Pass || r.IsSafeMethod() || !s.CarriesTyped && d.Rule != policy.RuleSignIn && d.Rule != policy.RuleProvider {
		return
	}
	made := SignInRequest{Route: r.target.RouteTo(r.Method, r.change.Origin, r.change.Path), Fields: map[string]string{}}
	for _, f := range slices.Backward(r.change.Fields) {
		if f.In == change.InBody {
			made.Fields[change.Hash(f.Value)] = f.Name
		}
	}
	g.signIns = append(g.signIns[max(0, len(g.signIns)+1-maxSignInRequests):], made)
}

// TakeSignIns returns the requests of a person's sign-in since the last call.
func (g *Gate) TakeSignIns() (made []SignInRequest) {
	g.mu.Lock()
	defer g.mu.Unlock()
	made, g.signIns = g.signIns, nil
	return made
}
