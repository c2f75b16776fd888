package gate

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"golang.org/x/time/rate"
)

func TestAFloodIsShed(t *testing.T) {
	for name, exhaust := range map[string]func(*load){
		"in flight": func(l *load) { l.inFlight.Add(maxInFlight) },
		"rate":      func(l *load) { l.arrivals = rate.NewLimiter(0, 0) },
	} {
		g, err := Closed()
		if err != nil {
			t.Fatal(err)
		}
		var rules []string
		g.load.recording.Interval = time.Hour
		g.config.Record = func(_ context.Context, e Event) error {
			rules = append(rules, e.Rule)
			return nil
		}
		get := func() { g.handle(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "http://app.test/", nil)) }
		for range maxInFlight + 1 { // one after another, they are never too many
			get()
		}
		rules = slices.Compact(rules)
		exhaust(g.load)
		get()
		get()
		if !slices.Equal(rules, []string{"origins", "flood"}) {
			t.Errorf("%s: recorded %v", name, rules)
		}
	}
}
