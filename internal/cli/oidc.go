package cli

import (
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"interlock/internal/change/wire"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/gate/upstream"
)

type oidcOptions struct {
	issuer, clientID, clientSecret, roleClaim, tenantClaim string
	roles, scopes                                          []string
}

func (o *oidcOptions) register(flags *pflag.FlagSet) {
	flags.StringVar(&o.issuer, "oidc-issuer", "", "let people sign in to the console at the OpenID Connect provider with this `URL`")
	flags.StringVar(&o.clientID, "oidc-client-id", "", "Interlock's client `ID` there")
	flags.StringVar(&o.clientSecret, "oidc-client-secret", "", "its `SECRET`; INTERLOCK_OIDC_CLIENT_SECRET keeps it out of the process list")
	flags.StringSliceVar(&o.scopes, "oidc-scope", nil, "a `SCOPE` to ask for beside openid, profile and email (repeatable)")
	flags.StringVar(&o.roleClaim, "oidc-role-claim", "groups", "the `CLAIM` that lists a person's groups or roles")
	flags.StringSliceVar(&o.roles, "oidc-role", nil, "as `VALUE=ROLE`, what a value of that claim gives: admin, approver or auditor (repeatable)")
	flags.StringVar(&o.tenantClaim, "oidc-tenant-claim", "", "the `CLAIM` that names a person's tenant (default: everyone's is --tenant)")
}

// provider returns where people sign in, or nil.
func (o *oidcOptions) provider(tenant string, network upstream.Network) (*identity.Provider, error) {
	if o.issuer+o.clientID == "" && o.roles == nil {
		return nil, nil
	}
	issuer, err := url.Parse(o.issuer)
	if err != nil || issuer.Host == "" || issuer.Scheme != "https" && (issuer.Scheme != "http" || !isLoopback(issuer.Hostname())) {
		return nil, fault.New(fault.InvalidInput, "--oidc-issuer is not an https URL").Next("Give it exactly as the provider's tokens have it in iss.")
	}
	if o.clientID == "" || o.roles == nil {
		return nil, fault.New(fault.InvalidInput, "--oidc-issuer needs --oidc-client-id, and at least one --oidc-role").Next("Say who may do what, such as --oidc-role order-desk=approver.")
	}
	rules := identity.ClaimRules{RoleClaim: o.roleClaim, Roles: map[string]identity.Role{}, TenantClaim: o.tenantClaim, Tenant: tenant}
	for _, pair := range o.roles {
		at := strings.LastIndex(pair, "=") // a directory's group names have one too
		role := identity.Role(pair[at+1:])
		if at < 1 || !slices.Contains(identity.ProvidedRoles, role) {
			return nil, fault.New(fault.InvalidInput, "--oidc-role %q is not VALUE=ROLE", fault.Clip(pair, 100)).Next("The role is admin, approver or auditor. Agents use keys.")
		}
		rules.Roles[pair[:at]] = role
	}
	return &identity.Provider{Issuer: o.issuer, ClientID: o.clientID, ClientSecret: o.clientSecret, Scopes: o.scopes, Claims: rules, Client: operatorsClient(network)}, nil
}

func isLoopback(host string) bool {
	ip, literal := wire.LiteralAddress(host)
	return host == "localhost" || literal && ip.IsLoopback()
}
