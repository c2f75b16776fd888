package rest

import (
	"context"
	"encoding/json"

	"github.com/danielgtaylor/huma/v2"

	"interlock/api"
	"interlock/internal/core/identity"
	"interlock/internal/server/computer"
)

type turn struct{ Body computer.ModelTurn }

// registerComputer puts the vendors under the tools, which is all that an agent's key reaches.
func (a *API) registerComputer(routes huma.API) {
	for _, vendor := range computer.Vendors {
		route(a, routes, "computer_"+vendor.Name, "POST /v1/tools/computer/"+vendor.Name, "Run a model's computer-use calls. "+vendor.Description, identity.UseTools,
			func(ctx context.Context, actor identity.Actor, in *turn) (*computer.ModelReply, error) {
				return vendor.Run(ctx, func(ctx context.Context, tool string, args json.RawMessage) *api.Result {
					return a.Fleet.Call(ctx, actor, tool, args)
				}, in.Body)
			})
	}
}
