package program

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"interlock/internal/fault"
	"interlock/internal/policy/signs"
	"interlock/internal/surface"
)

const (
	// pageBudget leaves space for the note of what was left out.
	pageBudget = surface.Budget - 200
	maxLine    = 2000
)

// Lines splits text into lines that can steer no terminal.
func Lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n")), "\n")
}

// Plain returns lines with no refs. A very long one goes on in the next, so that a page can hold it.
func Plain(texts ...string) (lines []surface.Line) {
	for _, text := range texts {
		for len(text) > maxLine {
			end := maxLine
			for end > maxLine-utf8.UTFMax && !utf8.RuneStart(text[end]) {
				end--
			}
			lines, text = append(lines, surface.Line{Text: text[:end] + "↩"}), text[end:]
		}
		lines = append(lines, surface.Line{Text: text})
	}
	return lines
}

// Contains is how find and wait match.
func Contains(text, wanted string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(wanted))
}

// Matching returns the lines that have the wanted text.
func Matching(lines []surface.Line, wanted string) []surface.Line {
	if lines = slices.DeleteFunc(slices.Clone(lines), func(l surface.Line) bool { return !Contains(l.Text, wanted) }); len(lines) == 0 {
		return Plain("(nothing matches)")
	}
	return lines
}

func fitting(lines func(func(int, surface.Line) bool), budget int) (count int) {
	for _, line := range lines {
		if budget -= len(line.Text) + 1; budget < 0 {
			break
		}
		count++
	}
	return count
}

func (b *Base) remember(rest []surface.Line) string {
	if len(b.cursors) > 20 { // each may keep a whole file
		clear(b.cursors)
	}
	b.scenes++
	name := fmt.Sprint("c", b.scenes)
	b.cursors[name] = rest
	return name
}

// Page returns as many of the lines as a view may hold, and a cursor for the rest.
func (b *Base) Page(lines []surface.Line) surface.View {
	b.scenes++
	view := surface.View{Lines: lines, Scene: fmt.Sprint(b.scenes)} // columns and diffs do not mix
	if count := fitting(slices.All(lines), pageBudget); count < len(lines) {
		view.Cursor = b.remember(lines[count:])
		view.Lines = slices.Concat(lines[:count], Plain(fmt.Sprintf("(%d more lines: observe with cursor %q)", len(lines)-count, view.Cursor)))
	}
	for kind, passage := range signs.SuspectText(layout.ReplaceAllString(view.Text(), " ")) {
		view.Signs = append(view.Signs, surface.Sign{Kind: kind, Text: fault.Clip(passage, 300)})
	}
	return view
}

// layout matches what may stand between the words of a sentence that goes on in the next line: a line's number, a comment's mark, a quoted line end or a frame.
var layout = regexp.MustCompile(`(?m)^\d+\|\s*(//|#|\*|--)?|\\[nt]|[│║]`)

// Resume returns the page that a cursor stands for.
func (b *Base) Resume(cursor string) (surface.View, error) {
	rest, known := b.cursors[cursor]
	if !known {
		return surface.View{}, fault.New(fault.StaleObservation, "that cursor is unknown, or older than the last action").Next("Observe again without it.")
	}
	return b.Page(rest), nil
}

// Report returns the last job with both ends of its output, and the changes to files.
func (b *Base) Report() []surface.Line {
	const head, tail = 3000, 7000
	lines := Plain(b.Changes()...)
	if b.Job == nil {
		return lines
	}
	status := Plain(b.Job.Status())
	output := Plain(b.Job.Output()...)
	if first, last := fitting(slices.All(output), head), fitting(slices.Backward(output), tail); first+last < len(output) {
		note := fmt.Sprintf("(%d lines are left out: observe with cursor %q)", len(output)-first-last, b.remember(output[first:]))
		output = slices.Concat(output[:first], Plain(note), output[len(output)-last:])
	}
	return slices.Concat(lines, status, output)
}
