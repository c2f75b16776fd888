package cli

import (
	"context"
	"regexp"
	"strings"

	"interlock/internal/audit"
	"interlock/internal/fault"
	"interlock/internal/identity"
	"interlock/internal/store"
	"interlock/internal/telemetry"
)

// storageRegion is --region, or else "" if all data stays on this machine.
func (o *options) storageRegion() string {
	if o.region == "" && (o.database != "" || o.evidence != "" || telemetry.Wanted()) {
		return store.Undeclared
	}
	return strings.ToLower(o.region)
}

var regionName = regexp.MustCompile(`^[a-z][a-z0-9-]{0,30}$`)

// bindings reads --tenant-region, and refuses one that this storage would break, before anything is stored.
func (o *options) bindings() (map[string]string, error) {
	regions := map[string]string{}
	for _, pair := range o.tenantRegions {
		tenant, region, _ := strings.Cut(pair, "=")
		if region = strings.ToLower(region); identity.CheckTenant(tenant) != nil || !regionName.MatchString(region) || region == store.Undeclared {
			return nil, fault.New(fault.InvalidInput, "--tenant-region %q is not TENANT=REGION", fault.Clip(pair, 100)).Next("Give one such as acme=eu, or acme=any to free it.")
		}
		if region == "any" {
			region = ""
		}
		if err := store.CheckRegion(tenant, region, o.storageRegion()); err != nil {
			return nil, err
		}
		regions[tenant] = region
	}
	return regions, nil
}

// bind stores the bindings, so that they hold for a node that is started without them too.
func (s *storage) bind(ctx context.Context, regions map[string]string) error {
	for tenant, region := range regions {
		if err := s.db.Write(ctx, tenant, func(tx *store.Tx) error {
			was, err := tx.Region()
			if err != nil || was == region {
				return err
			}
			if _, err := s.log.Append(tx, audit.Entry{Kind: "region.set", Content: audit.Fields{"region": region, "was": was}}); err != nil {
				return err
			}
			return tx.SetRegion(region)
		}); err != nil {
			return err
		}
	}
	return nil
}
