package mcp

import (
	"context"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/internal/server/toolset"
)

const progressInterval = time.Second

// reportProgress counts the seconds of a slow call for a client that asked, which may then put off its time-out.
// No report is sent once stop has returned.
func (x exchange) reportProgress(ctx context.Context, tool toolset.Tool) (stop func()) {
	report := sdk.ProgressNotificationParams{ProgressToken: x.request.Params.GetProgressToken(), Message: "Working"}
	if report.ProgressToken == nil {
		return func() {}
	}
	if tool.Name == x.set.Wait {
		report.Message = "Waiting for the write to be approved, sent and read back"
	}
	done := make(chan struct{})
	var reporting sync.WaitGroup
	reporting.Go(func() {
		for tick := time.Tick(progressInterval); ; {
			select {
			case <-done:
				return
			case <-tick:
				report.Progress++
				_ = x.request.Session.NotifyProgress(ctx, new(report)) // the call goes on without its client
			}
		}
	})
	return func() {
		close(done)
		reporting.Wait()
	}
}
