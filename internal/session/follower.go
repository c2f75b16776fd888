package session

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/reread"
	"interlock/internal/change/story"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
)

// A follower is what package effect gets of a write's story. It is used from the goroutine that sends the write.
type follower struct {
	*env
	reader *rereader // nil on a surface that has no pages
	story  story.Story
	fields []change.Field
	// pages led to the write, which was made on the page madeOn. Document is the key of the JSON that it may replace.
	pages            []string
	madeOn, document string
	isMessage        bool
}

func (f follower) Changes(edits []change.Edit) []api.Change {
	return f.story.Edited(f.fields, edits).Changes(f.fields, f.redactText)
}

func (f follower) BeginReread(ctx context.Context, edits []change.Edit) effect.Reread {
	s := f.story.Edited(f.fields, edits)
	if f.reader == nil || f.pages == nil || !s.Checkable() {
		return nil
	}
	ctx, cancel := f.whileAlive(ctx)
	defer cancel()
	free := f.reader.take(ctx, f.pages)
	if free == nil {
		return nil
	}
	var check *reread.Check
	defer func() {
		if check == nil {
			free()
		}
	}()
	ctx, cancelTimeout := context.WithTimeout(ctx, beginTimeout)
	defer cancelTimeout()
	live := f.isMessage && f.pages[0] == f.madeOn && !slices.ContainsFunc(s.Values, func(v story.Value) bool { return !v.Editor }) && !s.Destroys
	err := f.reader.start(ctx)
	if err == nil {
		err = f.reader.signIn(ctx, s.Values, live)
	}
	if err != nil {
		slog.Warn("a write cannot be reread", "session", f.scope.Session, "error", err)
		return nil
	}
	if live {
		check = reread.BeginLive(s, f.madeOn)
	} else if check = reread.Begin(s, f.pages, f.madeOn, f.reader.loader(ctx, f.document)); check == nil {
		return nil
	}
	return &rereading{f, check, free}
}

// whileAlive returns a context that ends with the session too.
func (e *env) whileAlive(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(e.life.ctx, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

type rereading struct {
	follower
	check *reread.Check
	free  func()
}

func (r *rereading) Close() { r.free() }

func (r *rereading) Judge(ctx context.Context) api.Reread {
	ctx, cancel := r.whileAlive(ctx)
	defer cancel()
	r.awaitPage(ctx)
	found := r.check.Judge(r.reader.loader(ctx, r.document))
	if ctx.Err() != nil { // a page that was cut off shows too little
		return api.Reread{}
	}
	const most = 30
	for _, texts := range []*[]string{&found.Found, &found.Missing, &found.Pages} {
		*texts = (*texts)[:min(len(*texts), most)]
		for i, text := range *texts {
			(*texts)[i] = fault.Clip(r.broker.Redact(r.broker.RedactURL(text)), 500)
		}
	}
	cells := found.Record
	found.Record = map[string]string{}
	for head, cell := range cells {
		if cell = r.redactText(head, r.broker.RedactURL(cell)); head != "url" || len(cell) > 200 {
			cell = fault.Clip(cell, 60)
		}
		found.Record[fault.Clip(r.redactText("", head), 40)] = cell
	}
	return found
}

// awaitPage lets the session's own page follow the write's redirect first, or the reader would get its one-time message.
func (r *rereading) awaitPage(ctx context.Context) {
	const redirectTime, longest = 30 * time.Millisecond, 500 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, longest)
	defer cancel()
	for pulse.Sleep(ctx, redirectTime) {
		if !r.gate.Navigates() {
			return
		}
	}
}
