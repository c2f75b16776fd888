// Package identity says who is calling and what their role allows. Keys,
// console sign-ins and one-time codes are random secrets, stored only as hashes.
package identity

import (
	"slices"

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
	// User is a person for whom agents act, and who does nothing else but erase those sessions.
	User Role = "user"
)

// DefaultTenant is the tenant of anything that names none.
const DefaultTenant = policy.DefaultTenant

// An Actor is an authenticated caller.
type Actor struct {
	Tenant string `json:"tenant"`
	ID     string `json:"id"`
	Name   string `json:"name"`
	Role   Role   `json:"role"`
	// FromFolder is set for a person who has shown no more than access to the data folder. See Trust.
	FromFolder bool `json:"from_folder,omitempty"`
	// Reach is read from the key each time, and never from a record.
	Reach Reach `json:"-"`
}

// A Reach narrows what a key's role allows. An empty member narrows nothing.
type Reach struct {
	Targets    []string `json:"targets,omitempty"`
	Operations []string `json:"operations,omitempty"`
	Level      *int     `json:"level,omitempty"`
	// For holds the ids of the people for whom an agent acts. With any, it never acts for itself.
	For []string `json:"for,omitempty"`
}

// Covers reports whether the target is within reach, and the operation too unless that is nil. An ad hoc write's is "".
func (r Reach) Covers(target string, operation *string) bool {
	return (r.Targets == nil || slices.Contains(r.Targets, target)) && (r.Operations == nil || operation == nil || slices.Contains(r.Operations, *operation))
}

// Ceiling returns the highest level within reach.
func (r Reach) Ceiling() policy.Level {
	if r.Level == nil {
		return policy.Admin
	}
	return policy.Level(*r.Level)
}

const ownerID = "owner"

// Owner is whoever can use the data folder. Directory.Prove returns the real owner.
func Owner(tenant string) Actor {
	return Actor{Tenant: tenant, ID: ownerID, Name: "owner", Role: Admin, FromFolder: true}
}

// StdioAgent is the agent at the other end of standard input.
func StdioAgent(tenant string) Actor {
	return Actor{Tenant: tenant, ID: "stdio", Name: "local agent", Role: Agent}
}

// Runner is `interlock run`, started by whoever can read the data folder.
func Runner(tenant string) Actor {
	return Actor{Tenant: tenant, ID: "run", Name: "interlock run", Role: Agent}
}
