package identity

import (
	"slices"
	"strings"
	"unicode"

	"interlock/internal/fault"
)

// ProvidedRoles are those that a provider can give, strongest first.
var ProvidedRoles = []Role{Admin, Approver, Auditor}

// ClaimRules say what an ID token's claims mean here. A claim's name may be a path, such as realm_access.roles.
type ClaimRules struct {
	// Roles maps values of RoleClaim to roles. No other value gives any.
	RoleClaim string
	Roles     map[string]Role
	// Tenant is everyone's, unless TenantClaim is set.
	TenantClaim, Tenant string
}

// claim returns the strings of a claim that is one, or a list of them.
func claim(claims map[string]any, name string) (values []string) {
	switch value := claims[name].(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			if text, ok := item.(string); ok {
				values = append(values, text)
			}
		}
		return values
	}
	outer, rest, _ := strings.Cut(name, ".")
	if inner, ok := claims[outer].(map[string]any); ok {
		return claim(inner, rest)
	}
	return nil
}

// person returns an actor with no role if the claims give none.
func (c ClaimRules) person(issuer, subject string, claims map[string]any) (Actor, error) {
	// Switches and receipts go by the name, so it is one that its bearer cannot choose.
	name := subject
	if email := claim(claims, "email"); len(email) == 1 && email[0] != "" && claims["email_verified"] == true {
		name = email[0]
	}
	name = fault.Clip(strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }), " "), 100)
	person := Actor{Tenant: c.Tenant, ID: vouchedFor + "_" + hash(issuer + " " + subject)[:24], Name: name}
	if c.TenantClaim != "" {
		tenants := claim(claims, c.TenantClaim)
		if len(tenants) != 1 || CheckTenant(tenants[0]) != nil {
			return Actor{}, fault.New(fault.Forbidden, "the claim %s of %s does not name one tenant", c.TenantClaim, name).Next("Ask whoever runs your identity provider to set it.")
		}
		person.Tenant = tenants[0]
	}
	for _, role := range ProvidedRoles {
		if slices.ContainsFunc(claim(claims, c.RoleClaim), func(value string) bool { return c.Roles[value] == role }) {
			person.Role = role
			break
		}
	}
	return person, nil
}
