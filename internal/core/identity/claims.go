package identity

import (
	"cmp"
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

// nameOf returns a name that its bearer cannot choose, since switches and receipts go by it.
func nameOf(subject string, claims map[string]any) string {
	text := func(name string) string {
		value, _ := claims[name].(string)
		return value
	}
	isTrue := func(name string) bool { return claims[name] == true || claims[name] == "true" }
	if text("email") != "" && (isTrue("email_verified") || isTrue("xms_edov")) {
		return text("email")
	}
	// Entra ID, known by its tenant id, sends no email_verified. There the sign-in name is set by an administrator.
	if _, says := claims["email_verified"]; !says && text("tid") != "" {
		return cmp.Or(text("upn"), text("preferred_username"), subject)
	}
	return subject
}

// person returns an actor with no role if the claims give none.
func (c ClaimRules) person(issuer, subject string, claims map[string]any) (Actor, error) {
	name := fault.Clip(strings.Join(strings.FieldsFunc(nameOf(subject, claims), func(r rune) bool { return !unicode.IsPrint(r) }), " "), 100)
	person := Actor{Tenant: c.Tenant, ID: oidcPrefix + "_" + hash(issuer + " " + subject)[:24], Name: name}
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
