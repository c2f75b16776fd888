package rest

import (
	"bytes"
	"context"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/report/stats"
	"interlock/internal/report/timeline"
)

type exportQuery struct {
	ByID
	Format string `query:"format" default:"jsonl" enum:"jsonl,csv"`
}

type file struct {
	Type string `header:"Content-Type"`
	Body []byte
}

type statsQuery struct {
	Days int `query:"days" minimum:"0" maximum:"36500" doc:"The period of the totals; all time by default"`
}

type rewinding struct {
	ByID
	Body struct {
		Seq int64 `json:"seq" doc:"The record of the action to return to the end of"`
	}
}

type rewound struct {
	Session string `json:"session"`
}

func (a *API) registerOversight(routes huma.API) {
	route(a, routes, "get_stats", "GET /v1/cua/stats", "Totals, with recent records", identity.Audit,
		func(ctx context.Context, actor identity.Actor, in *statsQuery) (stats.Stats, error) {
			return a.Stats.Of(ctx, actor, in.Days)
		})
	huma.Register(routes, a.operation("get_metrics", "GET /metrics", "The same, for Prometheus", identity.Audit), a.metrics)
	huma.Register(routes, a.operation("export_actions", "GET /v1/sessions/{id}/actions", "Export a session's actions", identity.Audit),
		func(ctx context.Context, in *exportQuery) (*file, error) {
			var out bytes.Buffer
			err := timeline.Export(ctx, a.Core.Oversight, ActorOf(ctx), &out, in.Format, in.ID)
			return &file{timeline.MediaType(in.Format), out.Bytes()}, problem(err)
		})
	route(a, routes, "rewind", "POST /v1/sessions/{id}/rewind", "Replay a session up to an action, in a fresh one", identity.Administer,
		func(ctx context.Context, actor identity.Actor, in *rewinding) (rewound, error) {
			fresh, err := a.Fleet.Rewind(ctx, actor, in.ID, in.Body.Seq)
			return rewound{fresh}, err
		})
	route(a, routes, "get_retention", "GET /v1/retention", "How long each class of data is kept, in days", identity.Audit,
		func(ctx context.Context, actor identity.Actor, _ *struct{}) (authority.Retention, error) {
			return a.Core.Authority.Retention(ctx, actor.Tenant)
		})
	route(a, routes, "set_retention", "PUT /v1/retention", "Set that", identity.Administer,
		func(ctx context.Context, actor identity.Actor, in *reply[authority.Retention]) (authority.Retention, error) {
			return a.Core.Authority.SetRetention(ctx, actor, in.Body)
		})
	a.registerIncidents(routes)
}

func (a *API) metrics(ctx context.Context, _ *struct{}) (*huma.StreamResponse, error) {
	s, err := a.Stats.Of(ctx, ActorOf(ctx), 0)
	registry := prometheus.NewRegistry()
	if err == nil {
		err = registry.Register(s)
	}
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		r, w := humago.Unwrap(ctx)
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	}}, problem(err)
}

type incidentList struct {
	Incidents []authority.Incident `json:"incidents" nullable:"false"`
}

type declaration struct {
	ByID
	Body *struct {
		Note string `json:"note,omitempty"`
	}
}

type closure struct {
	ByID
	Body struct {
		RegressionCase string `json:"regression_case"`
	}
}

func (a *API) registerIncidents(routes huma.API) {
	route(a, routes, "list_incidents", "GET /v1/incidents", "List incidents", identity.Read,
		func(ctx context.Context, actor identity.Actor, _ *struct{}) (incidentList, error) {
			incidents, err := a.Core.Authority.Incidents().List(ctx, actor)
			return incidentList{incidents}, err
		})
	route(a, routes, "declare_incident", "POST /v1/sessions/{id}/incident", "Declare an incident", identity.Read,
		func(ctx context.Context, actor identity.Actor, in *declaration) (authority.Incident, error) {
			if in.Body == nil {
				return a.Core.Incidents.Declare(ctx, actor, in.ID, "")
			}
			return a.Core.Incidents.Declare(ctx, actor, in.ID, in.Body.Note)
		})
	route(a, routes, "close_incident", "POST /v1/sessions/{id}/incident/close", "Close it, naming a regression case", identity.Administer,
		func(ctx context.Context, actor identity.Actor, in *closure) (authority.Incident, error) {
			return a.Core.Authority.Incidents().Close(ctx, actor, in.ID, in.Body.RegressionCase)
		})
}
