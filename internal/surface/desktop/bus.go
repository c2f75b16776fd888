package desktop

import (
	"cmp"
	"context"
	"errors"
	"image"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"

	"interlock/internal/surface/sandbox"
)

const (
	atspi       = "org.a11y.atspi."
	busTimeout  = 5 * time.Second
	maxNodes    = 3000
	maxChildren = 500
	maxDepth    = 60
	// briefText is how many characters of a text a view has.
	briefText = 1000
)

// A bus is a connection to the sandbox's accessibility bus. It only reads.
type bus struct{ *dbus.Conn }

type object struct {
	Owner string
	Path  dbus.ObjectPath
}

func openBus(socket net.Conn) (*bus, error) {
	// As a plain stream, so that no credentials of the host's are sent along.
	conn, err := dbus.NewConn(struct{ net.Conn }{socket})
	if err == nil {
		err = errors.Join(socket.SetDeadline(time.Now().Add(busTimeout)), conn.Auth([]dbus.Auth{dbus.AuthExternal(strconv.Itoa(sandbox.User()))}))
	}
	if err == nil {
		err = errors.Join(conn.Hello(), socket.SetDeadline(time.Time{}))
	}
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return &bus{conn}, nil
}

// ask does not wait, so that several questions travel together. An object that has gone answers with an error, and leaves into as it is.
func (b *bus) ask(ctx context.Context, o object, into any, method string, args ...any) (wait func()) {
	call := b.Object(o.Owner, o.Path).GoWithContext(ctx, method, 0, nil, args...)
	return func() { _ = (<-call.Done).Store(into) }
}

func (b *bus) property(ctx context.Context, o object, into any, group, name string) (wait func()) {
	return b.ask(ctx, o, into, "org.freedesktop.DBus.Properties.Get", atspi+group, name)
}

func await(waits ...func()) {
	for _, wait := range waits {
		wait()
	}
}

// windows returns the tree of each window that is shown.
func (b *bus) windows(ctx context.Context) (windows []*node, err error) {
	ctx, cancel := context.WithTimeout(ctx, busTimeout)
	defer cancel()
	var apps []object
	await(b.ask(ctx, object{atspi + "Registry", "/org/a11y/atspi/accessible/root"}, &apps, atspi+"Accessible.GetChildren"))
	w := walk{bus: b}
	for _, app := range apps {
		var tops []object
		await(b.ask(ctx, app, &tops, atspi+"Accessible.GetChildren"))
		windows = append(windows, w.readAll(ctx, tops, 0)...)
	}
	if w.count.Load() > maxNodes {
		return nil, errors.New("it shows too many elements")
	}
	for _, window := range windows {
		window.alignChildren(image.Point{})
	}
	return windows, ctx.Err()
}

type walk struct {
	*bus
	count atomic.Int32
}

// readAll asks only for the state of what is not shown, which is most of a tree.
func (w *walk) readAll(ctx context.Context, objects []object, depth int) (nodes []*node) {
	objects = objects[:min(len(objects), maxChildren)]
	states, waits := make([][]uint32, len(objects)), make([]func(), len(objects))
	for i, o := range objects {
		waits[i] = w.ask(ctx, o, &states[i], atspi+"Accessible.GetState")
	}
	await(waits...)
	var reading sync.WaitGroup
	for i, o := range objects {
		if len(states[i]) > 0 && state(states[i][0])&showing != 0 && depth < maxDepth && w.count.Add(1) <= maxNodes {
			n := &node{object: o, state: state(states[i][0])}
			if nodes = append(nodes, n); n.has(enabled) { // LibreOffice says only that
				n.state |= sensitive
			}
			reading.Go(func() { w.read(ctx, n, depth) })
		}
	}
	reading.Wait()
	return nodes
}

func (w *walk) read(ctx context.Context, n *node, depth int) {
	var children []object
	var size extents
	var count int32
	if n.has(managesDescendants) {
		await(w.property(ctx, n.object, &count, "Accessible", "ChildCount"))
	}
	isHuge, listed := count < 0 || count >= hugeTable, func() {}
	if !isHuge {
		listed = w.ask(ctx, n.object, &children, atspi+"Accessible.GetChildren")
	}
	await(listed, w.ask(ctx, n.object, &n.kind, atspi+"Accessible.GetRole"), w.property(ctx, n.object, &n.name, "Accessible", "Name"),
		w.ask(ctx, n.object, &size, atspi+"Component.GetExtents", uint32(0)))
	if n.role, n.box = roles[n.kind], size.box(); isHuge {
		children = w.shownCells(ctx, n)
	}
	if n.takesText() || n.name == "" && n.role == "status" || n.role == "cell" {
		n.value, n.length = w.text(ctx, n.object, briefText)
	}
	if n.role == "cell" && n.value == n.name { // in a spreadsheet, its name is its address
		n.value = ""
	}
	if n.isControl() && (n.name == "" || n.role == "combobox") {
		n.value, n.name = cmp.Or(n.value, n.name), w.label(ctx, n.object)
	}
	n.name, n.children = strings.TrimSpace(n.name), w.readAll(ctx, children, depth+1)
	for i := 0; isHuge && i < len(n.children); i++ { // a cell is a new object each time, and has the same address
		n.children[i].Path = n.Path + "/" + dbus.ObjectPath(n.children[i].name)
	}
}

func (b *bus) text(ctx context.Context, o object, most int32) (text string, length int32) {
	if await(b.property(ctx, o, &length, "Text", "CharacterCount")); length > 0 {
		await(b.ask(ctx, o, &text, atspi+"Text.GetText", int32(0), min(length, most)))
	}
	return text, length
}

// label returns the name of what labels an element, or else its description.
func (b *bus) label(ctx context.Context, o object) (name string) {
	const labelledBy = 2
	type relation struct {
		Kind    uint32
		Targets []object
	}
	var relations []relation
	await(b.ask(ctx, o, &relations, atspi+"Accessible.GetRelationSet"), b.property(ctx, o, &name, "Accessible", "Description"))
	if i := slices.IndexFunc(relations, func(r relation) bool { return r.Kind == labelledBy && len(r.Targets) > 0 }); i >= 0 {
		await(b.property(ctx, relations[i].Targets[0], &name, "Accessible", "Name"))
	}
	return name
}
