package browser

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/io"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

const (
	// maxEmbedded is how many of a frame's PDFs one look downloads.
	maxEmbedded  = 10
	fetchTimeout = 15 * time.Second
)

// saveEmbedded downloads the PDFs that a frame embeds, and waits for them as Settle waits for any download.
func (b *Browser) saveEmbedded(ctx context.Context, w *world) error {
	var addresses []string
	if err := w.call(ctx, &addresses, "takePDFs"); err != nil {
		return err
	}
	if len(addresses) > maxEmbedded {
		b.tell("download_denied", "the page embeds %d PDFs, and only the first %d were downloaded; open the others by their links", len(addresses), maxEmbedded)
	}
	for _, address := range addresses[:min(len(addresses), maxEmbedded)] {
		b.mu.Lock()
		begun, remote := b.begun, strings.HasPrefix(address, "http")
		switch id, name := rand.Text(), nameIn(address); {
		case b.config.Download == nil:
			b.refuseDownload(name)
		case remote:
			b.downloads[id] = name
			go func() {
				data, err := b.fetch(w, address)
				b.keep(id, surface.File{Name: name, Data: data}, err)
			}()
		}
		b.mu.Unlock()
		if remote || b.config.Download == nil {
			continue
		}
		if err := w.call(ctx, nil, "saveLocal", address); err != nil {
			return err
		}
		deadline := time.Now().Add(announcedTimeout)
		if err := b.until(ctx, func() (bool, time.Time) { return b.begun > begun || time.Now().After(deadline), deadline }); err != nil {
			return err
		}
	}
	deadline := time.Now().Add(settleTimeout)
	return b.until(ctx, func() (bool, time.Time) {
		return len(b.downloads) == 0 || b.config.Exit.HasCaught() || time.Now().After(deadline), deadline
	})
}

func nameIn(address string) string {
	u, err := url.Parse(address)
	if err != nil || !strings.HasSuffix(strings.ToLower(u.Path), ".pdf") {
		return "embedded.pdf"
	}
	return fault.Clip(path.Base(u.Path), 100)
}

// fetch asks for an address as its frame would: with its cookies, and through the exit.
func (b *Browser) fetch(w *world, address string) (data []byte, err error) {
	ctx, cancel := context.WithTimeout(b.life, fetchTimeout)
	defer cancel()
	loaded, err := await(ctx, b, nil, send(b.conn, w.session, loadResource, map[string]any{
		"frameId": w.frame, "url": address, "options": map[string]bool{"disableCache": true, "includeCredentials": true},
	}))
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("it did not come in %s", fetchTimeout)
	case err != nil:
		return nil, err
	case !loaded.Resource.Success:
		return nil, fmt.Errorf("it was refused, or broke off (status %d)", loaded.Resource.HTTPStatusCode)
	}
	defer send(b.conn, w.session, io.Close, io.CloseParams{Handle: loaded.Resource.Stream})
	for len(data) <= maxDownload {
		part, err := await(ctx, b, nil, send(b.conn, w.session, readStream, io.ReadParams{Handle: loaded.Resource.Stream}))
		if err == nil && part.Base64Encoded {
			data, err = base64.StdEncoding.AppendDecode(data, []byte(part.Data))
		} else {
			data = append(data, part.Data...)
		}
		if err != nil || part.EOF && len(data) <= maxDownload {
			return data, err
		}
	}
	return nil, fmt.Errorf("it is larger than %d MiB", maxDownload>>20)
}

type loadedResource struct {
	Resource struct {
		Success        bool
		HTTPStatusCode int
		Stream         io.StreamHandle
	}
}

type streamPart struct {
	Data               string
	Base64Encoded, EOF bool
}

var (
	loadResource = cdp.Command[map[string]any, loadedResource]{Method: network.LoadNetworkResource.Method}
	readStream   = cdp.Command[io.ReadParams, streamPart]{Method: io.Read.Method}
)

// closeBlobTab lets a refused pop-up for a blob turn into a download first. It runs no script meanwhile.
func (b *Browser) closeBlobTab(session target.SessionID, id target.ID, opener *tab, begun int) {
	send(b.conn, session, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	send(b.conn, session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	deadline := time.Now().Add(chooserTimeout)
	_ = b.until(b.life, func() (bool, time.Time) { return b.begun > begun || time.Now().After(deadline), deadline })
	send(b.conn, "", target.CloseTarget, target.CloseTargetParams{TargetID: id})
	defer b.changed.Fire()
	b.mu.Lock()
	defer b.mu.Unlock()
	if delete(opener.announced, blobFrame); b.begun == begun {
		b.refusePopup("blob:")
	}
}

// blobFrame stands, among a tab's announced navigations, for that of a refused pop-up for a blob.
const blobFrame cdp.FrameID = "blob"
