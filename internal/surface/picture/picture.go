// Package picture finishes a screenshot. It draws on the image and not on the interface, which is only ever read.
package picture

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
	// Quality is that of every JPEG screenshot.
	Quality = 75
	maxSize = 5_000_000
)

// A Label is a ref, and where its element is.
type Label struct {
	Ref string
	Box image.Rectangle
}

// place finds room for a tag of this size: on its element's corner if that is large, and else beside it, clear of all that is taken.
func (l Label) place(size image.Point, within image.Rectangle, taken []image.Rectangle) image.Rectangle {
	at := func(x, y int) image.Rectangle { return image.Rect(x, y, x+size.X, y+size.Y) }
	box := l.Box
	best, least := at(max(0, box.Min.X), max(0, box.Min.Y-size.Y/2)), math.MaxInt
	choices := []image.Rectangle{at(box.Min.X, box.Min.Y-size.Y), at(box.Min.X, box.Max.Y), at(box.Max.X, box.Min.Y), at(box.Min.X-size.X, box.Min.Y)}
	if !l.isSmall() {
		choices = append([]image.Rectangle{best}, choices...)
	}
	for _, choice := range choices {
		covered := 0
		for _, other := range taken {
			shared := choice.Intersect(other)
			covered += shared.Dx() * shared.Dy()
		}
		if choice.In(within) && covered < least {
			best, least = choice, covered
		}
	}
	return best
}

func (l Label) isSmall() bool { return l.Box.Dx() < 60 && l.Box.Dy() < 45 }

// Paint blacks out the masks, draws the labels, and encodes the result.
func Paint(canvas *image.RGBA, masks []image.Rectangle, labels []Label) (*surface.Image, error) {
	for _, mask := range masks {
		draw.Draw(canvas, mask, image.Black, image.Point{}, draw.Src)
	}
	face := basicfont.Face7x13
	var taken []image.Rectangle
	for _, label := range labels {
		if label.isSmall() {
			taken = append(taken, label.Box)
		}
	}
	for _, label := range labels {
		tag := label.place(image.Pt(face.Advance*len(label.Ref)+4, face.Height+1), canvas.Bounds(), taken)
		taken = append(taken, tag)
		draw.Draw(canvas, tag, image.NewUniform(color.RGBA{R: 255, G: 224, A: 255}), image.Point{}, draw.Src)
		(&font.Drawer{Dst: canvas, Src: image.Black, Face: face, Dot: fixed.P(tag.Min.X+2, tag.Min.Y+face.Ascent)}).DrawString(label.Ref)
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
