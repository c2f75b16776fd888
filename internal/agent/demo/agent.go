package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/session"
)

type object = map[string]any

// An agent is an MCP client that stops at its first error.
type agent struct {
	client *sdk.ClientSession
	last   session.Result
	err    error
}

func (a *agent) call(ctx context.Context, tool string, args object) {
	if a.err != nil {
		return
	}
	reply, err := a.client.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: args})
	if a.err = err; err != nil {
		return
	}
	structured, _ := json.Marshal(reply.StructuredContent) // it came from JSON
	a.last = session.Result{}
	if a.err = json.Unmarshal(structured, &a.last); a.last.Error != nil {
		a.err = a.last.Error
	}
}

func (a *agent) stage(ctx context.Context, actions ...object) {
	a.call(ctx, session.ToolStage, object{"observation": a.last.Observation, "actions": actions})
}

// ref reads a control's ref from the last view, as a model would.
func (a *agent) ref(name string) string {
	found := regexp.MustCompile(regexp.QuoteMeta(fmt.Sprintf("%q [ref=", name)) + `(\w+)`).FindStringSubmatch(a.last.View)
	if found == nil {
		return ""
	}
	return found[1]
}

// Play enters an order, calls ask when its write waits for a person, and
// returns the effect's id once they have decided. It fails unless the effect is verified.
func Play(ctx context.Context, server *sdk.Server, shop *Shop, ask func(effect.View) error, say func(string, ...any)) (string, error) {
	serverEnd, clientEnd := sdk.NewInMemoryTransports()
	if _, err := server.Connect(ctx, serverEnd, nil); err != nil {
		return "", err
	}
	client, err := sdk.NewClient(&sdk.Implementation{Name: "demo agent"}, nil).Connect(ctx, clientEnd, nil)
	if err != nil {
		return "", err
	}
	defer func() { _ = client.Close() }()
	a := &agent{client: client}
	if a.enterOrder(ctx, shop, say); a.err != nil {
		return "", a.err
	}
	held := *a.last.Effect
	say("gate    holds %s", held.Summary)
	for _, f := range held.Fields {
		say("          %-11s %q", cmp.Or(f.Label, f.Name), cmp.Or(f.Option, f.Value))
	}
	say("shop    has %d orders", len(shop.Orders()))
	if err := ask(held); err != nil {
		return "", err
	}
	for e := &held; e.State == effect.Staged || e.State == effect.Committing || e.Readback == effect.ReadbackPending; e = a.last.Effect {
		if a.call(ctx, session.ToolReadback, object{"effect": held.ID, "wait": 45}); ctx.Err() != nil {
			return "", fault.New(fault.Unavailable, "the demo was stopped").Next("The shop has %d orders.", len(shop.Orders()))
		} else if a.err != nil {
			return "", a.err
		}
	}
	outcome := *a.last.Effect
	say("agent   learns the outcome: %s", outcome.State)
	a.call(ctx, session.ToolCommit, object{"effect": held.ID})
	say("agent   repeats its commit, as a client does after a time-out")
	say("shop    has %d order(s)", len(shop.Orders()))
	for _, order := range shop.Orders() {
		say("          %s: %d × %s, to %q", order.Reference, order.Quantity, order.Product, order.Address)
	}
	if outcome.State != effect.Verified {
		return held.ID, fault.New(fault.Conflict, "the order is %s. %s", outcome.State, outcome.Detail).Next("Run the demo again to approve one.")
	}
	return held.ID, a.err
}

func (a *agent) enterOrder(ctx context.Context, shop *Shop, say func(string, ...any)) {
	const product, quantity, address = "Standing desk", 3, "Warehouse 2\n14 Dock Road"
	reference := fmt.Sprintf("PO-%06d", rand.IntN(1e6))
	say("agent   opens a browser on %s, behind the gate; the broker signs in", shop.URL)
	a.call(ctx, session.ToolOpen, object{"target": "shop", "task": "Order three standing desks for the warehouse"})
	newOrder := a.ref("New order")
	a.call(ctx, session.ToolPrepare, object{"operation": "create_order", "operation_id": reference, "params": object{
		"reference": reference, "product": product, "quantity": quantity, "address": address,
	}})
	a.stage(ctx, object{"kind": "click", "ref": newOrder})
	if a.err == nil {
		say("agent   fills in the order form and clicks \"Place order\"")
	}
	a.stage(ctx,
		object{"kind": "fill", "ref": a.ref("Reference"), "text": reference},
		object{"kind": "select", "ref": a.ref("Product"), "values": []string{product}},
		object{"kind": "fill", "ref": a.ref("Quantity"), "text": fmt.Sprint(quantity)},
		object{"kind": "fill", "ref": a.ref("Deliver to"), "text": address},
		object{"kind": "click", "ref": a.ref("Place order")})
	if a.err == nil && a.last.Effect == nil {
		a.err = fault.New(fault.Internal, "the order form made no write").Next("Run `interlock doctor`.")
	}
	if a.err == nil {
		a.call(ctx, session.ToolCommit, object{"effect": a.last.Effect.ID})
	}
}
