// Package rest is the HTTP API. It authenticates and translates; packages session and
// core decide.
package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"interlock/api"
	"interlock/internal/agent/teach"
	"interlock/internal/core"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/report/stats"
	"interlock/internal/server/fleet"
)

// An API serves one node.
type API struct {
	Version   string
	Directory *identity.Directory
	Core      *core.Core
	Stats     stats.Source
	Fleet     *fleet.Fleet
	Teacher   teach.Teacher
	// Ready returns nil if this node can open a session.
	Ready func(context.Context) error

	limits *limiter
}

// Problem is the body of every failed request.
type Problem struct {
	Fault  *fault.Error `json:"error"`
	status int
}

func (p *Problem) Error() string { return p.Fault.Message }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.status }

func problem(err error) error {
	if err == nil {
		return nil
	}
	f := fault.From(err)
	return &Problem{Fault: f, status: fault.Status(f)}
}

func init() {
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		for _, cause := range causes {
			if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok { // without the value, which may be huge
				message += "; " + detail.Location + ": " + detail.Message
			}
		}
		return &Problem{status: status, Fault: fault.New(fault.InvalidInput, "%s", fault.Clip(message, 500)).
			Next("Nothing was done. /openapi.json describes the request.")}
	}
}

// Register adds the API's routes to mux.
func (a *API) Register(mux *http.ServeMux) {
	a.limits = newLimiter()
	config := huma.DefaultConfig("Interlock", a.Version)
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil // its docs page would load scripts from elsewhere
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"key": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"key": {}}}
	config.Formats = map[string]huma.Format{"application/json": jsonFormat, "json": jsonFormat}
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	routes := humago.New(mux, config)

	type health struct {
		Status string `json:"status"`
	}
	huma.Register(routes, huma.Operation{
		OperationID: "health", Method: http.MethodGet, Path: "/healthz", Summary: "Say that the process is up", Security: []map[string][]string{},
	}, func(context.Context, *struct{}) (*reply[health], error) { return &reply[health]{health{"ok"}}, nil })
	mux.HandleFunc("GET /readyz", a.ready)
	a.registerTools(mux, routes)
	a.registerComputer(routes)
	a.registerEffects(routes)
	a.registerOperations(routes)
	a.registerSessions(routes)
	a.registerSwitches(routes)
	a.registerReleases(routes)
	a.registerTargets(routes)
	a.registerAccess(routes)
	a.registerOversight(routes)
}

// publishedNames are the names that three types have in the OpenAPI document, from which clients are generated.
var publishedNames = map[reflect.Type]string{
	reflect.TypeFor[api.Effect](): "View", reflect.TypeFor[api.Session](): "SessionView", reflect.TypeFor[api.Evidence](): "Item",
}

func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return cmp.Or(publishedNames[t], huma.DefaultSchemaNamer(t, hint))
}

// ready is for a load balancer. It needs no key, so it does not say what is wrong.
func (a *API) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	if a.Ready(ctx) != nil {
		writeJSON(w, http.StatusServiceUnavailable, problem(fault.New(fault.Unavailable, "this node is draining, or has lost the database").Next("Use another.")))
		return
	}
	writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
}

// jsonFormat keeps every digit of an edit's number.
var jsonFormat = huma.Format{Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: func(data []byte, into any) error {
	if _, validating := into.(*any); validating {
		return json.Unmarshal(data, into)
	}
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	return decoder.Decode(into)
}}

type reply[T any] struct{ Body T }

type actorKey struct{}

// ActorOf returns who made a request that Guard let through.
func ActorOf(ctx context.Context) identity.Actor { return ctx.Value(actorKey{}).(identity.Actor) }

// authenticate answers the request itself unless its key has the permission.
func (a *API) authenticate(w http.ResponseWriter, r *http.Request, needs identity.Permission) (identity.Actor, bool) {
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		key = ""
	}
	actor, err := a.limits.admit(r, strings.TrimSpace(key), func(ctx context.Context, key string) (identity.Actor, error) {
		return a.Directory.Authorize(ctx, key, needs)
	})
	if err != nil {
		w.Header().Set("WWW-Authenticate", "Bearer")
		writeJSON(w, fault.Status(fault.From(err)), problem(err))
	}
	w.Header().Set("Cache-Control", "no-store")
	return actor, err == nil
}

// Guard lets through only requests whose key has the permission.
func (a *API) Guard(next http.Handler, needs identity.Permission) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if actor, ok := a.authenticate(w, r, needs); ok {
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), actorKey{}, actor)))
		}
	})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

// route registers an operation for keys with a permission. The key is checked before the body is read.
func route[In, Out any](a *API, routes huma.API, id, pattern, summary string, needs identity.Permission, do func(context.Context, identity.Actor, *In) (Out, error)) {
	huma.Register(routes, a.operation(id, pattern, summary, needs), func(ctx context.Context, in *In) (*reply[Out], error) {
		out, err := do(ctx, ActorOf(ctx), in)
		return &reply[Out]{out}, problem(err)
	})
}

func (a *API) operation(id, pattern, summary string, needs identity.Permission) huma.Operation {
	method, path, _ := strings.Cut(pattern, " ")
	return huma.Operation{
		OperationID: id, Method: method, Path: path, Summary: summary, MaxBodyBytes: api.MaxCall,
		Middlewares: huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
			r, w := humago.Unwrap(ctx)
			r.Header.Set("Content-Type", "application/json") // curl -d says otherwise
			if actor, ok := a.authenticate(w, r, needs); ok {
				next(huma.WithValue(ctx, actorKey{}, actor))
			}
		}},
	}
}
