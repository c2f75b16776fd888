package browser

import (
	"context"
	"net/http"
	"path"
	"strings"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

const (
	downloadsDir = "downloads"
	maxDownload  = 64 << 20
)

func (b *Browser) downloadBehaviour() cdpbrowser.SetDownloadBehaviorParams {
	if b.config.Download == nil {
		return cdpbrowser.SetDownloadBehaviorParams{Behavior: "deny", EventsEnabled: new(true)}
	}
	return cdpbrowser.SetDownloadBehaviorParams{Behavior: "allowAndName", DownloadPath: path.Join(b.box.Scratch, downloadsDir), EventsEnabled: new(true)}
}

// linkDownload stands, among a tab's requests, for that of a link with a download attribute.
const linkDownload = "download"

// awaitDownload has Settle wait for the server's answer to such a link, if one was followed and that has not come. It runs under b.mu.
func (t *tab) awaitDownload(address string) {
	if address != "" && !t.downloading {
		t.requests[linkDownload] = &request{method: http.MethodGet, url: address, frame: t.main, deadline: time.Now().Add(writeTimeout)}
		t.started++
	}
	t.downloading = false
}

// downloadEvent runs under b.mu.
func (b *Browser) downloadEvent(e event) {
	name, known := b.downloads[e.GUID]
	switch {
	case e.State == "":
		if b.current != nil {
			clear(b.current.announced)
			delete(b.current.requests, linkDownload)
			b.current.downloading = strings.HasPrefix(e.URL, "http")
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
