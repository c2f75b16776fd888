package browser

import (
	"context"
	"fmt"
	"path"
	"time"

	"github.com/chromedp/cdproto/dom"

	"interlock/internal/surface"
)

const chooserTimeout = 2 * time.Second

// planUpload answers the file chooser of an input, or the one that a click on any other element opens.
// Where a click opens none, the files are dropped.
func (e *element) planUpload(files []surface.File) (run, error) {
	if e.Kind == "file" && len(files) > 1 && !e.Multiple {
		return nil, e.refuse("takes one file")
	}
	t, b := e.world.tab, e.world.tab.browser
	return func(ctx context.Context) (err error) {
		params, session := dom.SetFileInputFilesParams{}, e.world.session
		for i, file := range files {
			name := fmt.Sprintf("uploads/%d-%d/%s", b.actions, i, file.Name)
			if err := b.box.Give(name, file.Data); err != nil {
				return err
			}
			params.Files = append(params.Files, path.Join(b.box.Scratch, name))
		}
		if e.Kind == "file" {
			params.ObjectID, err = e.world.element(ctx, e.Ref, -1)
		} else {
			var opened chooser
			if opened, err = e.openChooser(ctx); err == nil && opened.input == 0 {
				return e.drop(ctx, params.Files)
			}
			params.BackendNodeID, session = opened.input, opened.session
		}
		if err == nil {
			_, err = call(ctx, t, session, dom.SetFileInputFiles, params)
		}
		return err
	}, nil
}

func (e *element) openChooser(ctx context.Context) (opened chooser, err error) {
	t, b := e.world.tab, e.world.tab.browser
	expect := func(c *chooser) {
		b.mu.Lock()
		defer b.mu.Unlock()
		t.chooser = c
	}
	awaited := &chooser{}
	expect(awaited)
	defer expect(nil)
	if err := e.click(ctx, leftClick); err != nil {
		return opened, err
	}
	deadline := time.Now().Add(chooserTimeout)
	err = b.until(ctx, func() (bool, time.Time) {
		opened = *awaited
		return opened.input != 0 || time.Now().After(deadline), deadline
	})
	return opened, err
}

// drop drags files over the element, and lets go only if the page will take them.
func (e *element) drop(ctx context.Context, files []string) error {
	const copyOperation = 1
	t := e.world.tab
	s, err := e.aim(ctx, -1)
	drag := func(kind string) {
		if err == nil {
			data := map[string]any{"items": []any{}, "files": files, "dragOperationsMask": copyOperation}
			_, err = call(ctx, t, t.session, dragEvent, map[string]any{"type": kind, "x": s.Point.X, "y": s.Point.Y, "data": data})
		}
	}
	taken := false
	drag("dragEnter")
	// Many pages answer the first event by laying a box over the zone, which then needs events of its own.
	for try := 0; try < 3 && err == nil && !taken; try++ {
		if drag("dragOver"); err == nil {
			err = e.world.call(ctx, nil, "nextFrame")
		}
		if drag("dragOver"); err == nil {
			err = e.world.call(ctx, &taken, "takesDrop", e.Ref)
		}
	}
	if err == nil && !taken {
		drag("dragCancel")
		return e.refuse("did not ask for a file, and takes none by a drop")
	}
	drag("drop")
	return err
}
