package browser

import (
	"context"
	"fmt"
	"path"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/dom"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

const (
	downloadsDir   = "downloads"
	maxDownload    = 64 << 20
	chooserTimeout = 2 * time.Second
)

func (b *Browser) downloadBehaviour() cdpbrowser.SetDownloadBehaviorParams {
	if b.config.Download == nil {
		return cdpbrowser.SetDownloadBehaviorParams{Behavior: "deny", EventsEnabled: new(true)}
	}
	return cdpbrowser.SetDownloadBehaviorParams{Behavior: "allowAndName", DownloadPath: path.Join(b.box.Scratch, downloadsDir), EventsEnabled: new(true)}
}

// downloadEvent runs under b.mu.
func (b *Browser) downloadEvent(e event) {
	name, known := b.downloads[e.GUID]
	switch {
	case e.State == "":
		if b.current != nil {
			clear(b.current.announced)
		}
		b.begun++
		b.closeIfBlank(e.FrameID)
		if name = fault.Clip(e.SuggestedFilename, 100); b.config.Download == nil {
			b.refuseDownload(name)
		} else {
			b.downloads[e.GUID] = name
		}
	case !known:
	case e.State == "completed":
		go b.deliver(e.GUID, name)
	case e.State == "canceled" || max(e.ReceivedBytes, e.TotalBytes) > maxDownload:
		delete(b.downloads, e.GUID)
		b.notice("download_denied", "the download of %q broke off, or is larger than %d MiB", name, maxDownload>>20)
		go send(b.conn, "", cdpbrowser.CancelDownload, cdpbrowser.CancelDownloadParams{GUID: e.GUID})
	}
}

// refuseDownload must be called under b.mu.
func (b *Browser) refuseDownload(name string) {
	b.notice("download_denied", "the download of %q was refused; `downloads: true` in the policy, or --allow-downloads, would admit it", name)
}

func (b *Browser) deliver(guid, name string) {
	data, err := b.box.Take(path.Join(downloadsDir, guid), maxDownload)
	b.keep(guid, surface.File{Name: name, Data: data}, err)
}

// keep ends a download that is under way. Err is why it has no file.
func (b *Browser) keep(guid string, file surface.File, err error) {
	if err == nil {
		err = b.config.Download(file)
	}
	defer b.changed.Fire()
	b.mu.Lock()
	defer b.mu.Unlock()
	if delete(b.downloads, guid); err != nil {
		b.notice("download_denied", "the download of %q was not kept: %v", file.Name, err)
	}
}

// planUpload answers the file chooser of an input, or the one that a click on any other element opens.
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
			opened, err = e.openChooser(ctx)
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
	if err == nil && opened.input == 0 {
		return opened, e.refuse("did not ask for a file")
	}
	return opened, err
}

func (e *element) planCopy(a surface.Action) run {
	t, b := e.world.tab, e.world.tab.browser
	return e.withKeyboard(a, func(ctx context.Context) error {
		if a.HasElement() {
			if err := t.press(ctx, "Control+a"); err != nil {
				return err
			}
		}
		var selected struct {
			Text   string
			Masked bool
		}
		switch err := e.world.call(ctx, &selected, "selection"); {
		case err != nil:
			return err
		case selected.Masked:
			return fault.New(fault.Prohibited, "the selection holds masked text").Next("Select something else.")
		case selected.Text == "":
			return fault.New(fault.NotActionable, "nothing is selected").Next("Give a field's ref, or select text by a double or triple click.")
		}
		b.mu.Lock()
		b.notice("copied", "the clipboard holds %q", fault.Clip(selected.Text, 4000))
		b.mu.Unlock()
		return t.press(ctx, "Control+c")
	})
}
