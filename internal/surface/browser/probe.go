package browser

import (
	"cmp"
	"context"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domdebugger"
	"github.com/chromedp/cdproto/runtime"
)

const (
	probeGroup = "probe"
	// maxAdopted bounds one probe's work on a page with a listener on every row.
	maxAdopted = 500
	// maxProbes is how many closed shadow roots may lie one inside another.
	maxProbes = 6
)

// read calls a method that searches the page, again each time that a probe finds something which it could not see.
func (w *world) read(ctx context.Context, result any, wantsProbe *bool, method string, args ...any) error {
	for range maxProbes {
		if err := w.call(ctx, result, method, args...); err != nil || !*wantsProbe {
			return err
		}
		if found, err := w.probe(ctx); err != nil || !found {
			return err
		}
	}
	return nil
}

// probe gives the observer what no script can find: closed shadow roots, and
// elements that listen for the mouse. It reports whether any new ones matter.
func (w *world) probe(ctx context.Context) (bool, error) {
	b := w.tab.browser
	defer send(b.conn, w.session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: probeGroup})
	hosts := w.start(runtime.CallFunctionOnParams{
		FunctionDeclaration: "function () { return this.hostsToProbe() }", ObjectGroup: probeGroup,
		SerializationOptions: &runtime.SerializationOptions{Serialization: "deep", MaxDepth: new(int64(2))},
	})
	document, err := w.pageDocument(ctx)
	if err != nil {
		return false, err
	}
	listeners := send(b.conn, w.session, domdebugger.GetEventListeners, domdebugger.GetEventListenersParams{
		ObjectID: document, Depth: new(int64(-1)), Pierce: new(true),
	})
	serialised, err := w.finishNodes(ctx, hosts)
	if err != nil {
		return false, err
	}
	nodes := closedRoots(serialised)
	listening, err := await(ctx, b, w.tab, listeners)
	if err != nil {
		return false, err
	}
	for _, l := range listening.Listeners {
		if kind := listenerKinds[l.Type]; kind != "" {
			nodes = append(nodes, finding{l.BackendNodeID, kind})
		}
	}
	// On a page with too many, what takes clicks matters most.
	slices.SortStableFunc(nodes, func(a, b finding) int { return cmp.Compare(findingOrder[a.kind], findingOrder[b.kind]) })
	return w.adopt(ctx, nodes)
}

// A finding is a node, and what the observer is to know of it.
type finding struct {
	node cdp.BackendNodeID
	kind string
}

var (
	listenerKinds = map[string]string{
		"click": "click", "dblclick": "click", "mousedown": "click", "mouseup": "click", "pointerdown": "click", "contextmenu": "click",
		"mouseenter": "hover", "mouseover": "hover", "pointerenter": "hover", "drop": "drop",
	}
	findingOrder = map[string]int{"root": 0, "click": 1, "drop": 2, "hover": 3}
)

// pageDocument returns the document as the page's own world has it. No script runs on it.
// Asked for listeners through an isolated world's handle, Chromium's renderer soon crashes.
func (w *world) pageDocument(ctx context.Context) (runtime.RemoteObjectID, error) {
	if w.document != "" {
		return w.document, nil
	}
	own, err := w.finish(ctx, w.start(runtime.CallFunctionOnParams{FunctionDeclaration: "() => document"}))
	if err != nil {
		return "", err
	}
	described, err := call(ctx, w.tab, w.session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: own.ObjectID})
	if err != nil {
		return "", err
	}
	resolved, err := call(ctx, w.tab, w.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: described.Node.BackendNodeID})
	if err != nil {
		return "", err
	}
	w.document = resolved.Object.ObjectID
	return w.document, nil
}

func closedRoots(hosts []serialisedNode) (roots []finding) {
	for _, host := range hosts {
		if root := host.Value.ShadowRoot; root != nil && root.Value.Mode == "closed" {
			roots = append(roots, finding{root.Value.BackendNodeID, "root"})
		}
	}
	return roots
}

func (w *world) adopt(ctx context.Context, nodes []finding) (bool, error) {
	b := w.tab.browser
	var resolving []pending[dom.ResolveNodeResult]
	var asked, kinds []string
	for _, found := range nodes {
		if !w.adopted[found] && len(resolving) < maxAdopted {
			w.adopted[found], asked = true, append(asked, found.kind)
			resolving = append(resolving, send(b.conn, w.session, dom.ResolveNode, dom.ResolveNodeParams{
				BackendNodeID: found.node, ExecutionContextID: w.context, ObjectGroup: probeGroup,
			}))
		}
	}
	adoption := runtime.CallFunctionOnParams{FunctionDeclaration: "function (...nodes) { return this.adopt(nodes.pop(), nodes) }"}
	for i, p := range resolving {
		if resolved, err := await(ctx, b, w.tab, p); err == nil && resolved.Object.ObjectID != "" {
			adoption.Arguments = append(adoption.Arguments, &runtime.CallArgument{ObjectID: resolved.Object.ObjectID})
			kinds = append(kinds, asked[i])
		} else if err != nil && !isGone(err) {
			return false, err
		}
	}
	if adoption.Arguments == nil {
		return false, nil
	}
	matter, err := w.finish(ctx, w.start(adoption, kinds))
	return err == nil && string(matter.Value) == "true", err
}
