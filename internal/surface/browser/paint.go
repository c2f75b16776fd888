package browser

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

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

// An origin is where a frame's viewport lies in its parent's.
type origin struct{ X, Y, Scale float64 }

func (o origin) outward(a area) area {
	return area{o.X + a.Left*o.Scale, o.Y + a.Top*o.Scale, o.X + a.Right*o.Scale, o.Y + a.Bottom*o.Scale}
}

type placedRef struct {
	Ref  string
	Area area
}

// paint draws on the image and not in the page, which is only ever read.
func paint(shot []byte, masks []area, labels []placedRef) (*surface.Image, error) {
	if len(masks)+len(labels) > 0 {
		decoded, err := jpeg.Decode(bytes.NewReader(shot))
		if err != nil {
			return nil, err
		}
		canvas := image.NewRGBA(decoded.Bounds())
		draw.Draw(canvas, canvas.Bounds(), decoded, image.Point{}, draw.Src)
		for _, mask := range masks {
			draw.Draw(canvas, mask.pixels(), image.Black, image.Point{}, draw.Src)
		}
		for _, label := range labels {
			drawLabel(canvas, label)
		}
		var out bytes.Buffer
		if err := jpeg.Encode(&out, canvas, &jpeg.Options{Quality: jpegQuality}); err != nil {
			return nil, err
		}
		shot = out.Bytes()
	}
	if len(shot) > maxScreenshot {
		return nil, fault.New(fault.LimitReached, "the screenshot is larger than 5 MB").Next("Read the page as text.")
	}
	return &surface.Image{Type: "image/jpeg", Data: shot}, nil
}

func drawLabel(canvas *image.RGBA, label placedRef) {
	face := basicfont.Face7x13
	x, y := max(0, int(label.Area.Left)), max(0, int(label.Area.Top)-face.Height/2)
	tag := image.Rect(x, y, x+face.Advance*len(label.Ref)+4, y+face.Height+1)
	draw.Draw(canvas, tag, image.NewUniform(color.RGBA{R: 255, G: 224, A: 255}), image.Point{}, draw.Src)
	(&font.Drawer{Dst: canvas, Src: image.Black, Face: face, Dot: fixed.P(x+2, y+face.Ascent)}).DrawString(label.Ref)
}
