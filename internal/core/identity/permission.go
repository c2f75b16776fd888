package identity

import (
	"slices"

	"interlock/internal/fault"
)

// A Permission is something that a role may do. This file alone says which roles have it.
type Permission string

// The permissions.
const (
	UseTools Permission = "use tools"
	// Read is for effects, sessions, screenshots and switches.
	Read Permission = "read"
	// Audit is for the log, downloads, releases and statistics.
	Audit Permission = "audit"
	// Decide is to approve, reject and reconcile, and to pause, stop and take over a session.
	Decide     Permission = "decide"
	Administer Permission = "administer"
	// EraseOwn is to erase a session that acted for oneself.
	EraseOwn Permission = "erase own"
)

// rolesWith lists the usual role first.
var rolesWith = map[Permission][]Role{
	UseTools:   {Agent},
	Read:       {Approver, Auditor, Admin},
	Audit:      {Auditor, Admin},
	Decide:     {Approver, Admin},
	Administer: {Admin},
	EraseOwn:   {Admin, User, Approver, Auditor},
}

// Can reports whether the actor's role has a permission.
func (a Actor) Can(p Permission) bool { return slices.Contains(rolesWith[p], a.Role) }

// Require returns a fault unless the actor's role has a permission.
func (a Actor) Require(p Permission) error {
	if a.Can(p) {
		return nil
	}
	usual := rolesWith[p][0]
	return fault.New(fault.Forbidden, "this needs the %s role, and %q has the %s role", usual, a.Name, a.Role).
		Next("Use a key from `interlock key create --name NAME --role %s`.", usual)
}
