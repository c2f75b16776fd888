package alert

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"interlock/internal/fault"
	"interlock/internal/lib/pulse"
)

const (
	// messageGap keeps to Slack's limit of one message a second.
	messageGap = time.Second
	// closingTime is how long a process that is stopping tries to send what is left.
	closingTime = 5 * time.Second
	maxLines    = 10
	maxLine     = 200
	maxURLs     = 100
)

// quietTimes are how long alerts of one kind gather after each message of a run. The first goes at once.
var quietTimes = []time.Duration{10 * time.Second, 30 * time.Second, time.Minute}

// A batch gathers one tenant's alerts of one kind.
type batch struct {
	kind, tenant string
	count        int
	lines        []line
	urls         []string
	// sent counts the messages of this run, and due is the earliest time for the next.
	sent int
	due  time.Time
}

type line struct {
	text  string
	count int
}

func (b *batch) add(a Alert) {
	if b.count == 0 && time.Now().After(b.due) {
		b.sent = 0
	}
	if b.count++; len(b.urls) < maxURLs && !slices.Contains(b.urls, a.URL) {
		b.urls = append(b.urls, a.URL)
	}
	text := fault.Clip(a.Text, maxLine)
	if i := slices.IndexFunc(b.lines, func(l line) bool { return l.text == text }); i >= 0 {
		b.lines[i].count++
	} else if len(b.lines) < maxLines {
		b.lines = append(b.lines, line{text, 1})
	}
}

// take empties the batch into one alert. Several lead to the inbox.
func (b *batch) take(inbox string) Alert {
	a := Alert{Kind: b.kind, Tenant: b.tenant, Text: b.lines[0].text, URL: b.urls[0]}
	if b.count > 1 {
		var details strings.Builder
		rest := b.count
		for _, l := range b.lines {
			fmt.Fprintf(&details, "\n• %d × %s", l.count, l.text)
			rest -= l.count
		}
		if rest > 0 {
			fmt.Fprintf(&details, "\n• %d others", rest)
		}
		a.Text, a.Details, a.URL, a.Count, a.URLs = fmt.Sprintf("%d more things need a person", b.count), details.String(), inbox, b.count, b.urls
		if b.sent == 0 {
			a.Text = strings.Replace(a.Text, " more", "", 1)
		}
	}
	*b = batch{kind: b.kind, tenant: b.tenant, sent: b.sent + 1, due: time.Now().Add(quietTimes[min(b.sent, len(quietTimes)-1)])}
	return a
}

// Send delivers an alert in the background: at once, or with others of its kind if one was sent lately.
func (a *Alerter) Send(alert Alert) {
	if !a.Enabled() {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	i := slices.IndexFunc(a.batches, func(b *batch) bool { return b.kind == alert.Kind && b.tenant == alert.Tenant })
	if i < 0 {
		i, a.batches = len(a.batches), append(a.batches, &batch{kind: alert.Kind, tenant: alert.Tenant})
	}
	a.batches[i].add(alert)
	if a.added.Fire(); !a.sending {
		a.sending = true
		a.work.Go("sending alerts", a.sendAll)
	}
}

// next takes the alert that is due first, or says how long until then. With neither, the sender must end.
func (a *Alerter) next(hurry bool) (alert *Alert, wait time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	waiting := slices.DeleteFunc(slices.Clone(a.batches), func(b *batch) bool { return b.count == 0 })
	if a.sending = len(waiting) > 0; !a.sending {
		return nil, 0
	}
	first := slices.MinFunc(waiting, func(x, y *batch) int { return x.due.Compare(y.due) })
	if wait = time.Until(first.due); wait > 0 && !hurry {
		return nil, wait
	}
	return new(first.take(a.console + "/")), 0
}

// sendAll sends until nothing waits. When the process stops, it sends what has gathered without waiting for more.
func (a *Alerter) sendAll(process context.Context) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(process))
	defer cancel()
	go func() {
		select {
		case <-process.Done():
			pulse.Sleep(ctx, closingTime)
			cancel()
		case <-ctx.Done():
		}
	}()
	for {
		added := a.added.Next()
		switch alert, wait := a.next(process.Err() != nil); {
		case alert != nil:
			pulse.Sleep(ctx, time.Until(a.lastSent.Add(messageGap)))
			if err := a.notify(ctx, *alert); err != nil {
				slog.Warn("an alert could not be sent; what it was about is in the inbox", "event", alert.Kind, "error", err)
			}
			a.lastSent = time.Now()
		case wait == 0:
			return nil
		default:
			select {
			case <-added:
			case <-time.After(wait):
			case <-process.Done():
			}
		}
	}
}
