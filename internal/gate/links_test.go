package gate

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"interlock/internal/policy"
	"interlock/internal/policy/signs"
)

func TestAnotherRouteIsNotThePagesPoll(t *testing.T) {
	r := newRig(t, nil)
	r.request("GET", "/index.php?r=post/view&id=5", "")
	defer r.Act(Cause{Mark: signs.Destroys})()
	if held, _ := r.request("GET", "/index.php?r=post/x&id=5", ""); held == nil || len(r.got) != 1 {
		t.Errorf("the server got %d requests", len(r.got))
	}
}

func TestAnAssetsRedirectIsJudgedLikeAnyLink(t *testing.T) {
	r := newRig(t, nil)
	assets := httptest.NewServer(http.RedirectHandler(r.server.URL+"/items/5/delete", http.StatusFound))
	defer assets.Close()
	p, err := policy.Allow("local", "", []string{r.server.URL}, []string{assets.URL})
	check(t, err)
	target := p.Targets["web"].For(policy.Who{}, policy.Write)
	r.config.Current = func(context.Context) (*policy.Target, error) { return target, nil }
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, assets.URL+"/logo.png", nil)
	check(t, err)
	request.Header.Set("Sec-Fetch-Dest", "image")
	response, err := r.client.Do(request)
	check(t, err)
	_ = response.Body.Close()
	if response.Request.URL.Path != "/items/5/delete" || len(r.got) > 0 {
		t.Errorf("it ended at %s, and the server got %d requests", response.Request.URL, len(r.got))
	}
}

func TestAHeldWriteShowsNoToken(t *testing.T) {
	const token = "47fad74a5f4e8a9b0c1d2e3f4a5b6c7d"
	for _, body := range []string{"token=" + token, "wpEditToken=" + token + "%2B%5C", "_token=47fa%4074a%235f%26q8"} {
		r := newRig(t, nil)
		done := r.Act(Cause{})
		held, _ := r.request("POST", "/save", "id=12345678&"+body, "Content-Type", "application/x-www-form-urlencoded")
		done()
		if shown := fmt.Sprint(held.Change().Shown()); strings.Contains(shown, "47fa") || !strings.Contains(shown, "12345678") {
			t.Errorf("%s is shown as %s", body, shown)
		}
	}
}

func TestATokenIsInNoRecordOrRedirect(t *testing.T) {
	const inAddress, inCookie, inLocation = "47fad74a5f4e8a9b", "47fa9c1d2e3f4a5b", "47fa0b6c7d8e9f1a"
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodPost {
			http.Redirect(w, request, "/done?token="+inLocation, http.StatusSeeOther)
		}
	})
	r.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	events := make(chan Event, 1)
	r.config.Record = func(_ context.Context, e Event) error {
		events <- e
		return nil
	}
	defer r.Act(Cause{})()
	held, _ := r.request("POST", "/save/"+inCookie+"?token="+inAddress, "", "Cookie", "xsrf="+inCookie)
	sender, err := held.Connect(t.Context())
	check(t, err)
	response, err := sender.Send(t.Context())
	check(t, err)
	for _, shown := range []string{(<-events).URL, held.Change().Summary(), response.Location} {
		if strings.Contains(shown, "47fa") || !strings.Contains(shown, "••••") {
			t.Errorf("got %s", shown)
		}
	}
	if got := (<-r.got).URL.String(); got != "/save/"+inCookie+"?token="+inAddress {
		t.Errorf("the server got %s", got)
	}
}
