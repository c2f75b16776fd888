package document

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/surface"
	"interlock/internal/surface/program"
)

const cursorPrefix = "line-"

// View returns one page of a text, by the query's Find and Cursor. Mask sees each line before find does, so that find cannot probe what it hides.
func View(text string, q surface.Query, mask func(string) string) (surface.View, error) {
	texts := program.Lines(text)
	for i := range texts {
		texts[i] = mask(texts[i])
	}
	if len(texts) == 0 {
		return surface.View{Lines: program.Plain("(the file is empty)")}, nil
	}
	if q.Find != "" {
		texts = slices.DeleteFunc(texts, func(line string) bool { return !program.Contains(line, q.Find) })
	}
	if len(texts) == 0 {
		return surface.View{Lines: program.Plain("(nothing matches)")}, nil
	}
	lines, first := program.Plain(texts...), 0
	if q.Cursor != "" {
		var err error
		if first, err = strconv.Atoi(strings.TrimPrefix(q.Cursor, cursorPrefix)); err != nil || first < 0 || first >= len(lines) {
			return surface.View{}, fault.New(fault.InvalidAction, "%q is not a cursor of that file", fault.Clip(q.Cursor, 40)).
				Next("Repeat the call that returned it, with the same download and find.")
		}
	}
	const noteSize = 200
	end := first
	for room := surface.Budget - noteSize; end < len(lines) && len(lines[end].Text) < room; end++ {
		room -= len(lines[end].Text) + 1
	}
	view := surface.View{Lines: lines[first:end]}
	if end < len(lines) {
		view.Cursor = cursorPrefix + strconv.Itoa(end)
		view.Lines = append(view.Lines, surface.Line{Text: fmt.Sprintf("(%d more lines: repeat this call with cursor %q)", len(lines)-end, view.Cursor)})
	}
	return view, nil
}
