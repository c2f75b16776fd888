package gate

import (
	"context"
	"io"
	"net"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/gate/upstream"
	"interlock/internal/policy"
)

const maxRelayed = 16

// Relay passes the listener's connections on to a declared host and port. Their bytes cannot be
// judged, so a switch that stops writes cuts them.
func (g *Gate) Relay(listener net.Listener, address string) {
	room := make(chan struct{}, maxRelayed)
	go func() {
		for {
			room <- struct{}{}
			inside, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				if err := g.relay(inside, address); err != nil {
					g.refused(Refusal{URL: "tcp://" + address, Fault: fault.From(err)})
				}
				_ = inside.Close()
				<-room
			}()
		}
	}()
}

func (g *Gate) relay(inside net.Conn, address string) error {
	origin := change.RawOrigin(address)
	ctx, done := g.stream(g.life, g.config.Target, origin, true)
	defer done()
	if err := g.config.Record(ctx, Event{Verdict: policy.Pass.String(), Rule: policy.RuleConnect, Method: "CONNECT", URL: "tcp://" + address, Origin: origin}); err != nil {
		return err
	}
	outside, err := g.config.Network.Admitting(g.config.Target.PrivateRanges()).Dial(ctx, address)
	if err != nil {
		return upstream.Explain(address, err)
	}
	context.AfterFunc(ctx, func() { _, _ = inside.Close(), outside.Close() })
	go func() {
		_, _ = io.Copy(outside, inside)
		done()
	}()
	_, _ = io.Copy(inside, outside)
	return nil
}
