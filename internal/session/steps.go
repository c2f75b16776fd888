package session

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/policy"
	"interlock/internal/surface"
)

// actionFor fills in a step from the policy. Params is nil for a login's or a logout's.
func (e *env) actionFor(ctx context.Context, step policy.Step, params policy.Params) (a surface.Action, err error) {
	a = surface.Action{
		Action: api.Action{Kind: step.Kind, App: step.App, Key: step.Key, Count: step.Count, Seconds: step.Seconds, Text: new(params.Fill(step.Text)), Checked: new(params.Fill(fmt.Sprint(step.Checked)) != "false")},
		Secret: step.Kind == "type" && step.SecretSource() != "", Step: &surface.Locator{Role: step.Role, Name: params.Fill(step.Name)},
	}
	if step.SaysWhere() {
		a.Step.Where = &surface.Where{Field: step.HTMLName, Row: params.Fill(step.Row), Cell: step.Cell, Under: params.Fill(step.Under), Place: step.Place}
	}
	for _, value := range step.Values {
		a.Values = append(a.Values, params.Fill(value))
	}
	for _, path := range step.Paths {
		a.Paths = append(a.Paths, params.Fill(path))
	}
	if step.URL != "" {
		if a.URL, err = params.FillURL(step.URL); err == nil {
			a.URL, err = e.resolve(ctx, e.target.Base(), a.URL)
		}
	}
	return a, err
}

// resolve makes an address absolute, and keeps the browser from any scheme that the gate would not see.
func (e *env) resolve(ctx context.Context, shown, address string) (string, error) {
	if !strings.HasPrefix(shown, "http") {
		shown = e.target.Base()
	}
	if unmasked, known := e.broker.Page.Unmask(address); known {
		address = unmasked
	} else if change.TokenMask.MatchString(address) {
		return "", fault.New(fault.InvalidAction, "that address has a masked token, and is not one that this session showed").Next("Give it exactly as it was shown, or use the page's own links.")
	}
	url, err := wire.Resolve(shown, address)
	if err != nil {
		return "", fault.New(fault.InvalidAction, "%q cannot be opened: %v", fault.Clip(address, 100), err).Next("Give a whole address, with its scheme.")
	}
	if _, err := wire.ParseURL(url); err != nil {
		scheme, _, _ := strings.Cut(url, ":")
		denied := fault.New(fault.DestinationDenied, "that %s: address cannot be opened: %v", fault.Clip(scheme, 20), err).Next("Stay within %q.", e.target.Origins)
		return "", cmp.Or(e.recorder.recordRequest(ctx, gate.Event{Verdict: policy.Deny.String(), Rule: "scheme", URL: fault.Clip(scheme, 20) + ":", Security: true}), error(denied))
	}
	return url, nil
}
