package program

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"interlock/internal/fault"
	"interlock/internal/surface"
	"interlock/internal/surface/patch"
)

// compareTimeout is for all of a patch's documents. Any that are left are shown by size and hash.
const compareTimeout = 20 * time.Second

// databaseLogs end the names of the files in which SQLite keeps changes.
var databaseLogs = []string{"-wal", "-journal"}

// compare gives a patch's workbooks, documents and databases their outlines, for the approver.
func (b *Base) compare(ctx context.Context, p patch.Patch) {
	host, err := os.OpenRoot(p.Root)
	if err != nil || b.Config.Outline == nil {
		return // the patch could not be applied either
	}
	defer func() { _ = host.Close() }()
	ctx, cancel := context.WithTimeout(ctx, compareTimeout)
	defer cancel()
	for i, file := range p.Files {
		if file.IsText() {
			continue
		}
		name := file.Path
		for _, suffix := range databaseLogs {
			name = strings.TrimSuffix(name, suffix)
		}
		if !b.Container.Shows(name, false) {
			p.Files[i].Unread = "its database is not one of the session's files"
			continue
		}
		before, after, err := versions(host, p, name)
		var was, now surface.Outline
		if err == nil {
			was, err = b.Config.Outline(ctx, before)
		}
		if err == nil {
			now, err = b.Config.Outline(ctx, after)
		}
		switch {
		case ctx.Err() != nil:
			p.Files[i].Unread = "reading the patch's files takes more than " + compareTimeout.String()
		case err != nil:
			p.Files[i].Unread = fault.From(err).Message
		case now.Of != "" || was.Of != "" && len(after.Data) == 0:
			p.Files[i].Outlines = &patch.Outlines{Of: cmp.Or(now.Of, was.Of), Old: was.Text, New: now.Text}
		}
	}
}

// versions returns a file with its logs, before and after a patch.
func versions(host *os.Root, p patch.Patch, name string) (before, after surface.Document, err error) {
	before.Logs, after.Logs = map[string][]byte{}, map[string][]byte{}
	for _, suffix := range append([]string{""}, databaseLogs...) {
		var file patch.File
		if i := slices.IndexFunc(p.Files, func(f patch.File) bool { return f.Path == name+suffix }); i >= 0 {
			file = p.Files[i]
		} else if file.Old, err = patch.Read(host, name+suffix, patch.MaxSize); err != nil {
			return before, after, fault.New(fault.NotActionable, "%v", err)
		} else {
			file.New = file.Old
		}
		if suffix == "" {
			before.Data, after.Data = file.Old.Bytes(), file.New.Bytes()
		} else {
			before.Logs[suffix], after.Logs[suffix] = file.Old.Bytes(), file.New.Bytes()
		}
	}
	return before, after, nil
}
