package webhook

import (
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"interlock/internal/core/alert"
)

type receiver func() *http.Response

func (r receiver) RoundTrip(*http.Request) (*http.Response, error) { return r(), nil }

func TestItWaitsAsLongAsItIsAskedTo(t *testing.T) {
	for header, want := range map[string][]time.Duration{
		"":                              {0, time.Second, 6 * time.Second},
		"soon":                          {0, time.Second, 6 * time.Second},
		"30":                            {0, 30 * time.Second, time.Minute},
		"Sat, 01 Jan 2000 00:02:00 GMT": {0, 2 * time.Minute, 125 * time.Second}, // synctest's clock starts at that midnight
		"99999999999":                   {0},
	} {
		synctest.Test(t, func(t *testing.T) {
			started := time.Now()
			var tries []time.Duration
			hook := Hook{URL: "http://hook.test", Secret: "s", Client: &http.Client{Transport: receiver(func() *http.Response {
				tries = append(tries, time.Since(started))
				return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {header}}, Body: http.NoBody}
			})}}
			if err := hook.Post(t.Context(), alert.Alert{}); err == nil || !slices.Equal(tries[:min(len(tries), 3)], want) || time.Since(started) > patience {
				t.Errorf("Retry-After %q: tried at %v, want %v; error: %v", header, tries, want, err)
			}
		})
	}
}
