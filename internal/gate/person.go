package gate

import (
	"maps"
	"net/http"
)

// TakenOver says whether a person has the controls, so that their sign-in and challenge requests pass.
func (g *Gate) TakenOver(taken bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.takenOver = taken
	g.activity.close()
}

// settleCookies gives the browser a kept sign-in, by sending its first page request back to it with the cookies.
func (g *Gate) settleCookies(w http.ResponseWriter, r request) bool {
	if !r.IsNavigation() || !r.IsSafeMethod() {
		return false
	}
	header := g.config.Broker.Owed(r.URL)
	if header == nil {
		return false
	}
	if r.chosen {
		g.Choose(r.URL.String())
	}
	maps.Copy(w.Header(), header)
	w.Header().Set("Location", r.URL.String())
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(http.StatusTemporaryRedirect)
	return true
}
