package surface

import (
	"slices"
	"strings"
)

// Text returns the whole view.
func (v View) Text() string {
	texts := make([]string, len(v.Lines))
	for i, line := range v.Lines {
		texts[i] = line.Text
	}
	return strings.Join(texts, "\n")
}

// minDiffed is the size under which a whole view is easier to read than its changes.
const minDiffed = 1000

// Since returns what changed since an earlier view, or the whole view if that says it better.
func (v View) Since(earlier View) string {
	whole := v.Text()
	if v.Scene != earlier.Scene || len(whole) < minDiffed {
		return whole
	}
	kept, added := partition(v.Lines, earlier.Lines)
	keptBefore, removed := partition(earlier.Lines, v.Lines)
	if !slices.Equal(kept, keptBefore) { // lines have moved
		return whole
	}
	if len(added)+len(removed) == 0 {
		return "(nothing has changed since the last view; its refs still hold)"
	}
	changes := []string{"(changes since the last view; all else and its refs still hold)"}
	changes = append(changes, v.withParents(added)...)
	var gone []string
	for _, line := range removed {
		if line.Ref == "" {
			changes = append(changes, "- "+line.Text)
		} else if !slices.ContainsFunc(added, func(l Line) bool { return l.Ref == line.Ref }) {
			gone = append(gone, line.Ref)
		}
	}
	if gone != nil {
		changes = append(changes, "- refs "+strings.Join(gone, " "))
	}
	if text := strings.Join(changes, "\n"); len(text) < len(whole)*3/4 {
		return text
	}
	return whole
}

// withParents marks the added lines, and puts each under the unchanged lines that it is indented under in the view.
func (v View) withParents(added []Line) (marked []string) {
	indent := func(l Line) int { return len(l.Text) - len(strings.TrimLeft(l.Text, " ")) }
	var above []Line
	printed := 0 // how many of above are in marked
	for _, line := range v.Lines {
		for len(above) > 0 && indent(above[len(above)-1]) >= indent(line) {
			above = above[:len(above)-1]
		}
		if printed = min(printed, len(above)); len(added) > 0 && line == added[0] {
			for _, parent := range above[printed:] {
				marked = append(marked, "  "+parent.Text)
			}
			marked, added, printed = append(marked, "+ "+line.Text), added[1:], len(above)+1
		}
		above = append(above, line)
	}
	return marked
}

func partition(lines, other []Line) (shared, own []Line) {
	count := map[Line]int{}
	for _, line := range other {
		count[line]++
	}
	for _, line := range lines {
		if count[line]--; count[line] >= 0 {
			shared = append(shared, line)
		} else {
			own = append(own, line)
		}
	}
	return shared, own
}
