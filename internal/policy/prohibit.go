package policy

import "interlock/internal/fault"

// prohibitedAct refuses what no level or policy allows an agent.
func prohibitedAct(a Act) (string, *fault.Error) {
	if a.Credential && a.enters() {
		return "prohibition.credential", fault.New(fault.Prohibited, "%s %q takes a credential, and an agent never enters one", a.Role, a.Name).
			Next("The user can declare a login in the policy, and the broker will sign in.")
	}
	return "", nil
}
