package desktop

import (
	"errors"
	"image"
	"io"
	"net"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

const (
	displayTimeout = 20 * time.Second
	caretWidth     = 4
)

type window = xproto.Window

// A display is a connection to the sandbox's X server.
type display struct {
	*xgb.Conn
	socket net.Conn
	root   window
	keys   *keymap
}

// firstDisplay guards xgb's tables of events, which all connections read. Every display numbers them alike, so one fills them.
var firstDisplay struct {
	sync.Mutex
	opened bool
}

func openDisplay(socket net.Conn, stir func()) (d *display, err error) {
	firstDisplay.Lock()
	defer firstDisplay.Unlock()
	if !firstDisplay.opened {
		xgb.Logger.SetOutput(io.Discard)
	}
	d = &display{socket: socket}
	defer d.limit()()
	if d.Conn, err = xgb.NewConnNet(socket); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	d.root = xproto.Setup(d.Conn).DefaultScreen(d.Conn).Root
	go func() {
		for event, err := d.WaitForEvent(); event != nil || err != nil; event, err = d.WaitForEvent() {
			if drawn, ok := event.(damage.NotifyEvent); ok && drawn.Area.Width > caretWidth {
				stir()
			}
		}
	}()
	if err = errors.Join(xtest.Init(d.Conn), res.Init(d.Conn), d.watchDrawing()); err == nil {
		d.keys, err = readKeymap(d.Conn)
	}
	return d, err
}

func (d *display) watchDrawing() error {
	extension, err := xproto.QueryExtension(d.Conn, 6, "DAMAGE").Reply()
	if err == nil && !firstDisplay.opened {
		err = damage.Init(d.Conn)
	}
	if err != nil {
		return err
	}
	d.ExtLock.Lock()
	d.Extensions["DAMAGE"], firstDisplay.opened = extension.MajorOpcode, true
	d.ExtLock.Unlock()
	id, err := damage.NewDamageId(d.Conn)
	if _, versionErr := damage.QueryVersion(d.Conn, 1, 1).Reply(); err != nil || versionErr != nil {
		return errors.Join(err, versionErr)
	}
	return damage.CreateChecked(d.Conn, id, xproto.Drawable(d.root), damage.ReportLevelRawRectangles).Check()
}

// limit cuts the connection unless done is called in time, since a program can hold the server.
func (d *display) limit() (done func() bool) {
	return time.AfterFunc(displayTimeout, func() { _ = d.socket.Close() }).Stop
}

func lost(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.NotActionable, "the display does not answer: %v", err).Next("Launch the app again; saved files are kept.")
}

func (d *display) pixels() (*image.RGBA, error) {
	defer d.limit()()
	reply, err := xproto.GetImage(d.Conn, xproto.ImageFormatZPixmap, xproto.Drawable(d.root), 0, 0, surface.Width, surface.Height, 1<<32-1).Reply()
	if err == nil && len(reply.Data) < 4*surface.Width*surface.Height {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, lost(err)
	}
	pix := reply.Data
	for i := 0; i < len(pix); i += 4 {
		pix[i], pix[i+2], pix[i+3] = pix[i+2], pix[i], 0xff
	}
	return &image.RGBA{Pix: pix, Stride: 4 * surface.Width, Rect: image.Rect(0, 0, surface.Width, surface.Height)}, nil
}

func (d *display) rootHas(property string) bool {
	defer d.limit()()
	atom, err := xproto.InternAtom(d.Conn, false, uint16(len(property)), property).Reply()
	if err != nil {
		return false
	}
	value, err := xproto.GetProperty(d.Conn, false, d.root, atom.Atom, xproto.GetPropertyTypeAny, 0, 1).Reply()
	return err == nil && value.ValueLen > 0
}

func (d *display) isManaged() bool { return d.rootHas("_NET_SUPPORTING_WM_CHECK") }
func (d *display) hasWindow() bool { return d.rootHas("_NET_CLIENT_LIST") }

// windowAt returns the innermost window at a point.
func (d *display) windowAt(p image.Point) (window, error) {
	defer d.limit()()
	for w := d.root; ; {
		reply, err := xproto.TranslateCoordinates(d.Conn, d.root, w, int16(p.X), int16(p.Y)).Reply()
		if err != nil || reply.Child == 0 {
			return w, err
		}
		w = reply.Child
	}
}

func (d *display) focused() (window, error) {
	defer d.limit()()
	reply, err := xproto.GetInputFocus(d.Conn).Reply()
	if err != nil {
		return 0, err
	}
	return reply.Focus, nil
}

// ownerOf returns the process that made a window, as the server knows it from the socket. A window's own properties could lie.
func (d *display) ownerOf(w window) (int, error) {
	defer d.limit()()
	if w == d.root || w <= xproto.InputFocusPointerRoot {
		return 0, errors.New("no window")
	}
	reply, err := res.QueryClientIds(d.Conn, 1, []res.ClientIdSpec{{Client: uint32(w), Mask: res.ClientIdMaskLocalClientPID}}).Reply()
	if err != nil || len(reply.Ids) != 1 || len(reply.Ids[0].Value) != 1 {
		return 0, errors.Join(err, errors.New("no owner"))
	}
	return int(reply.Ids[0].Value[0]), nil
}

func (d *display) fake(kind, detail byte, at image.Point) {
	xtest.FakeInput(d.Conn, kind, detail, 0, d.root, int16(at.X), int16(at.Y), 0)
}

func (d *display) move(to image.Point) { d.fake(xproto.MotionNotify, 0, to) }

func (d *display) click(button byte, times int) {
	for range times {
		d.fake(xproto.ButtonPress, button, image.Point{})
		d.fake(xproto.ButtonRelease, button, image.Point{})
	}
}

// flush returns once the server has taken all the input so far.
func (d *display) flush() error {
	_, err := d.focused()
	return lost(err)
}
