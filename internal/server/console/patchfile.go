package console

import (
	"net/http"
	"path"
	"slices"

	"interlock/internal/change"
	"interlock/internal/core/identity"
	"interlock/internal/core/inbox"
	"interlock/internal/fault"
	"interlock/internal/surface/patch"
)

// patchFiles returns the files that a patch would leave and that are not text, by their fields' ids. A diff already shows the whole change to a text.
func patchFiles(item inbox.Item) map[string]patch.File {
	e := item.Record
	switch {
	case e == nil || e.Write == nil || e.Write.Kind != change.Patch:
	case e.Sending != nil && e.Sending.Check != nil:
		return patch.Documents(*e.Sending.Check)
	case e.Replay != nil && e.Replay.Check != nil:
		return patch.Documents(*e.Replay.Check)
	}
	return nil
}

// linkFiles gives each such file's row the address that it can be downloaded from.
func linkFiles(item inbox.Item, rows []row) {
	files := patchFiles(item)
	for i, r := range rows {
		if _, kept := files[r.ID]; kept && !r.Masked {
			rows[i].Download = Path + "/effects/" + item.ID + "/files/" + r.ID
		}
	}
}

func (c *Console) patchFile(w http.ResponseWriter, r *http.Request, actor identity.Actor) error {
	item, err := c.Core.Inbox.Show(r.Context(), actor, r.PathValue("id"))
	if err != nil {
		return err
	}
	id := r.PathValue("field")
	file, kept := patchFiles(item)[id]
	if !kept || slices.ContainsFunc(item.Record.Write.Fields, func(f change.Field) bool { return f.ID == id && f.Masked }) {
		return fault.New(fault.NotFound, "this write has no such file").Next("Go back to the write's page.")
	}
	attach(w, "application/octet-stream", path.Base(file.Path))
	_, _ = w.Write(file.New.Data)
	return nil
}
