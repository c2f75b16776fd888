package console

import (
	"bytes"
	"cmp"
	"fmt"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/report/timeline"
	"interlock/internal/storage/evidence"
)

func (c *Console) evidence(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	ctx, id, handle := r.Context(), r.PathValue("id"), r.PathValue("handle")
	if err := c.Core.Oversight.CheckReach(ctx, actor, identity.Read, id); err != nil { // or it would look like a missing screenshot
		return err
	}
	item, data, err := c.Core.Oversight.Evidence(ctx, actor, id, handle)
	switch isScreenshot := strings.HasPrefix(handle, evidence.Screenshot) || handle == ""; {
	case isScreenshot && fault.Is(err, fault.NotFound):
		http.ServeFileFS(w, r, files, "static/missing.svg")
		return nil
	case err != nil:
		return err
	case isScreenshot:
		w.Header().Set("Content-Type", http.DetectContentType(data))
	default:
		attach(w, "application/octet-stream", item.Name)
	}
	_, _ = w.Write(data)
	return nil
}

func attach(w http.ResponseWriter, kind, name string) {
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Disposition", cmp.Or(mime.FormatMediaType("attachment", map[string]string{"filename": name}), "attachment"))
}

const actionsPerPage = 25

func (c *Console) timeline(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	id := r.PathValue("id")
	t, err := timeline.Read(r.Context(), c.Core.Oversight, actor, id)
	if err != nil {
		return err
	}
	skip, _ := strconv.Atoi(r.FormValue("skip")) // the first page, unless it is a number
	skip = min(max(skip, 0), len(t.Actions))
	end := min(skip+actionsPerPage, len(t.Actions))
	body := map[string]any{"ID": id, "Heading": headingOf(t.Scope.Task), "Timeline": t, "Actions": t.Actions[skip:end]}
	if end < len(t.Actions) {
		body["Later"] = end
	}
	render(w, http.StatusOK, "timeline.html", frame{Title: "Timeline", Actor: actor, Section: "sessions", Wide: true, Body: body})
	return nil
}

func (c *Console) export(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	var file bytes.Buffer
	format := r.FormValue("format")
	if err := timeline.Export(r.Context(), c.Core.Oversight, actor, &file, format, r.PathValue("id")); err != nil {
		return err
	}
	attach(w, timeline.MediaType(format), r.PathValue("id")+"."+format)
	_, _ = file.WriteTo(w)
	return nil
}

// notable leaves out a page's many plain reads, after the first few.
func notable(entries []timeline.Entry) (shown []timeline.Entry) {
	const reads, most = 3, 60
	passed := 0
	for _, e := range entries {
		if e.Kind == "request.pass" && e.Method == http.MethodGet {
			if passed++; passed > reads {
				continue
			}
		}
		e.Text = fault.Clip(e.Text, 300)
		shown = append(shown, e)
	}
	if shown = shown[:min(len(shown), most)]; len(shown) < len(entries) {
		shown = append(shown, timeline.Entry{Text: fmt.Sprintf("and %d more, which the session's events list", len(entries)-len(shown))})
	}
	return shown
}
