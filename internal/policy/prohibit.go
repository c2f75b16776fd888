package policy

import (
	"regexp"
	"slices"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/policy/signs"
)

const personMustDoIt = "No level or policy allows it. Stop, and tell the user that they must do this themselves."

// prohibitedAct refuses what no level or policy allows an agent.
func prohibitedAct(a Act) (string, *fault.Error) {
	//without:credential-fields return "", nil
	refuse := func(why string) *fault.Error {
		return fault.New(fault.Prohibited, "%s %q %s", a.Role, a.Name, why).Next(personMustDoIt)
	}
	switch {
	case a.Challenge && a.Kind != "scroll":
		return "prohibition.captcha", refuse("is part of a CAPTCHA, and an agent never solves one")
	case a.Credential && a.enters():
		return "prohibition.credential", refuse("takes a credential, and an agent never enters one").
			Next("The user can declare a login in the policy, and the broker will sign in.")
	case a.enters() && a.input().EntersPayment(), a.pushesButton() && signs.IsPayButton(a.Name):
		return "prohibition.payment", refuse("is part of a payment, and an agent never pays or moves money")
	case a.pushesButton() && a.consents():
		return "prohibition.oauth", refuse("would give an application access, and an agent never consents to that")
	}
	return "", nil
}

var activatingKey = regexp.MustCompile(`(?i)(^|\+)(enter|return|space| )$`)

func (a Act) pushesButton() bool {
	return (a.Role == "button" || a.Role == "generic") && (a.Kind == "click" || a.Kind == "press" && activatingKey.MatchString(a.Key))
}

// prohibitedRequest refuses what no level or policy lets leave. Held is false if a rule, or its method, would pass it.
func (t *Target) prohibitedRequest(c change.Change, held bool) (string, *fault.Error) {
	refuse := func(why string) *fault.Error {
		return fault.New(fault.Prohibited, "%s was not sent: it %s", fault.Clip(c.Summary(), 200), why).Next(personMustDoIt)
	}
	isLink := (wire.Request{Method: c.Method}).IsSafeMethod() && c.Override == ""
	reads := isLink && !held
	if reads && !slices.ContainsFunc(c.Fields, func(f change.Field) bool { return f.In == change.InQuery && signs.HasCardNumber(f.Value) }) {
		return "", nil
	}
	w := signsOf(c)
	switch {
	case w.CarriesCard():
		return "prohibition.payment", refuse("carries a payment card, and an agent never pays")
	case reads:
		return "", nil
	case w.MovesMoney():
		return "prohibition.payment", refuse("would pay or move money, which an agent never does")
	case w.Consents() && (!isLink || slices.ContainsFunc(c.Fields, func(f change.Field) bool { return signs.IsAntiForgery(f.Name) })):
		return "prohibition.oauth", refuse("would give an application access, and an agent never consents to that")
	case isLink && !w.SetsPassword(): // it is held on a guess, and may only open a form
		return "", nil
	}
	class := w.Sensitivity(held)
	switch {
	case class == "", held && (class == signs.Message || t.declares(c)):
		return "", nil
	case !held:
		return "prohibition." + string(class), refuse("is " + class.Words() + ", which no rule can pass").Next("Take the pass rule out of the policy, so that a person sees it.")
	}
	return "prohibition." + string(class), refuse("is " + class.Words()).Next("Only a declared operation can make this write, and then with a person's approval.")
}

func (t *Target) declares(c change.Change) bool {
	for _, op := range t.Operations {
		if op.Routes(c) {
			return true
		}
	}
	return false
}
