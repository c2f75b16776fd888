package store

import (
	"errors"

	"interlock/internal/fault"
)

// Undeclared is the Region of storage that is off this machine, in no stated place.
const Undeclared = "undeclared"

// Region returns the region that the tenant is bound to, or "".
func (t *Tx) Region() (string, error) {
	region, err := one(t, single[string], `SELECT region FROM regions WHERE tenant = $1`)
	if errors.Is(err, ErrNotFound) {
		return "", nil
	}
	return region, err
}

// SetRegion binds the tenant to a region, or with "" frees it.
func (t *Tx) SetRegion(region string) error {
	return t.run(`INSERT INTO regions VALUES ($1, $2) ON CONFLICT (tenant) DO UPDATE SET region = $2`, region)
}

// CheckRegion returns nil if this process's storage may hold the tenant's data.
func (s *Store) CheckRegion(t *Tx) error {
	bound, err := t.Region()
	if err != nil {
		return err
	}
	return CheckRegion(t.tenant, bound, s.Region)
}

// CheckRegion returns nil if storage that is declared to be in one region may hold a tenant that is bound to another.
func CheckRegion(tenant, bound, declared string) error {
	if bound == "" || declared == "" || declared == bound {
		return nil
	}
	return fault.New(fault.Unavailable, "tenant %q is bound to the region %s, and the region of this Interlock's storage is %s", tenant, bound, declared).
		Next("Use an Interlock whose database, evidence, traces and backups are all there, and which says so with --region %s.", bound)
}
