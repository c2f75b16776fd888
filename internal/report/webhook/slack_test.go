package webhook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"interlock/internal/core/alert"
	"interlock/internal/lib/background"
)

// A slack stands in for an incoming webhook. It takes one message a second, and a text that it need not cut or read as markup.
type slack struct {
	t  *testing.T
	mu sync.Mutex
	// busy is how many posts it refuses whatever their pace, and down until when it fails.
	busy           int
	down, last     time.Time
	taken          []message
	tries, hurried int
}

type message struct {
	Text, Event, URL string
	Count            int
}

func (s *slack) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var m message
	tooSoon := time.Since(s.last) < time.Second
	switch s.tries++; {
	case r.URL.Path == "/archived":
		http.Error(w, "channel_is_archived", http.StatusGone)
	case time.Now().Before(s.down):
		http.Error(w, "rollup_error", http.StatusInternalServerError)
	case tooSoon || s.busy > 0:
		if s.busy--; tooSoon {
			s.hurried++
		}
		w.Header().Set("Retry-After", "1")
		http.Error(w, "rate_limited", http.StatusTooManyRequests)
	case r.Header.Get("Content-Type") != "application/json" || json.NewDecoder(r.Body).Decode(&m) != nil:
		http.Error(w, "invalid_payload", http.StatusBadRequest)
	case m.Text == "":
		http.Error(w, "no_text", http.StatusBadRequest)
	default:
		if bare := strings.NewReplacer("&amp;", "", "&lt;", "", "&gt;", "").Replace(m.Text); strings.ContainsAny(bare, "&<>") || utf8.RuneCountInString(m.Text) > 4000 {
			s.t.Errorf("Slack would cut this, or read it as markup: %s", m.Text)
		}
		s.last, s.taken = time.Now(), append(s.taken, m)
		_, _ = fmt.Fprint(w, "ok")
	}
}

// RoundTrip serves without a socket, which a test's own clock cannot wait on.
func (s *slack) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w.Result(), r.Context().Err()
}

// wantAll checks that the messages account for every alert, and kept to the pace.
func (s *slack) wantAll(alerts, mostMessages int) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	told := 0
	for _, m := range s.taken {
		told += cmp.Or(m.Count, 1)
	}
	if told != alerts || len(s.taken) > mostMessages || s.hurried > 0 {
		s.t.Errorf("%d of %d alerts were told, and %d posts came too soon: %+v", told, alerts, s.hurried, s.taken)
	}
}

func alerter(url string, client *http.Client) (*alert.Alerter, *background.Group) {
	work := background.New()
	return alert.New("https://interlock.test/console", Hook{URL: url, Secret: "s", Client: client}.Post, work), work
}

func waiting(a *alert.Alerter, i int, target string) alert.Alert {
	return alert.Alert{Kind: "approval", Tenant: "local", Text: "A write on " + target + " is waiting for approval", URL: a.EffectURL(fmt.Sprint("f_", i))}
}

func TestThirtyWritesInAMinuteGiveAFewMessages(t *testing.T) {
	for name, outage := range map[string]time.Duration{"Slack is up": 0, "Slack is down for ten minutes": 10 * time.Minute} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := &slack{t: t, down: time.Now().Add(outage)}
				alerts, work := alerter("http://slack.test", &http.Client{Transport: s})
				defer work.Close()
				for i := range 30 {
					alerts.Send(waiting(alerts, i, "shop"))
					time.Sleep(2 * time.Second)
				}
				time.Sleep(2*outage + 2*time.Minute)
				s.wantAll(30, 4)
				if first, last := s.taken[0], s.taken[len(s.taken)-1]; !strings.HasSuffix(first.URL, "/f_0") || !strings.Contains(last.Text, "× A write on shop is waiting") {
					t.Errorf("got %+v", s.taken)
				}
			})
		})
	}
}

func TestAnIncidentDoesNotWaitBehindApprovals(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &slack{t: t}
		alerts, work := alerter("http://slack.test", &http.Client{Transport: s})
		defer work.Close()
		alerts.Send(waiting(alerts, 0, "shop"))
		synctest.Wait()
		alerts.Send(waiting(alerts, 1, "shop"))
		alerts.Send(alert.Alert{Kind: "incident", Tenant: "local", Text: "An incident"})
		time.Sleep(2 * time.Second)
		if s.wantAll(2, 2); s.taken[1].Event != "incident" {
			t.Errorf("got %+v", s.taken)
		}
	})
}

func TestAProcessThatStopsSendsWhatHasGathered(t *testing.T) {
	s := &slack{t: t, busy: 1}
	server := httptest.NewServer(s)
	defer server.Close()
	alerts, work := alerter(server.URL, server.Client())
	for i := range 30 {
		alerts.Send(waiting(alerts, i, fmt.Sprint(i, "<!channel>", strings.Repeat("&", 500))))
	}
	work.Close()
	s.wantAll(30, 2)
}

func TestARefusalForGoodIsReportedAndNotRepeated(t *testing.T) {
	s := &slack{t: t}
	server := httptest.NewServer(s)
	defer server.Close()
	err := Hook{URL: server.URL + "/archived", Secret: "s", Client: server.Client()}.Post(t.Context(), alert.Alert{Text: "A write"})
	if err == nil || !strings.Contains(err.Error(), "channel_is_archived") || strings.Contains(err.Error(), server.URL) || s.tries != 1 {
		t.Errorf("after %d tries: %v", s.tries, err)
	}
}
