package terminal

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"
	"slices"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"interlock/internal/surface"
)

const (
	cellWidth, cellHeight = 12, surface.Height / rows
	margin                = (surface.Width - columns*cellWidth) / 2
	baseline              = 18
)

var typeface = sync.OnceValues(func() (*opentype.Font, error) { return opentype.Parse(gomono.TTF) })

func cellAt(p image.Point) image.Rectangle {
	return image.Rect(0, 0, cellWidth, cellHeight).Add(image.Pt(margin+p.X*cellWidth, p.Y*cellHeight))
}

// draw works from the masked text, so the picture can show nothing that a view would not.
func (s screen) draw() (*surface.Image, error) {
	mono, err := typeface()
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(mono, &opentype.FaceOptions{Size: 20, DPI: 72})
	if err != nil {
		return nil, err
	}
	canvas, glyphs := image.NewGray(image.Rect(0, 0, surface.Width, surface.Height)), map[rune]*image.Gray{}
	for y, line := range s.Lines {
		x := 0
		for _, r := range line {
			if glyphs[r] == nil {
				glyphs[r] = image.NewGray(image.Rect(0, 0, cellWidth, cellHeight))
				(&font.Drawer{Dst: glyphs[r], Src: image.White, Face: face, Dot: fixed.P(0, baseline)}).DrawString(string(r))
			}
			if r != ' ' {
				draw.Draw(canvas, cellAt(image.Pt(x, y)), glyphs[r], image.Point{}, draw.Src)
			}
			x += ansi.StringWidth(string(r))
		}
	}
	for _, m := range append(slices.Clip(s.highlights), mark{row: s.cursor.Y, start: s.cursor.X, end: s.cursor.X + 1}) {
		cell := cellAt(image.Pt(m.start, m.row)).Union(cellAt(image.Pt(m.end-1, m.row))).Intersect(canvas.Rect)
		for y := cell.Min.Y; y < cell.Max.Y; y++ {
			for x := cell.Min.X; x < cell.Max.X; x++ {
				canvas.Pix[canvas.PixOffset(x, y)] ^= 0xff
			}
		}
	}
	var out bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, canvas)
	return &surface.Image{Type: "image/png", Data: out.Bytes()}, err
}
