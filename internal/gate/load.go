package gate

import (
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/policy"
)

// Limits on the requests of one session's pages.
const (
	maxInFlight       = 1000
	requestsPerSecond = 1000
	requestBurst      = 10_000
	// memoryBudget is for the requests that are being read, forwarded or held.
	memoryBudget = 96 << 20
)

// A load is how much a session is asking of its gate.
type load struct {
	inFlight  atomic.Int64
	memory    atomic.Int64
	arrivals  *rate.Limiter
	recording rate.Sometimes
}

func newLoad() *load {
	return &load{arrivals: rate.NewLimiter(requestsPerSecond, requestBurst), recording: rate.Sometimes{Interval: time.Second}}
}

// admit counts a request as in flight, even one that it refuses.
func (l *load) admit() *fault.Error {
	switch {
	case l.inFlight.Add(1) > maxInFlight:
		return fault.New(fault.LimitReached, "the page has more than %d requests open, and the rest were dropped", maxInFlight).Next("Leave the page.")
	case !l.arrivals.Allow():
		return fault.New(fault.LimitReached, "the page makes more than %d requests a second, and the rest were dropped", requestsPerSecond).Next("Leave the page.")
	}
	return nil
}

// A reservation is one request's part of its session's memory budget.
type reservation struct {
	load *load
	size int64
}

var errOverBudget = fmt.Errorf("the page has more than %d MiB of requests open or held", memoryBudget>>20)

func (r *reservation) growTo(size int64) error {
	more := max(size-r.size, 0)
	if r.load.memory.Add(more) > memoryBudget && more > 0 {
		r.load.memory.Add(-more)
		return errOverBudget
	}
	r.size += more
	return nil
}

func (r *reservation) release() {
	r.load.memory.Add(-r.size)
	r.size = 0
}

// shed refuses a request unread. Only one a second is recorded, or a flood would fill the store instead.
func (g *Gate) shed(w http.ResponseWriter, incoming *http.Request, excess *fault.Error) {
	r := wire.Request{Method: incoming.Method, Header: incoming.Header}
	g.load.recording.Do(func() {
		r.URL, _ = wire.ParseURL(addressOf(incoming)) // it is refused either way
		_ = g.config.Record(incoming.Context(), g.eventOf(r, policy.Decision{Verdict: policy.Drop, Rule: "flood"}))
		g.report(r, excess)
	})
	decline(w, r, http.StatusServiceUnavailable)
}

// A boundedBody fails once its size limit is reached.
type boundedBody struct {
	io.Reader
	left     int64
	exceeded func() error
}

func (b *boundedBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if int64(n) > b.left {
		n, err = int(b.left), b.exceeded()
	}
	b.left -= int64(n)
	return n, err
}

// bounded cuts off a response at the target's limit for it, and tells the agent.
func (g *Gate) bounded(r wire.Request, header http.Header, body io.Reader) io.Reader {
	limit := g.config.Target.MaxResponse(r, isEventStream(header))
	return &boundedBody{Reader: body, left: limit, exceeded: func() error {
		// The request holds real secrets by now, so only its origin is reported.
		origin := wire.Request{Method: http.MethodGet, URL: wire.URL{Scheme: r.URL.Scheme, Host: r.URL.Host, Port: r.URL.Port}}
		cut := fault.New(fault.LimitReached, "an answer from %s was cut off at %d bytes", r.URL.Origin(), limit).
			Next("A grant's max_response sets that limit.")
		g.report(origin, cut)
		return cut
	}}
}
