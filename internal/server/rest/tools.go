package rest

import (
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"interlock/api"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/session"
)

// registerTools passes each body on as it came, so that a call is checked by the same code as over MCP.
func (a *API) registerTools(mux *http.ServeMux, routes huma.API) {
	mux.Handle("POST /v1/tools/{name}", a.Guard(http.HandlerFunc(a.callTool), identity.UseTools))
	spec := routes.OpenAPI()
	result := map[string]*huma.MediaType{"application/json": {Schema: spec.Components.Schemas.Schema(reflect.TypeFor[api.Result](), true, "")}}
	listing := session.Tool{
		Name: api.ToolOperations, Args: reflect.TypeFor[struct{}](),
		Description: "Lists the operations that have a tool of their own. POST /v1/tools/TOOL, with operation_id and its params, queues one and returns the effect.",
	}
	for _, tool := range append(slices.Clone(session.Tools), listing) {
		args := &huma.Schema{}
		text, _ := json.Marshal(tool.Schema())
		_ = json.Unmarshal(text, &args.Extensions) // a schema is a JSON object
		spec.AddOperation(&huma.Operation{
			OperationID: tool.Name, Method: http.MethodPost, Path: "/v1/tools/" + tool.Name, Description: tool.Description,
			RequestBody: &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"application/json": {Schema: args}}},
			Responses:   map[string]*huma.Response{"200": {Description: "OK", Content: result}, "default": {Description: "A result with an error", Content: result}},
		})
	}
}

func (a *API) callTool(w http.ResponseWriter, r *http.Request) {
	args, err := io.ReadAll(http.MaxBytesReader(w, r.Body, api.MaxCall))
	if err != nil {
		writeJSON(w, http.StatusRequestEntityTooLarge, problem(fault.New(fault.InvalidAction, "cannot read the call: %v", err).Next("A call may be 8 MiB at most.")))
		return
	}
	result, status := a.Fleet.Call(r.Context(), ActorOf(r.Context()), r.PathValue("name"), args), http.StatusOK
	if result.Error != nil {
		status = fault.Status(result.Error)
	}
	writeJSON(w, status, result)
}
