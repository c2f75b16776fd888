package console

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"interlock/api"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

// inputs takes what the page's script has gathered from the mouse and the keyboard. It answers a failure in JSON.
func (c *Console) inputs(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	var all []api.Action
	err := json.Unmarshal([]byte(r.PostFormValue("inputs")), &all)
	if err != nil {
		err = fault.New(fault.InvalidInput, "that is not a list of inputs").Next("Reload this page.")
	} else {
		err = c.Fleet.Give(r.Context(), actor, r.PathValue("id"), all...)
	}
	if problem := fault.From(err); problem != nil {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(fault.Status(problem))
		_ = json.NewEncoder(w).Encode(problem) // the script reports an answer that is lost
		return nil
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

// inputOf reads which of the take-over's controls was used, in a browser with no script.
func inputOf(form url.Values) api.Action {
	number := func(name string) *float64 {
		n, _ := strconv.ParseInt(form.Get(name), 10, 16) // anything else is the corner
		return new(float64(n))
	}
	switch {
	case form.Has("at.x"):
		return api.Action{Kind: "click", X: number("at.x"), Y: number("at.y")}
	case form.Has("key"):
		return api.Action{Kind: "press", Key: form.Get("key")}
	case form.Has("scroll"):
		return api.Action{Kind: "scroll", DY: *number("scroll")}
	case form.Has("dialog"):
		return api.Action{Kind: "dialog", Accept: new(form.Get("dialog") == "accept")}
	case form.Has("address"):
		return api.Action{Kind: "navigate", URL: strings.TrimSpace(form.Get("address"))}
	case form.Has("back"):
		return api.Action{Kind: "back"}
	}
	return api.Action{Kind: "type", Text: new(form.Get("text"))}
}
