package browser

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"interlock/internal/fault"
)

// A world is the observer in one document. It dies with that document, so a
// call that was delayed can never run on the next.
type world struct {
	tab      *tab
	session  target.SessionID
	frame    cdp.FrameID
	context  runtime.ExecutionContextID
	observer runtime.RemoteObjectID

	parent   *world
	frameRef string // the frame's element, in parent

	adopted  map[finding]bool
	document runtime.RemoteObjectID
}

func worldName(frame cdp.FrameID) string { return "interlock-" + string(frame) }

func (t *tab) world(ctx context.Context, frame cdp.FrameID, session target.SessionID) (*world, error) {
	b := t.browser
	b.mu.Lock()
	w := t.worlds[frame]
	if remote, ok := t.remote[frame]; ok {
		session = remote
	}
	b.mu.Unlock()
	if w != nil && w.session == session {
		return w, nil
	}
	// Frames that shared a world would share their nodes' wrappers, and with them the wrong prototypes.
	created, err := call(ctx, t, session, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: frame, WorldName: worldName(frame)})
	if err != nil {
		return nil, err
	}
	installed, err := call(ctx, t, session, runtime.Evaluate, runtime.EvaluateParams{Expression: observerSource(b.printer.mark), ContextID: created.ExecutionContextID})
	if err = scriptError(err, installed.ExceptionDetails); err != nil {
		return nil, err
	}
	w = &world{
		tab: t, session: session, frame: frame, context: created.ExecutionContextID, observer: installed.Result.ObjectID,
		adopted: map[finding]bool{},
	}
	if len(b.config.Mask) > 0 {
		if err := w.call(ctx, nil, "mark", b.config.Mask); err != nil {
			return nil, err
		}
	}
	b.mu.Lock()
	t.worlds[frame] = w
	b.mu.Unlock()
	return w, nil
}

// inMain runs do in the main frame's world, again if the page is replaced meanwhile.
func (t *tab) inMain(ctx context.Context, do func(*world) error) (err error) {
	for range 5 {
		var w *world
		if w, err = t.world(ctx, t.main, t.session); err == nil {
			err = do(w)
		}
		if !isGone(err) {
			break
		}
	}
	return err
}

// frameOf returns the frame whose element has the ref.
func (w *world) frameOf(ctx context.Context, ref string) (cdp.FrameID, error) {
	element, err := w.element(ctx, ref, -1)
	if err != nil {
		return "", err
	}
	described, err := call(ctx, w.tab, w.session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: element})
	if err != nil {
		return "", err
	}
	return described.Node.FrameID, nil
}

func scriptError(err error, thrown *runtime.ExceptionDetails) error {
	if err != nil || thrown == nil {
		return err
	}
	if thrown.Exception != nil {
		return fmt.Errorf("the page could not be read: %s", fault.Clip(thrown.Exception.Description, 300))
	}
	return fmt.Errorf("the page could not be read: %s", thrown.Text)
}

func (w *world) start(params runtime.CallFunctionOnParams, args ...any) pending[runtime.CallFunctionOnResult] {
	params.ObjectID = w.observer
	for _, arg := range args {
		value, _ := json.Marshal(arg) // plain data
		params.Arguments = append(params.Arguments, &runtime.CallArgument{Value: value})
	}
	return send(w.tab.browser.conn, w.session, runtime.CallFunctionOn, params)
}

func (w *world) finish(ctx context.Context, p pending[runtime.CallFunctionOnResult]) (*runtime.RemoteObject, error) {
	b := w.tab.browser
	reply, err := await(ctx, b, w.tab, p)
	if isGone(err) {
		b.mu.Lock()
		if w.tab.worlds[w.frame] == w {
			delete(w.tab.worlds, w.frame)
		}
		b.mu.Unlock()
	}
	return reply.Result, scriptError(err, reply.ExceptionDetails)
}

// call runs one of the observer's methods, and decodes its result into result unless that is nil.
func (w *world) call(ctx context.Context, result any, method string, args ...any) error {
	return w.answer(ctx, w.ask(method, args...), result)
}

// ask is the first half of call, so that several calls can travel together.
func (w *world) ask(method string, args ...any) pending[runtime.CallFunctionOnResult] {
	return w.start(runtime.CallFunctionOnParams{
		FunctionDeclaration: "function (request) { return this.call(...request) }", AwaitPromise: new(true),
	}, append([]any{method, w.tab.browser.nextRef}, args...)) // as one argument, since Chromium compiles each
}

// answer is the second half of call.
func (w *world) answer(ctx context.Context, asked pending[runtime.CallFunctionOnResult], result any) error {
	b := w.tab.browser
	object, err := w.finish(ctx, asked)
	if err != nil {
		return err
	}
	var text string
	var reply struct {
		Result  json.RawMessage
		Refusal *fault.Error
		NextRef int
	}
	if err := json.Unmarshal(object.Value, &text); err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(text), &reply); err != nil {
		return err
	}
	b.nextRef = max(b.nextRef, reply.NextRef)
	if reply.Refusal != nil {
		return reply.Refusal.Next(lookAgain)
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(reply.Result, result)
}

const lookAgain = "Nothing was done to it. Choose again from the fresh view."

// element returns a handle on a ref's element or, unless option is -1, on that option of it.
func (w *world) element(ctx context.Context, ref string, option int) (runtime.RemoteObjectID, error) {
	object, err := w.finish(ctx, w.start(runtime.CallFunctionOnParams{FunctionDeclaration: "function (...args) { return this.element(...args) }"}, ref, option))
	if err != nil {
		return "", err
	}
	return object.ObjectID, nil
}

// A serialisedNode is a node as the protocol's deep serialisation gives it.
type serialisedNode struct {
	Value struct {
		BackendNodeID cdp.BackendNodeID
		Mode          string
		ShadowRoot    *serialisedNode
	}
}

// finishNodes is finish for a call that returns a deeply serialised list of nodes.
func (w *world) finishNodes(ctx context.Context, p pending[runtime.CallFunctionOnResult]) (nodes []serialisedNode, err error) {
	list, err := w.finish(ctx, p)
	if err == nil && list.DeepSerializedValue != nil && list.DeepSerializedValue.Value != nil {
		err = json.Unmarshal(list.DeepSerializedValue.Value, &nodes)
	}
	return nodes, err
}
