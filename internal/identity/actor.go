// Package identity says who is calling and what their role allows. Keys,
// console sign-ins and one-time codes are random secrets, stored only as hashes.
package identity

import (
	"slices"

	"interlock/internal/fault"
	"interlock/internal/policy"
)

// A Role is what an actor is for.
type Role string

// The roles. An admin may do whatever an approver or an auditor may, but only
// an agent uses the tools, so no identity both proposes and approves.
const (
	Agent    Role = "agent"
	Approver Role = "approver"
	Auditor  Role = "auditor"
	Admin    Role = "admin"
)

// DefaultTenant is the tenant of anything that names none.
const DefaultTenant = policy.DefaultTenant

// An Actor is an authenticated caller.
type Actor struct {
	Tenant string `json:"tenant"`
	ID     string `json:"id"`
	Name   string `json:"name"`
	Role   Role   `json:"role"`
}

// Owner is whoever can read the data folder.
func Owner(tenant string) Actor {
	return Actor{Tenant: tenant, ID: "owner", Name: "owner", Role: Admin}
}

// StdioAgent is the agent at the other end of standard input.
func StdioAgent(tenant string) Actor {
	return Actor{Tenant: tenant, ID: "stdio", Name: "local agent", Role: Agent}
}

// Runner is `interlock run`, started by whoever can read the data folder.
func Runner(tenant string) Actor {
	return Actor{Tenant: tenant, ID: "run", Name: "interlock run", Role: Agent}
}

// Require returns a fault unless the actor has one of the roles.
func (a Actor) Require(roles ...Role) error {
	if slices.Contains(roles, a.Role) || a.Role == Admin && !slices.Contains(roles, Agent) {
		return nil
	}
	return fault.New(fault.Forbidden, "this needs the %s role, and %q has the %s role", roles[0], a.Name, a.Role).
		Next("Use a key from `interlock key create --name NAME --role %s`.", roles[0])
}
