package browser

import (
	"bytes"
	"image"
	"image/draw"
	"image/jpeg"
	"math"

	"interlock/internal/surface"
	"interlock/internal/surface/picture"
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

func paint(shot []byte, masks []area, refs []placedRef) (*surface.Image, error) {
	//without:masks masks = nil
	if len(masks)+len(refs) == 0 {
		return picture.JPEG(shot)
	}
	decoded, err := jpeg.Decode(bytes.NewReader(shot))
	if err != nil {
		return nil, err
	}
	var hidden []image.Rectangle
	for _, mask := range masks {
		hidden = append(hidden, mask.pixels())
	}
	if planes, isPlanar := decoded.(*image.YCbCr); isPlanar && refs == nil { // as every frame of a live screen is
		return picture.Mask(planes, hidden)
	}
	canvas := image.NewRGBA(decoded.Bounds())
	draw.Draw(canvas, canvas.Bounds(), decoded, image.Point{}, draw.Src)
	var labels []picture.Label
	for _, placed := range refs {
		labels = append(labels, picture.Label{Ref: placed.Ref, Box: placed.Area.pixels()})
	}
	return picture.Paint(canvas, hidden, labels)
}
