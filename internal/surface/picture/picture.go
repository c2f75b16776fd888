// Package picture finishes a screenshot. It draws on the image and not on the interface, which is only ever read.
package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

const (
	// Quality is that of every JPEG screenshot.
	Quality = 75
	maxSize = 5_000_000
)

// A Label is a ref, and the top left corner of its element.
type Label struct {
	Ref string
	At  image.Point
}

// Paint blacks out the masks, draws the labels, and encodes the result.
func Paint(canvas *image.RGBA, masks []image.Rectangle, labels []Label) (*surface.Image, error) {
	for _, mask := range masks {
		draw.Draw(canvas, mask, image.Black, image.Point{}, draw.Src)
	}
	face := basicfont.Face7x13
	for _, label := range labels {
		x, y := max(0, label.At.X), max(0, label.At.Y-face.Height/2)
		tag := image.Rect(x, y, x+face.Advance*len(label.Ref)+4, y+face.Height+1)
		draw.Draw(canvas, tag, image.NewUniform(color.RGBA{R: 255, G: 224, A: 255}), image.Point{}, draw.Src)
		(&font.Drawer{Dst: canvas, Src: image.Black, Face: face, Dot: fixed.P(x+2, y+face.Ascent)}).DrawString(label.Ref)
	}
	return encode(canvas)
}

// Mask is Paint with no labels, for a decoded JPEG. It is faster, since it converts no colours.
func Mask(planes *image.YCbCr, masks []image.Rectangle) (*surface.Image, error) {
	const neutral = 128
	for _, mask := range masks {
		mask = mask.Intersect(planes.Rect)
		for y := mask.Min.Y; y < mask.Max.Y; y++ {
			clear(planes.Y[planes.YOffset(mask.Min.X, y):][:mask.Dx()])
			for i, last := planes.COffset(mask.Min.X, y), planes.COffset(mask.Max.X-1, y); i <= last; i++ {
				planes.Cb[i], planes.Cr[i] = neutral, neutral
			}
		}
	}
	return encode(planes)
}

func encode(canvas image.Image) (*surface.Image, error) {
	var out bytes.Buffer
	if err := jpeg.Encode(&out, canvas, &jpeg.Options{Quality: Quality}); err != nil {
		return nil, err
	}
	return JPEG(out.Bytes())
}

// JPEG returns an encoded screenshot, unless it is too large.
func JPEG(data []byte) (*surface.Image, error) {
	if len(data) > maxSize {
		return nil, fault.New(fault.LimitReached, "the screenshot is larger than 5 MB").Next("Read the screen as text.")
	}
	return &surface.Image{Type: "image/jpeg", Data: data}, nil
}
