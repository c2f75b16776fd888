package policy

import (
	"slices"

	"interlock/internal/change"
	"interlock/internal/fault"
)

const personMustDoIt = "No level or policy allows it. Stop, and tell the user that they must do this themselves."

// prohibitedAct refuses what no level or policy allows an agent.
func prohibitedAct(a Act) (string, *fault.Error) {
	refuse := func(why string) *fault.Error {
		return fault.New(fault.Prohibited, "%s %q %s", a.Role, a.Name, why).Next(personMustDoIt)
	}
	switch {
	case a.Challenge && a.Kind != "scroll":
		return "prohibition.captcha", refuse("is part of a CAPTCHA, and an agent never solves one")
	case a.Credential && a.enters():
		return "prohibition.credential", refuse("takes a credential, and an agent never enters one").
			Next("The user can declare a login in the policy, and the broker will sign in.")
	case a.enters() && a.entersPayment(), a.pushesButton() && payCommand.MatchString(a.Name):
		return "prohibition.payment", refuse("is part of a payment, and an agent never pays or moves money")
	case a.pushesButton() && a.consents():
		return "prohibition.oauth", refuse("would give an application access, and an agent never consents to that")
	}
	return "", nil
}

func (a Act) pushesButton() bool {
	return (a.Role == "button" || a.Role == "generic") && (a.Kind == "click" || a.Kind == "press" && activatingKey.MatchString(a.Key))
}

// prohibitedRequest refuses what no level or policy lets leave. Held is false if a rule, or its method, would pass it.
func (t *Target) prohibitedRequest(c change.Change, held bool) (string, *fault.Error) {
	refuse := func(why string) *fault.Error {
		return fault.New(fault.Prohibited, "%s was not sent: it %s", fault.Clip(c.Summary(), 200), why).Next(personMustDoIt)
	}
	reads := !held && slices.Contains([]string{"GET", "HEAD", "OPTIONS"}, c.Method)
	if reads && !slices.ContainsFunc(c.Fields, func(f change.Field) bool { return f.In == change.InQuery && cardIn(f.Value) >= 0 }) {
		return "", nil
	}
	w := wordingOf(c)
	switch {
	case w.carriesCard():
		return "prohibition.payment", refuse("carries a payment card, and an agent never pays")
	case reads:
		return "", nil
	case w.movesMoney():
		return "prohibition.payment", refuse("would pay or move money, which an agent never does")
	case w.consents():
		return "prohibition.oauth", refuse("would give an application access, and an agent never consents to that")
	}
	class := w.sensitivity(held)
	switch {
	case class == "", held && (class == Message || t.declares(c)):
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
