package session

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/gate"
	"interlock/internal/policy"
	"interlock/internal/surface"
)

// A shownLogin picks a sign-in out of what a person records. It lives only in memory, and of a secret it has only a digest.
type shownLogin struct {
	steps []loginStep
	// end is how many of the steps led up to the last request that carried one of their secrets.
	end int
	// passes are the sign-in's other requests, such as one that takes only the name.
	passes []string
	// before is the text of the page that asked for the password, and account is as in gate.Account.
	before, account string
	// closed is set once the person has gone on to other things.
	closed bool
}

type loginStep struct {
	policy.Step
	on place
	// digest is of what it entered. IsSecret is set if that is a password or a code, and masked if the policy masks it.
	digest                   string
	isSecret, isCode, masked bool
}

const (
	// maxLoginSteps bounds a sign-in, and maxBetweenSecrets what may come between its password and its code.
	maxLoginSteps     = 30
	maxBetweenSecrets = 5
)

func (l *shownLogin) hasSecret() bool {
	return slices.ContainsFunc(l.steps, func(s loginStep) bool { return s.isSecret })
}

// add takes in a step of the recording, with its value.
func (l *shownLogin) add(ctx context.Context, e *env, a api.Action, plan surface.Plan, news pageNews) {
	isMove := a.Kind == "navigate" || a.Kind == "back"
	entered := slices.ContainsFunc(l.steps, func(s loginStep) bool { return s.Kind == "fill" })
	switch {
	case l.closed || a.Kind == "dialog":
		return
	case l.end > 0 && (isMove || len(l.steps) > l.end+maxBetweenSecrets):
		l.closed = true
		return
	case isMove:
		*l = shownLogin{}
		return
	case l.steps == nil || !entered && news.opened && news.address != "" || len(l.steps) >= maxLoginSteps:
		*l = shownLogin{steps: []loginStep{{Step: policy.Step{Kind: "navigate", URL: e.relative(news.address)}}}}
	}
	s := loginStepOf(a, plan)
	if s.isSecret && !l.hasSecret() {
		page, _ := e.surface.Read(ctx, surface.Extract{}) // or any text may be chosen to show that it worked
		l.before = page.Text
	}
	i := slices.IndexFunc(l.steps, func(earlier loginStep) bool {
		return entersData(a.Kind) && earlier.Kind == a.Kind && earlier.on.isSame(s.on)
	})
	if i < 0 {
		l.steps = append(l.steps, s)
		return
	}
	l.steps[i] = s
	if pressed := slices.IndexFunc(l.steps[i:], func(later loginStep) bool { return !entersData(later.Kind) }); s.isSecret && pressed >= 0 { // it is another try
		l.steps, l.end = l.steps[:i+pressed], min(l.end, i)
	}
}

// relative leaves the target's first origin out of an address. With none, it is the target's start.
func (e *env) relative(address string) string {
	if address == "" {
		return e.target.Home("")
	}
	if path, isOwn := strings.CutPrefix(address, e.target.Base()); isOwn && !strings.HasPrefix(path, "/") {
		return "/" + path
	}
	return address
}

func loginStepOf(a api.Action, plan surface.Plan) loginStep {
	on := plan.Element
	s := loginStep{Step: policy.Step{Kind: a.Kind, Role: on.Role, Name: on.Name, Key: a.Key, Values: a.Values}, on: locatorOf(plan)}
	if anchor := plan.Anchor; anchor != nil && (on.Name == "" || anchor.Twins) {
		s.HTMLName, s.Place = anchor.Field, anchor.Place
	}
	if a.Checked != nil {
		s.Checked = *a.Checked
	}
	if a.Kind == "fill" {
		s.digest, s.isSecret, s.isCode = change.Hash(a.Typed()), on.Credential, strings.HasSuffix(on.Autocomplete, "one-time-code")
	}
	if s.masked = entersData(a.Kind) && on.Masked && !s.isSecret; s.masked {
		s.Values = nil
	} else if !s.isSecret {
		s.Text = a.Typed()
	}
	return s
}

var oneTimeCode = regexp.MustCompile(`^\d{6,8}$`)

// noteRequests learns which request and field each secret went into.
func (l *shownLogin) noteRequests(made []gate.SignInRequest, account string) {
	for _, request := range made {
		if l.closed || l.steps == nil {
			return
		}
		carried := false
		for i := l.end; i < len(l.steps); i++ {
			s := &l.steps[i]
			field, isSent := request.Fields[s.digest]
			if isSent && l.end > 0 && oneTimeCode.MatchString(s.Text) { // a second factor, in a box that does not say so
				s.Text, s.isSecret, s.isCode = "", true, true
			}
			if isSent && s.isSecret {
				s.Request, s.Field, carried = request.Route, field, true
			}
		}
		if carried {
			if l.end = len(l.steps); l.account == "" {
				l.account = account
			}
		} else if l.end == 0 && !slices.Contains(l.passes, request.Route) {
			l.passes = append(l.passes, request.Route)
		}
	}
}
