package cli

import (
	"context"
	"regexp"
	"strings"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/lib/telemetry"
	"interlock/internal/node"
	"interlock/internal/storage/store"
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

// checkRegionMoves gets the owner's proof for freeing or moving a tenant that is bound already.
func (o *options) checkRegionMoves(ctx context.Context, s *node.Storage, regions map[string]string) error {
	for tenant, region := range regions {
		tx := s.DB.Read(ctx, tenant)
		was, err := tx.Region()
		if err != nil {
			return err
		}
		if was != "" && was != region { // one proof serves for all
			return o.asOwner(ctx, s, func(admin identity.Actor) error {
				return s.Core(nil).Authority.Check(ctx, admin, authority.AdminLoosens)
			})
		}
	}
	return nil
}
