package desktop

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"image"
	"image/draw"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	"interlock/internal/fault"
)

const (
	ocrTimeout = 20 * time.Second
	// Tesseract is made for print, which is larger than a screen's text.
	ocrScale = 2
	// wordGap is the space, in pixels, beyond which two words are two things, as in a menu bar.
	wordGap       = 11
	minConfidence = 30
)

// maxReadings is how many are kept, each by the hash of its pixels.
const maxReadings = 8

var pixelSeed = maphash.MakeSeed()

// recognise returns the phrases in an area of the screen.
func (s *screen) recognise(ctx context.Context, area image.Rectangle) ([]*node, error) {
	pixels, err := s.x.pixels()
	if err != nil {
		return nil, err
	}
	grey := image.NewGray(area)
	draw.Draw(grey, area, pixels, area.Min, draw.Src)
	clean := grey
	if area != wholeScreen {
		clean = withoutRules(grey)
	}
	hash := maphash.Bytes(pixelSeed, grey.Pix)
	table, known := s.readings[hash]
	if !known && slices.Min(grey.Pix) != slices.Max(grey.Pix) {
		if table, err = s.runReader(ctx, enlarged(clean)); err != nil {
			return nil, fault.New(fault.Unavailable, "the screen could not be read by OCR: %v", err).Next("Check that tesseract has its English data, or observe again.")
		}
		if len(s.readings) >= maxReadings {
			clear(s.readings)
		}
		s.readings[hash] = table
	}
	return phrases(table, area.Min, func(left, right image.Rectangle) bool { return ruleBetween(grey, clean, left, right) }), nil
}

// enlarged returns the pixels as a PNM image.
func enlarged(grey *image.Gray) []byte {
	size := grey.Rect.Size()
	out := fmt.Appendf(nil, "P5 %d %d 255\n", size.X*ocrScale, size.Y*ocrScale)
	at := func(x, y int) int {
		return int(grey.Pix[min(y/ocrScale, size.Y-1)*grey.Stride+min(x/ocrScale, size.X-1)])
	}
	for y := range size.Y * ocrScale {
		for x := range size.X * ocrScale {
			out = append(out, byte((at(x, y)+at(x+1, y)+at(x, y+1)+at(x+1, y+1))/4))
		}
	}
	return out
}

func (s *screen) runReader(ctx context.Context, picture []byte) (string, error) {
	stdin, feed, err := os.Pipe()
	if err != nil {
		return "", err
	}
	table, stdout, err := os.Pipe()
	if err != nil {
		return "", errors.Join(err, stdin.Close(), feed.Close())
	}
	defer func() { _, _ = table.Close(), feed.Close() }()
	defer context.AfterFunc(ctx, func() { _ = table.Close() })()
	_, err = s.container.Start([]string{reader, "stdin", "stdout", "--psm", "11", "--dpi", "192", "-c", "debug_file=/dev/null", "tsv"}, false, stdin, stdout, stdout)
	if err = errors.Join(err, stdin.Close(), stdout.Close(), table.SetDeadline(time.Now().Add(ocrTimeout))); err != nil {
		return "", err
	}
	go func() {
		_, _ = feed.Write(picture)
		_ = feed.Close()
	}()
	text, err := io.ReadAll(io.LimitReader(table, 1<<20))
	if err == nil && !bytes.HasPrefix(text, []byte("level")) {
		err = errors.New(fault.Clip(string(text), 200))
	}
	return string(text), err
}

// phrases joins the words of tesseract's table that stand side by side.
func phrases(table string, origin image.Point, parted func(left, right image.Rectangle) bool) (found []*node) {
	for row := range strings.Lines(table) {
		var skipped, x, y, width, height int
		var confidence float64
		var word string
		if _, err := fmt.Sscan(row, &skipped, &skipped, &skipped, &skipped, &skipped, &skipped, &x, &y, &width, &height, &confidence, &word); err != nil || confidence < minConfidence {
			continue
		}
		box := image.Rect(x/ocrScale, y/ocrScale, (x+width)/ocrScale+1, (y+height)/ocrScale+1).Add(origin)
		if last := len(found) - 1; last >= 0 && box.Min.X >= found[last].box.Max.X-1 && box.Sub(image.Pt(wordGap, 0)).Overlaps(found[last].box) && !parted(found[last].box, box) {
			found[last].name, found[last].box = found[last].name+" "+word, found[last].box.Union(box)
			continue
		}
		// Its place is all the identity that it has.
		found = append(found, &node{object: object{Path: dbus.ObjectPath(box.Min.Div(4).String())}, role: pixelRole, name: word, box: box, state: sensitive})
	}
	return found
}
