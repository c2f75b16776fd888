package session

import (
	"context"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/gate/readback"
	"interlock/internal/policy"
	"interlock/internal/surface"
)

// ReadPage is the page readback. It signs in afresh, in a sandbox of its own,
// and takes no action, so the gate never holds a write for it and none can be sent.
func (h *Host) ReadPage(ctx context.Context, target *policy.Target, source policy.PageSource) (readback.Rows, error) {
	s, err := h.start(ctx, target, h.core.Authority.ReaderScope(target, "Read back "+source.URL))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { s.life.stop("error", "the readback was cut short") })()
	var reading surface.Reading
	err = h.finishTurn(s, &api.Result{}, func(ctx context.Context, s *session) (err error) {
		if err = s.login.signIn(ctx); err == nil {
			err = s.pipeline.goTo(ctx, source.URL)
		}
		if err == nil {
			err = s.pipeline.waitFor(ctx, source.Shows, 3)
		}
		if err == nil {
			reading, err = s.surface.Read(ctx, surface.Extract{Rows: source.Rows, Fields: source.Fields})
		}
		return err
	})
	s.life.stop("done", "the page was read")
	<-s.life.stopped
	if err != nil {
		return nil, fault.New(fault.Unreachable, "the readback could not read %s: %v", source.URL, err).Next("Check the readback's page in the policy.")
	}
	return reading.Records, nil
}
