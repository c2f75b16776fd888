package desktop

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"image"
	"io"
	"os"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

const (
	ocrTimeout = 20 * time.Second
	// Tesseract is made for print, which is larger than a screen's text.
	ocrScale = 2
	// wordGap is the space, in pixels, beyond which two words are two things, as in a menu bar.
	wordGap       = 11
	minConfidence = 30
)

// recognised is the last reading, kept while the pixels stay as they were.
type recognised struct {
	pixels uint64
	table  string
}

var pixelSeed = maphash.MakeSeed()

func (s *screen) recognise(ctx context.Context) ([]*node, error) {
	pixels, err := s.x.pixels()
	if err != nil {
		return nil, err
	}
	if hash := maphash.Bytes(pixelSeed, pixels.Pix); hash != s.read.pixels {
		table, err := s.runReader(ctx, enlarged(pixels))
		if err != nil {
			return nil, fault.New(fault.Unavailable, "the screen could not be read by OCR: %v", err).Next("Check that tesseract has its English data, or observe again.")
		}
		s.read = recognised{hash, table}
	}
	return []*node{{box: pixels.Rect, state: active, children: phrases(s.read.table)}}, nil
}

// enlarged returns the pixels as a grey PNM image.
func enlarged(pixels *image.RGBA) []byte {
	out := fmt.Appendf(nil, "P5 %d %d 255\n", surface.Width*ocrScale, surface.Height*ocrScale)
	green := func(x, y int) int {
		return int(pixels.RGBAAt(min(x/ocrScale, surface.Width-1), min(y/ocrScale, surface.Height-1)).G)
	}
	for y := range surface.Height * ocrScale {
		for x := range surface.Width * ocrScale {
			out = append(out, byte((green(x, y)+green(x+1, y)+green(x, y+1)+green(x+1, y+1))/4))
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
func phrases(table string) (found []*node) {
	for row := range strings.Lines(table) {
		var skipped, x, y, width, height int
		var confidence float64
		var word string
		if _, err := fmt.Sscan(row, &skipped, &skipped, &skipped, &skipped, &skipped, &skipped, &x, &y, &width, &height, &confidence, &word); err != nil || confidence < minConfidence {
			continue
		}
		box := image.Rect(x/ocrScale, y/ocrScale, (x+width)/ocrScale+1, (y+height)/ocrScale+1)
		if last := len(found) - 1; last >= 0 && box.Min.X >= found[last].box.Max.X-1 && box.Sub(image.Pt(wordGap, 0)).Overlaps(found[last].box) {
			found[last].name, found[last].box = found[last].name+" "+word, found[last].box.Union(box)
			continue
		}
		// Its place is all the identity that it has.
		found = append(found, &node{object: object{Path: dbus.ObjectPath(box.Min.Div(4).String())}, role: pixelRole, name: word, box: box, state: sensitive})
	}
	return found
}
