package rest

import (
	"context"
	"fmt"

	"github.com/danielgtaylor/huma/v2"

	"interlock/internal/agent/teach"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
)

type newOperation struct {
	ByID
	Body struct {
		Name      string              `json:"name"`
		Admission authority.Admission `json:"admission,omitzero" required:"false" doc:"Needed once for a target whose policy has none"`
		Params    map[string]any      `json:"params,omitempty" doc:"To rehearse with, where the example's record is gone"`
	}
}

type taughtOperation struct {
	teach.Saved
	Example map[string]any `json:"example" doc:"The parameters of the write that it was made from"`
}

func (a *API) saveOperation(ctx context.Context, admin identity.Actor, in *newOperation) (taughtOperation, error) {
	given := map[string]string{}
	for name, value := range in.Body.Params {
		given[name] = fmt.Sprint(value)
	}
	lesson, err := a.Teacher.Rehearse(ctx, admin, in.ID, in.Body.Name, given)
	if err != nil {
		return taughtOperation{}, err
	}
	saved, err := a.Teacher.Save(ctx, admin, lesson, in.Body.Admission)
	return taughtOperation{saved, lesson.Example}, err
}

type operationList struct {
	Operations []teach.Saved `json:"operations" nullable:"false"`
}

type operationChange struct {
	Target string `path:"target"`
	Name   string `path:"name"`
	Change string `path:"change" enum:"accept,turn-down,roll-back,remove"`
	Body   *struct {
		Version int `json:"version,omitempty" doc:"The candidate to decide on, or the current version to roll back from"`
	}
}

type exported struct {
	Policy string `json:"policy" doc:"YAML, to merge into a policy file"`
}

func (a *API) listOperations(ctx context.Context, actor identity.Actor, _ *struct{}) (operationList, error) {
	all, err := a.Teacher.List(ctx, actor)
	return operationList{append([]teach.Saved{}, all...)}, err
}

func (a *API) registerOperations(routes huma.API) {
	route(a, routes, "save_operation", "POST /v1/effects/{id}/operation", "Rehearse a verified ad hoc write, and save it as an operation or its candidate", identity.Administer, a.saveOperation)
	route(a, routes, "get_operations", "GET /v1/operations", "List the operations, declared and saved", identity.Read, a.listOperations)
	route(a, routes, "export_operations", "GET /v1/operations/{target}", "Get a target's saved operations as policy", identity.Read,
		func(ctx context.Context, actor identity.Actor, in *struct {
			Target string `path:"target"`
		},
		) (exported, error) {
			text, err := a.Teacher.Export(ctx, actor, in.Target)
			return exported{text}, err
		})
	route(a, routes, "change_operation", "POST /v1/operations/{target}/{name}/{change}", "Accept or turn down a candidate, roll back, or remove a saved operation", identity.Administer,
		func(ctx context.Context, admin identity.Actor, in *operationChange) (operationList, error) {
			version := 0
			if in.Body != nil {
				version = in.Body.Version
			}
			if err := a.Teacher.Change(ctx, admin, in.Target, in.Name, in.Change, version); err != nil {
				return operationList{}, err
			}
			return a.listOperations(ctx, admin, nil)
		})
}
