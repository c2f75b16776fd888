package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

const maxProblems = 15

// problems are what has gone wrong in a tab's page. The browser's mutex guards them.
type problems struct {
	// page is how the page's own request went, and next that of the one which may replace it.
	page, next pageAnswer
	failed     []requestProblem
	// scripts is not nil while Chromium repeats the errors that it has kept.
	scripts []scriptProblem
}

type pageAnswer struct {
	loader  cdp.LoaderID
	status  int
	failure string
}

type requestProblem struct{ what, url string }

type scriptProblem struct{ text, place string }

// note takes an event of the network, with the request that it is about if that is tracked.
func (p *problems) note(method string, e event, r *request, isPage bool) {
	if r == nil || method != "Network.responseReceived" && method != "Network.loadingFailed" || e.Canceled {
		return
	}
	if isPage {
		if p.next.loader != r.loader {
			p.next = pageAnswer{loader: r.loader}
		}
		p.next.status, p.next.failure = cmp.Or(e.Response.Status, p.next.status), e.ErrorText
		return
	}
	why := cmp.Or(e.BlockedReason, e.ErrorText)
	if e.Response.Status >= http.StatusBadRequest {
		why = statusText(e.Response.Status)
	}
	if found := (requestProblem{fmt.Sprintf("failed-request %s %q", r.method, why), r.url}); why != "" && !slices.Contains(p.failed, found) {
		p.failed = append(p.failed[max(0, len(p.failed)+1-maxProblems):], found)
	}
}

func (p *problems) pageReplaced(loader cdp.LoaderID) {
	if p.page, p.failed = (pageAnswer{}), nil; p.next.loader == loader {
		p.page = p.next
	}
}

func statusText(status int) string {
	return strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))
}

// noteScript takes Runtime.exceptionThrown and Runtime.consoleAPICalled.
func (b *Browser) noteScript(m message) {
	type value struct {
		Value       any
		Description string
	}
	var e struct {
		Type             string
		Args             []value
		ExceptionDetails *struct {
			Text, URL  string
			LineNumber int
			Exception  value
		}
	}
	if json.Unmarshal(m.Params, &e) != nil || e.Type != "error" && e.ExceptionDetails == nil {
		return
	}
	var found scriptProblem
	if thrown := e.ExceptionDetails; thrown != nil {
		e.Args = []value{{Description: thrown.Text}, thrown.Exception}
		found.place = fmt.Sprintf(" line=%d url=%q", thrown.LineNumber+1, fault.Clip(withoutQuery(thrown.URL), 200))
	}
	for _, arg := range e.Args {
		text, _ := arg.Value.(string)
		first, _, _ := strings.Cut(cmp.Or(text, arg.Description), "\n") // the rest is a stack
		found.text = strings.TrimSpace(found.text + " " + first)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if t := b.sessions[m.Session]; t != nil && t.problems.scripts != nil && !slices.Contains(t.problems.scripts, found) {
		t.problems.scripts = append(t.problems.scripts[max(0, len(t.problems.scripts)+1-maxProblems):], found)
	}
}

// opaque matches what may be a token, which a script can print though no request has carried it.
var opaque = regexp.MustCompile(`[\w+/=.~-]*\d[\w+/=.~-]*|[\w+/=-]{28,}`)

// problemLines lists the page's failed requests and its scripts' errors.
func (b *Browser) problemLines(ctx context.Context, t *tab) (lines []surface.Line, err error) {
	b.mu.Lock()
	t.problems.scripts = []scriptProblem{}
	b.mu.Unlock()
	// It is on only for this moment, since pages can detect it.
	_, err = call(ctx, t, t.session, runtime.Enable, cdp.Empty{})
	post(t, runtime.Disable, cdp.Empty{})
	b.mu.Lock()
	requests, scripts := slices.Clone(t.problems.failed), t.problems.scripts
	t.problems.scripts = nil
	for _, r := range t.requests {
		if b.config.Exit.Relays(r.method, r.url) && len(requests) < 2*maxProblems {
			requests = append(requests, requestProblem{"open-request " + r.method, r.url})
		}
	}
	b.mu.Unlock()
	var texts []string
	for _, r := range requests {
		if len(b.config.Mask) > 0 || len(r.url) > 300 { // a token that is cut short could no longer be masked
			r.url = withoutQuery(r.url)
		}
		texts = append(texts, fmt.Sprintf("%s url=%q", r.what, fault.Clip(r.url, 300)))
	}
	for _, s := range scripts {
		if err == nil {
			s.text, err = b.maskedError(ctx, t, s.text)
		}
		texts = append(texts, fmt.Sprintf(surface.ScriptError+"%q%s", fault.Clip(s.text, 300), s.place))
	}
	if err != nil {
		return nil, err
	}
	for _, text := range texts {
		lines = append(lines, surface.Line{Text: text})
	}
	return lines, nil
}

var errorKind = regexp.MustCompile(`^(Uncaught )?(\(in promise\) )?([A-Z][a-z]+)*Error\b`)

// maskedError hides what a script may have printed of passwords and tokens. A mask's selector
// cannot be applied to it, so on a target with one only the error's kind is left.
func (b *Browser) maskedError(ctx context.Context, t *tab, text string) (string, error) {
	const shortestToken = 16
	if len(b.config.Mask) > 0 {
		return strings.TrimSpace(errorKind.FindString(text) + " (its text is masked)"), nil
	}
	if b.config.Private != nil {
		for _, private := range b.config.Private() {
			text = strings.ReplaceAll(text, private, "••••")
		}
	}
	err := t.inMain(ctx, func(w *world) error { return w.call(ctx, &text, "hideSecrets", text) })
	return opaque.ReplaceAllStringFunc(text, func(run string) string {
		if len(run) < shortestToken {
			return run
		}
		return "••••"
	}), err
}

// explain says why a page is an error or shows nothing, above what it does show.
func (b *Browser) explain(ctx context.Context, t *tab, blank bool) (lines []surface.Line, err error) {
	b.mu.Lock()
	answer, opened := t.problems.page, strings.HasPrefix(t.url, "http")
	b.mu.Unlock()
	say := func(format string, args ...any) {
		lines = append(lines, surface.Line{Text: fmt.Sprintf(format, args...)})
	}
	switch {
	case answer.status >= http.StatusBadRequest:
		say("(the page was answered with HTTP %s)", statusText(answer.status))
	case answer.failure != "":
		say("(the page could not be loaded: %s)", answer.failure)
	case blank && opened:
		found, err := b.problemLines(ctx, t)
		if found == nil {
			say("(the page shows no text or controls, and nothing has failed; it may still be loading, or be only a picture)")
			return lines, err
		}
		say("(the page shows no text or controls; these may be why)")
		return append(lines, found...), nil
	}
	return lines, nil
}
