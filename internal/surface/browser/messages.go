package browser

import (
	"encoding/json"
	"slices"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

const maxPassing = 6

// passingMessages are what pages have announced since the last view. The browser's mutex guards them.
type passingMessages struct {
	list []passingMessage
	// private is set while a person has the controls, since a message may repeat what they typed.
	private bool
}

// A passingMessage has the lines that a view would have had for it.
type passingMessage struct {
	Lines []string
	Signs []surface.Sign
}

func (p *passingMessages) add(logged string) {
	var m passingMessage
	if p.private || json.Unmarshal([]byte(logged), &m) != nil {
		return
	}
	p.list = slices.DeleteFunc(p.list, func(earlier passingMessage) bool { return slices.Equal(earlier.Lines, m.Lines) })
	p.list = append(p.list[max(0, len(p.list)+1-maxPassing):], m)
}

// resume is for an action. What came before a policy's step, as in a login, is not for the agent.
func (p *passingMessages) resume(isStep bool) {
	if p.private = false; isStep {
		p.list = nil
	}
}

// tellPassing tells of the messages that neither this view nor the last has, and returns their signs.
func (b *Browser) tellPassing(view surface.View) (signs []surface.Sign) {
	b.mu.Lock()
	defer b.mu.Unlock()
	shown := view.Text()
	for _, m := range b.passing.list {
		if slices.ContainsFunc(m.Lines, func(line string) bool { return !strings.Contains(shown, line) && !b.lingered(line) }) {
			b.notice("message", "the page showed this, and it is not in the view: %s", fault.Clip(strings.Join(m.Lines, " "), 700))
			signs = append(signs, m.Signs...)
		}
	}
	b.passing = passingMessages{}
	return signs
}

// lingered reports whether the last view had the line, as it has when a message fades out after it.
func (b *Browser) lingered(line string) bool {
	return slices.ContainsFunc(b.last.Lines, func(l surface.Line) bool { return strings.Contains(l.Text, line) })
}
