package browser

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/draw"
	"image/jpeg"
	"math"

	"github.com/chromedp/cdproto/page"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

const (
	jpegQuality   = 75
	maxScreenshot = 5_000_000
)

// An area is a rectangle in some viewport, in CSS pixels.
type area struct{ Left, Top, Right, Bottom float64 }

func (a area) pixels() image.Rectangle {
	return image.Rect(int(a.Left)-1, int(a.Top)-1, int(math.Ceil(a.Right))+1, int(math.Ceil(a.Bottom))+1)
}

// screenshot reads the masks on both sides of the capture, in case the page moves meanwhile.
func (b *Browser) screenshot(ctx context.Context, t *tab) (*surface.Image, error) {
	b.mu.Lock()
	dialog := t.dialog
	b.mu.Unlock()
	if dialog != nil {
		return nil, fault.New(fault.NotActionable, "the page is not drawn while its dialog is open").Next("Answer the dialog first.")
	}
	if err := b.readMasks(ctx, t); err != nil {
		return nil, err
	}
	masks := b.masks
	shot, err := await(ctx, b, nil, send(b.conn, t.session, page.CaptureScreenshot, page.CaptureScreenshotParams{
		Format: "jpeg", Quality: new(int64(jpegQuality)), OptimizeForSpeed: new(true),
	}))
	if err == nil {
		err = b.readMasks(ctx, t)
	}
	if err != nil {
		return nil, stale(err)
	}
	data, err := paint(shot.Data, append(masks, b.masks...))
	if len(data) > maxScreenshot {
		return nil, fault.New(fault.LimitReached, "the screenshot is larger than 5 MB").Next("Read the page as text.")
	}
	return &surface.Image{Type: "image/jpeg", Data: data}, err
}

// readMasks leaves the last ones in place if the page is blocked.
func (b *Browser) readMasks(ctx context.Context, t *tab) error {
	err := t.inMain(ctx, func(w *world) error {
		masks, err := b.maskedAreas(ctx, w, 0)
		if err == nil {
			b.masks = masks
		}
		return err
	})
	if errors.Is(err, errBlocked) {
		return nil
	}
	return err
}

// maskedAreas covers a frame whole if it cannot be read.
func (b *Browser) maskedAreas(ctx context.Context, w *world, depth int) ([]area, error) {
	var found struct {
		Areas  []area
		Frames []struct {
			Ref    string
			Origin struct{ X, Y, Scale float64 }
			Area   area
		}
	}
	if err := w.call(ctx, &found, "maskedAreas"); err != nil {
		return nil, err
	}
	for _, frame := range found.Frames {
		child, err := b.readable(ctx, w, frame.Ref)
		var inner []area
		if child != nil && depth < maxFrameDepth {
			inner, err = b.maskedAreas(ctx, child, depth+1)
		}
		if err != nil || child == nil || depth >= maxFrameDepth {
			found.Areas = append(found.Areas, frame.Area)
		}
		for _, a := range inner {
			o := frame.Origin
			found.Areas = append(found.Areas, area{o.X + a.Left*o.Scale, o.Y + a.Top*o.Scale, o.X + a.Right*o.Scale, o.Y + a.Bottom*o.Scale})
		}
	}
	return found.Areas, nil
}

func paint(shot []byte, masks []area) ([]byte, error) {
	if len(masks) == 0 {
		return shot, nil
	}
	decoded, err := jpeg.Decode(bytes.NewReader(shot))
	if err != nil {
		return nil, err
	}
	canvas := image.NewRGBA(decoded.Bounds())
	draw.Draw(canvas, canvas.Bounds(), decoded, image.Point{}, draw.Src)
	for _, mask := range masks {
		draw.Draw(canvas, mask.pixels(), image.Black, image.Point{}, draw.Src)
	}
	var out bytes.Buffer
	err = jpeg.Encode(&out, canvas, &jpeg.Options{Quality: jpegQuality})
	return out.Bytes(), err
}
