package rest

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
)

type newSwitch struct {
	Body struct {
		Scope  string `json:"scope"`
		Value  string `json:"value,omitempty"`
		Reason string `json:"reason,omitempty"`
	}
}

type switchList struct {
	Switches []authority.Switch `json:"switches" nullable:"false"`
}

func (a *API) registerSwitches(routes huma.API) {
	route(a, routes, "switch_off", "POST /v1/switches", "Throw a kill switch", identity.Administer,
		func(ctx context.Context, actor identity.Actor, in *newSwitch) (authority.Switch, error) {
			return a.Core.Incidents.SwitchOff(ctx, actor, authority.Switch{Scope: in.Body.Scope, Value: in.Body.Value, Reason: in.Body.Reason})
		})
	route(a, routes, "lift_switch", "DELETE /v1/switches/{id}", "Lift a kill switch", identity.Administer,
		func(ctx context.Context, actor identity.Actor, in *ByID) (authority.Switch, error) {
			return a.Core.Authority.Switches().Lift(ctx, actor, in.ID)
		})
	route(a, routes, "list_switches", "GET /v1/switches", "List the switches that stand", identity.Read,
		func(ctx context.Context, actor identity.Actor, _ *struct{}) (switchList, error) {
			switches, err := a.Core.Authority.Switches().List(ctx, actor)
			return switchList{switches}, err
		})
}

type releaseList struct {
	Releases []authority.Release `json:"releases" nullable:"false"`
}

func releases(list []authority.Release, err error) (releaseList, error) {
	return releaseList{list}, err
}

type canary struct {
	ByID
	Body struct {
		Share int `json:"share" doc:"The percentage of new sessions"`
	}
}

func (a *API) registerReleases(routes huma.API) {
	route(a, routes, "list_releases", "GET /v1/releases", "List releases, oldest first", identity.Audit,
		func(ctx context.Context, actor identity.Actor, _ *struct{}) (releaseList, error) {
			return releases(a.Core.Authority.Releases().List(ctx, actor))
		})
	route(a, routes, "canary", "POST /v1/releases/{id}/canary", "Give a candidate a share of new sessions", identity.Administer,
		func(ctx context.Context, actor identity.Actor, in *canary) (releaseList, error) {
			return releases(a.Core.Authority.Releases().StartCanary(ctx, actor, in.ID, in.Body.Share))
		})
	route(a, routes, "promote", "POST /v1/releases/{id}/promote", "Admit a release", identity.Administer,
		func(ctx context.Context, actor identity.Actor, in *ByID) (releaseList, error) {
			return releases(a.Core.Authority.Releases().Promote(ctx, actor, in.ID))
		})
	route(a, routes, "roll_back", "POST /v1/releases/{id}/rollback", "Disable a release", identity.Administer,
		func(ctx context.Context, actor identity.Actor, in *ByID) (releaseList, error) {
			return releases(a.Core.Authority.Releases().RollBack(ctx, actor, in.ID))
		})
}

type period struct {
	Days int `query:"days" default:"30" minimum:"1" maximum:"3650"`
}

type targetList struct {
	Targets []authority.TargetReport `json:"targets" nullable:"false"`
}

type newOrigin struct {
	Body struct {
		Target string `json:"target"`
		Origin string `json:"origin"`
		Asset  bool   `json:"asset,omitempty" doc:"Admit only its files"`
	}
}

func (a *API) registerTargets(routes huma.API) {
	route(a, routes, "list_targets", "GET /v1/targets", "Report each target's owners, use and drift", identity.Audit,
		func(ctx context.Context, actor identity.Actor, in *period) (targetList, error) {
			reports, err := a.Core.Authority.Report(ctx, actor, in.Days)
			return targetList{reports}, err
		})
	route(a, routes, "add_origin", "POST /v1/origins", "Admit an origin to a target", identity.Administer,
		func(ctx context.Context, actor identity.Actor, in *newOrigin) (authority.Addition, error) {
			return a.Core.Authority.Additions().AddOrigin(ctx, actor, in.Body.Target, in.Body.Origin, in.Body.Asset)
		})
	route(a, routes, "remove_origin", "DELETE /v1/origins/{id}", "Remove an added origin or rule", identity.Administer,
		func(ctx context.Context, actor identity.Actor, in *ByID) (authority.Addition, error) {
			return a.Core.Authority.Additions().Remove(ctx, actor, in.ID)
		})
}

type keyList struct {
	Keys []identity.Key `json:"keys" nullable:"false"`
}

type newGrant struct {
	ByID
	Body struct {
		RollbackPlan string `json:"rollback_plan"`
		Seconds      int    `json:"seconds,omitempty" minimum:"0" maximum:"1800"`
	}
}

func (a *API) registerAccess(routes huma.API) {
	route(a, routes, "list_keys", "GET /v1/keys", "List the keys that are still good", identity.Administer,
		func(ctx context.Context, actor identity.Actor, _ *struct{}) (keyList, error) {
			keys, err := a.Directory.Keys(ctx, actor)
			return keyList{keys}, err
		})
	route(a, routes, "revoke_key", "DELETE /v1/keys/{id}", "Revoke a key, by its id or name", identity.Administer,
		func(ctx context.Context, actor identity.Actor, in *ByID) (identity.Actor, error) {
			return a.Core.Authority.Revoke(ctx, actor, in.ID)
		})
	route(a, routes, "grant", "POST /v1/sessions/{id}/grant", "Give a session level 4, once", identity.Administer,
		func(ctx context.Context, actor identity.Actor, in *newGrant) (authority.Grant, error) {
			return a.Core.Authority.Grants().Give(ctx, actor, in.ID, in.Body.RollbackPlan, time.Duration(in.Body.Seconds)*time.Second)
		})
	route(a, routes, "watch", "POST /v1/sessions/{id}/watch", "Keep a grant in force for 10 seconds, as the person who watches", identity.Administer,
		func(ctx context.Context, actor identity.Actor, in *ByID) (authority.Grant, error) {
			return a.Core.Authority.Grants().Watch(ctx, actor, in.ID)
		})
}
