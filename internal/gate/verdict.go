package gate

import (
	"cmp"
	"io"
	"strings"
	"time"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/gate/refusal"
)

const (
	// maxVerdict is how much of an answer is searched for the app's refusal, and verdictTimeout how long that is waited for.
	maxVerdict     = 1 << 20
	verdictTimeout = 2 * time.Second
)

// readVerdict notes in the response whether the app refused the write, and in what words. It returns the answer's body, whole.
func (h *Held) readVerdict(a answer, response *change.Response) io.Reader {
	reply := refusal.Reply{Status: a.status, ContentType: a.header.Get("Content-Type"), Posted: h.change.Fields, Screen: h.screen}
	body := a.body
	if a.status/100 != 3 && !isEventStream(a.header) {
		start := readAhead(a.body)
		select {
		case <-start.done:
			reply.Body = start.data
		case <-time.After(verdictTimeout):
		}
		body = io.MultiReader(start, a.body)
	}
	var words string
	response.Refused, words = refusal.Of(reply)
	if len(h.gate.config.Target.Mask) > 0 { // only the page can tell which of them a mask covers
		return body
	}
	for _, f := range h.change.Fields { // an app may quote what it was sent
		if (f.Masked || f.Private) && f.Value != "" {
			words = strings.ReplaceAll(words, f.Value, change.Mask)
		}
	}
	response.Message = fault.Clip(h.gate.config.Broker.Redact(words), 500)
	return body
}

// An earlyPart is the start of a body, read in the background.
type earlyPart struct {
	done chan struct{}
	data []byte
	err  error
	read int
}

func readAhead(body io.Reader) *earlyPart {
	p := &earlyPart{done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.data, p.err = io.ReadAll(io.LimitReader(body, maxVerdict))
	}()
	return p
}

func (p *earlyPart) Read(into []byte) (int, error) {
	<-p.done
	if p.read == len(p.data) {
		return 0, cmp.Or(p.err, io.EOF)
	}
	n := copy(into, p.data[p.read:])
	p.read += n
	return n, nil
}
