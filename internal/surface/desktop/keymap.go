package desktop

import (
	"image"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"interlock/internal/lib/chord"
)

var (
	keysyms = map[string]xproto.Keysym{
		"Backspace": 0xff08, "Tab": 0xff09, "Enter": 0xff0d, "Escape": 0xff1b, "Home": 0xff50, "ArrowLeft": 0xff51, "ArrowUp": 0xff52,
		"ArrowRight": 0xff53, "ArrowDown": 0xff54, "PageUp": 0xff55, "PageDown": 0xff56, "End": 0xff57, "Insert": 0xff63, "Delete": 0xffff,
		"\n": 0xff0d, "\t": 0xff09,
	}
	modifierKeysyms = map[chord.Modifiers]xproto.Keysym{chord.Shift: 0xffe1, chord.Control: 0xffe3, chord.Alt: 0xffe9, chord.Meta: 0xffeb}
)

func keysymOf(c chord.Chord) xproto.Keysym {
	const f1, unicodeBase = 0xffbe, 0x1000000
	switch r := c.Character(); {
	case keysyms[c.Key] != 0:
		return keysyms[c.Key]
	case c.Function() > 0:
		return xproto.Keysym(f1 + c.Function() - 1)
	case r < 0x100:
		return xproto.Keysym(r)
	default:
		return xproto.Keysym(unicodeBase + r)
	}
}

type key struct {
	code    xproto.Keycode
	shifted bool
}

// A keymap knows the keyboard, and lends its unused keys to characters that it lacks.
type keymap struct {
	own, lent map[xproto.Keysym]key
	spare     []xproto.Keycode
}

func readKeymap(conn *xgb.Conn) (*keymap, error) {
	setup := xproto.Setup(conn)
	reply, err := xproto.GetKeyboardMapping(conn, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	if err != nil {
		return nil, err
	}
	k, width := &keymap{own: map[xproto.Keysym]key{}}, int(reply.KeysymsPerKeycode)
	for i := len(reply.Keysyms)/width - 1; i > 0; i-- { // backwards, so that the main keys win
		code, plain, shifted := setup.MinKeycode+xproto.Keycode(i), reply.Keysyms[i*width], reply.Keysyms[i*width+1]
		if k.own[shifted], k.own[plain] = (key{code, true}), (key{code, false}); plain == 0 && shifted == 0 {
			k.spare = append(k.spare, code)
		}
	}
	return k, nil
}

// lend maps keys for as many of the chords as it can, and returns that number. The program must have read all earlier input.
func (d *display) lend(chords []chord.Chord) int {
	k := d.keys
	k.lent = map[xproto.Keysym]key{}
	for i, c := range chords {
		sym := keysymOf(c)
		if k.own[sym].code != 0 || k.lent[sym].code != 0 {
			continue
		}
		if len(k.lent) == len(k.spare) {
			return i
		}
		k.lent[sym] = key{code: k.spare[len(k.lent)]}
		xproto.ChangeKeyboardMapping(d.Conn, 1, k.lent[sym].code, 2, []xproto.Keysym{sym, sym})
	}
	return len(chords)
}

func (d *display) holding(modifiers chord.Modifiers, do func()) {
	for _, kind := range []byte{xproto.KeyPress, xproto.KeyRelease} {
		for bit, sym := range modifierKeysyms {
			if modifiers&bit != 0 {
				d.fake(kind, byte(d.keys.own[sym].code), image.Point{})
			}
		}
		if kind == xproto.KeyPress {
			do()
		}
	}
}

func (d *display) press(c chord.Chord) {
	k, isOwn := d.keys.own[keysymOf(c)]
	if !isOwn {
		k = d.keys.lent[keysymOf(c)]
	}
	if k.shifted {
		c.Modifiers |= chord.Shift
	}
	d.holding(c.Modifiers, func() {
		d.fake(xproto.KeyPress, byte(k.code), image.Point{})
		d.fake(xproto.KeyRelease, byte(k.code), image.Point{})
	})
}
