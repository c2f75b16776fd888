package identity

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"interlock/internal/fault"
	"interlock/internal/store"
)

const vouchedFor = "o" // the prefix of the id of a person whom a provider vouches for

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
	for _, person.Role = range ProvidedRoles {
		if slices.ContainsFunc(claim(claims, c.RoleClaim), func(value string) bool { return c.Roles[value] == person.Role }) {
			return person, nil
		}
	}
	return Actor{}, fault.New(fault.Forbidden, "the claim %s gives %s no role here", c.RoleClaim, name).Next("Ask an admin to add you to a group that --oidc-role names.")
}

// Admit gives a console sign-in to a person whom a Provider has just vouched for. Its word replaces any earlier one.
func (d *Directory) Admit(ctx context.Context, person Actor) (token string, err error) {
	err = d.db.Write(ctx, person.Tenant, func(tx *store.Tx) error {
		earlier, err := tx.CredentialOf(person.ID, kindVouch)
		if err == nil {
			_, err = tx.DeleteCredential(earlier.SecretHash)
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if _, err := d.issue(tx, kindVouch, "person.vouched_for", person, SignInLife); err != nil {
			return err
		}
		token, err = d.issue(tx, kindSignIn, "console.signed_in", person, SignInLife)
		return err
	})
	return token, err
}

// vouched returns a person as their provider last gave them, so that pairing one device after another prolongs nothing.
func vouched(tx *store.Tx, person Actor, refusal error) (Actor, error) {
	c, err := tx.CredentialOf(person.ID, kindVouch)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return Actor{}, err
	}
	if current, valid := actorOf(c); err == nil && valid {
		return current, nil
	}
	return Actor{}, refusal
}

// vouchedAs finds such a person by name or id.
func vouchedAs(tx *store.Tx, name string, missing error) (Actor, error) {
	people, err := tx.Credentials(kindVouch)
	for _, c := range people {
		if person, valid := actorOf(c); valid && (person.Name == name || person.ID == name) {
			return person, nil
		}
	}
	return Actor{}, cmp.Or(err, missing)
}
