package browser

import (
	"context"
	"errors"

	"interlock/internal/surface"
)

// Read returns the text and records of the page and its frames.
func (b *Browser) Read(ctx context.Context, wanted surface.Extract) (reading surface.Reading, err error) {
	err = b.tab().inMain(ctx, func(w *world) error {
		reading = surface.Reading{}
		return b.readFrame(ctx, w, wanted, 0, &reading)
	})
	if errors.Is(err, errBlocked) {
		err = surface.ErrWaiting
	}
	return reading, err
}

func (b *Browser) readFrame(ctx context.Context, w *world, wanted surface.Extract, depth int, into *surface.Reading) error {
	var found struct {
		surface.Reading
		Frames []string
	}
	if err := w.call(ctx, &found, "readText", wanted); err != nil {
		return err
	}
	into.Text += found.Text + "\n"
	into.Records, into.AsksCredential = append(into.Records, found.Records...), into.AsksCredential || found.AsksCredential
	for _, ref := range found.Frames {
		child, err := b.readable(ctx, w, ref)
		if child != nil && depth < maxFrameDepth {
			err = b.readFrame(ctx, child, wanted, depth+1, into)
		}
		if err != nil && !isGone(err) {
			return err
		}
	}
	return nil
}
