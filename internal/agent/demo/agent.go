package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/api"
	"interlock/internal/agent/driver"
	"interlock/internal/fault"
)

// Play enters an order through an MCP server, calls ask when its write waits for a person, and
// returns the effect's id once they have decided. It fails unless the effect is verified.
func Play(ctx context.Context, server *sdk.Server, shop *Shop, ask func(api.Effect) error, say func(string, ...any)) (string, error) {
	serverEnd, clientEnd := sdk.NewInMemoryTransports()
	if _, err := server.Connect(ctx, serverEnd, nil); err != nil {
		return "", err
	}
	client, err := sdk.NewClient(&sdk.Implementation{Name: "demo agent"}, nil).Connect(ctx, clientEnd, nil)
	if err != nil {
		return "", err
	}
	defer func() { _ = client.Close() }()
	agent := driver.New(func(ctx context.Context, tool string, args json.RawMessage) *api.Result {
		return callTool(ctx, client, tool, args)
	})

	held, err := enterOrder(ctx, agent, shop, say)
	if err != nil {
		return "", err
	}
	say("gate    holds %s", held.Summary)
	for _, f := range held.Fields {
		say("          %-11s %q", cmp.Or(f.Label, f.Name), cmp.Or(f.Option, f.Value))
	}
	say("shop    has %d orders", len(shop.Orders()))
	if err := ask(*held); err != nil {
		return "", err
	}
	outcome := held
	for outcome.State == api.Staged || outcome.State == api.Committing || outcome.Readback == api.ReadbackPending {
		r, err := agent.Readback(ctx)
		if ctx.Err() != nil {
			return "", fault.New(fault.Unavailable, "the demo was stopped").Next("The shop has %d orders.", len(shop.Orders()))
		} else if err != nil {
			return "", err
		}
		outcome = r.Effect
	}
	say("agent   learns the outcome: %s", outcome.State)
	_, err = agent.Commit(ctx)
	say("agent   repeats its commit, as a client does after a time-out")
	say("shop    has %d order(s)", len(shop.Orders()))
	for _, order := range shop.Orders() {
		say("          %s: %d × %s, to %q", order.Reference, order.Quantity, order.Product, order.Address)
	}
	if outcome.State != api.Verified {
		return held.ID, fault.New(fault.Conflict, "the order is %s. %s", outcome.State, outcome.Detail).Next("Run the demo again to approve one.")
	}
	return held.ID, err
}

func callTool(ctx context.Context, client *sdk.ClientSession, tool string, args json.RawMessage) *api.Result {
	r := &api.Result{}
	reply, err := client.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: args})
	if err == nil {
		structured, _ := json.Marshal(reply.StructuredContent) // it came from JSON
		err = json.Unmarshal(structured, r)
	}
	r.Error = cmp.Or(r.Error, fault.From(err))
	return r
}

// enterOrder fills in the shop's form as a model would, and returns the committed write.
func enterOrder(ctx context.Context, agent *driver.Driver, shop *Shop, say func(string, ...any)) (*api.Effect, error) {
	const product, quantity, address = "Standing desk", 3, "Warehouse 2\n14 Dock Road"
	reference, ref := fmt.Sprintf("PO-%06d", rand.IntN(1e6)), agent.View.Ref
	say("agent   opens a browser on %s, behind the gate; the broker signs in", shop.URL)
	if _, err := agent.Open(ctx, api.OpenArgs{Target: "shop", Task: "Order three standing desks for the warehouse"}); err != nil {
		return nil, err
	}
	params := map[string]any{"reference": reference, "product": product, "quantity": quantity, "address": address}
	if _, err := agent.Prepare(ctx, "create_order", api.Row{ID: reference, Params: params}); err != nil {
		return nil, err
	}
	if _, err := agent.Stage(ctx, api.Action{Kind: "click", Ref: ref("New order")}); err != nil {
		return nil, err
	}
	say("agent   fills in the order form and clicks \"Place order\"")
	r, err := agent.Stage(ctx,
		api.Action{Kind: "fill", Ref: ref("Reference"), Text: &reference},
		api.Action{Kind: "select", Ref: ref("Product"), Values: []string{product}},
		api.Action{Kind: "fill", Ref: ref("Quantity"), Text: new(fmt.Sprint(quantity))},
		api.Action{Kind: "fill", Ref: ref("Deliver to"), Text: new(address)},
		api.Action{Kind: "click", Ref: ref("Place order")})
	if err != nil {
		return nil, err
	}
	if r.Effect == nil {
		return nil, fault.New(fault.Internal, "the order form made no write").Next("Run `interlock doctor`.")
	}
	r, err = agent.Commit(ctx)
	return r.Effect, err
}
