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
	route(a, routes, "get_stats", "GET /v1/cua/stats", "Totals, with recent records", auditors,
		func(ctx context.Context, actor identity.Actor, in *statsQuery) (stats.Stats, error) {
			return stats.Of(ctx, a.Engine, actor, in.Days)
		})
	huma.Register(routes, a.operation("get_metrics", "GET /metrics", "The same, for Prometheus", auditors), a.metrics)
	huma.Register(routes, a.operation("export_actions", "GET /v1/sessions/{id}/actions", "Export a session's actions", auditors),
		func(ctx context.Context, in *exportQuery) (*file, error) {
			var out bytes.Buffer
			err := timeline.Export(ctx, a.Engine, ActorOf(ctx), &out, in.Format, in.ID)
			return &file{timeline.MediaType(in.Format), out.Bytes()}, problem(err)
		})
	route(a, routes, "rewind", "POST /v1/sessions/{id}/rewind", "Replay a session up to an action, in a fresh one", admins,
		func(ctx context.Context, actor identity.Actor, in *rewinding) (rewound, error) {
			fresh, err := a.Fleet.Rewind(ctx, actor, in.ID, in.Body.Seq)
			return rewound{fresh}, err
		})
	route(a, routes, "get_retention", "GET /v1/retention", "How long each class of data is kept, in days", auditors,
		func(ctx context.Context, actor identity.Actor, _ *struct{}) (authority.Retention, error) {
			return a.Engine.Authority.Retention(a.Engine.DB.Read(ctx, actor.Tenant))
		})
	route(a, routes, "set_retention", "PUT /v1/retention", "Set that", admins,
		func(ctx context.Context, actor identity.Actor, in *reply[authority.Retention]) (authority.Retention, error) {
			return a.Engine.Authority.SetRetention(ctx, actor, in.Body)
		})
	a.registerIncidents(routes)
}

func (a *API) metrics(ctx context.Context, _ *struct{}) (*huma.StreamResponse, error) {
	s, err := stats.Of(ctx, a.Engine, ActorOf(ctx), 0)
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
	route(a, routes, "list_incidents", "GET /v1/incidents", "List incidents", readers,
		func(ctx context.Context, actor identity.Actor, _ *struct{}) (incidentList, error) {
			incidents, err := a.Engine.Authority.Incidents(ctx, actor)
			return incidentList{incidents}, err
		})
	route(a, routes, "declare_incident", "POST /v1/sessions/{id}/incident", "Declare an incident", readers,
		func(ctx context.Context, actor identity.Actor, in *declaration) (authority.Incident, error) {
			if in.Body == nil {
				return a.Engine.DeclareIncident(ctx, actor, in.ID, "")
			}
			return a.Engine.DeclareIncident(ctx, actor, in.ID, in.Body.Note)
		})
	route(a, routes, "close_incident", "POST /v1/sessions/{id}/incident/close", "Close it, naming a regression case", admins,
		func(ctx context.Context, actor identity.Actor, in *closure) (authority.Incident, error) {
			return a.Engine.Authority.CloseIncident(ctx, actor, in.ID, in.Body.RegressionCase)
		})
}
