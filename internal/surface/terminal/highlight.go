package terminal

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"slices"
	"strings"
	"unicode"

	uv "github.com/charmbracelet/ultraviolet"
)

const (
	maxMarks = 16
	// rareRows is on how few rows a style must be to stand out. One that is on more is decoration, such as an editor's syntax colours.
	rareRows = 3
	// legendKeys is how many highlights make a row a legend of keys, in which none is chosen.
	legendKeys = 5
	reversed   = "highlighted"
)

// A grid is a screen's cells, by row and column.
type grid [rows][columns]cell

// A cell has its text, and names for its background and its lettering. Both are "" for the terminal's own.
type cell struct{ text, background, lettering string }

func cellOf(c *uv.Cell, text string) cell {
	lettering := []string{colourName(c.Style.Fg)}
	if c.Style.Attrs&uv.AttrBold != 0 {
		lettering = append(lettering, "bold")
	}
	if c.Style.Underline != uv.UnderlineNone {
		lettering = append(lettering, "underlined")
	}
	background := ""
	if c.Style.Attrs&uv.AttrReverse != 0 {
		background = reversed
	} else if c.Style.Bg != nil {
		background = "highlighted on " + colourName(c.Style.Bg)
	}
	return cell{text, background, strings.TrimSpace(strings.Join(lettering, " "))}
}

// colourName returns the nearest of the eight that terminals began with.
func colourName(c color.Color) string {
	if c == nil {
		return ""
	}
	r, g, b, _ := c.RGBA()
	brightest, index := max(r, g, b), 0
	for i, part := range []uint32{r, g, b} {
		if brightest > 0x3000 && part > brightest*3/5 {
			index |= 1 << i
		}
	}
	if index == 7 && brightest < 0xa000 {
		return "grey"
	}
	return []string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}[index]
}

func isWord(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// A mark is a stretch of one row that stands out.
type mark struct {
	style           string
	row, start, end int
}

func (g *grid) text(m mark) string {
	var text strings.Builder
	for _, c := range g[m.row][m.start:m.end] {
		text.WriteString(c.text)
	}
	return text.String()
}

// stretches returns the text of each style, row by row. Blanks neither begin, end nor part one.
func (g *grid) stretches(styleOf func(cell) string) (found []mark) {
	const frame = "frame"
	for y, row := range g {
		for x, c := range row {
			switch last := len(found) - 1; {
			case c.text == " ":
			case c.text >= "─" && c.text <= "▟": // a frame parts them, and is no text
				found = append(found, mark{style: frame, row: y})
			case last >= 0 && found[last].row == y && (c.text == "" || found[last].style == styleOf(c)): // a wide character's second half has no text
				found[last].end = x + 1
			default:
				found = append(found, mark{styleOf(c), y, x, x + 1})
			}
		}
	}
	return slices.DeleteFunc(found, func(m mark) bool { return m.style == frame })
}

// spread returns on how many rows each style is.
func (g *grid) spread(styleOf func(cell) string) map[string]int {
	counts := map[string]int{}
	for _, row := range g {
		seen := map[string]bool{"": true}
		for _, c := range row {
			if style := styleOf(c); !seen[style] {
				seen[style], counts[style] = true, counts[style]+1
			}
		}
	}
	return counts
}

// usual returns the style that has the most text, among those that are not rare.
func usual(marks []mark, spread map[string]int) (found string) {
	amount := map[string]int{}
	for _, m := range marks {
		amount[m.style] += m.end - m.start
	}
	for _, style := range slices.Sorted(maps.Keys(amount)) {
		if amount[style] > amount[found] && spread[style] > rareRows && style != reversed {
			found = style
		}
	}
	return found
}

func backgroundOf(c cell) string { return c.background }

func letteringOf(c cell) string {
	if c.text == " " {
		return ""
	}
	return c.lettering
}

// highlights are the words whose background is not their panel's, nor the screen's. A menu's choice is one.
func (g *grid) highlights() []mark {
	wallpaper := g[rows/2][0].background
	if wallpaper != g[rows/2-2][0].background || wallpaper != g[rows/2+2][0].background {
		wallpaper = ""
	}
	marks := slices.DeleteFunc(g.stretches(backgroundOf), func(m mark) bool {
		onWallpaper := m.style == wallpaper && !slices.ContainsFunc(g[m.row][:m.start], func(c cell) bool { return c.background != wallpaper })
		return onWallpaper || !isWord(g.text(m))
	})
	panel := usual(marks, g.spread(backgroundOf))
	marks = slices.DeleteFunc(marks, func(m mark) bool { return m.style == panel })
	var inRow [rows]int
	for _, m := range marks {
		inRow[m.row]++
	}
	return slices.DeleteFunc(marks, func(m mark) bool { return inRow[m.row] >= legendKeys })
}

// colours are the words in a colour of status. Where nothing is highlighted, so that lettering may show a choice, they are also those whose lettering is rare.
// A part of a word, such as a menu's shortcut, is not one.
func (g *grid) colours(highlights []mark) []mark {
	marks := slices.DeleteFunc(g.stretches(letteringOf), func(m mark) bool {
		row := g[m.row]
		return m.end-m.start < 2 || !isWord(g.text(m)) || m.start > 0 && isWord(row[m.start-1].text) || m.end < columns && isWord(row[m.end].text)
	})
	spread := g.spread(letteringOf)
	plain := usual(marks, spread)
	return slices.DeleteFunc(marks, func(m mark) bool {
		isHighlighted := slices.ContainsFunc(highlights, func(h mark) bool { return h.row == m.row && h.start <= m.start && m.end <= h.end })
		switch colour, _, _ := strings.Cut(m.style, " "); {
		case m.style == "" || m.style == plain || m.style == "black" || m.style == "white":
			return true
		case colour == "red" || !isHighlighted && (colour == "yellow" || colour == "green"):
			return false
		}
		return len(highlights) > 0 || spread[m.style] > rareRows
	})
}

// describe quotes a mark only from a row that is shown as it is, since part of a masked text would not be known for one.
func (g *grid) describe(marks []mark, shown []string) (lines []string) {
	for _, m := range marks[:min(len(marks), maxMarks)] {
		line := fmt.Sprintf("%s: row %d, columns %d to %d", cmp.Or(m.style, "highlighted"), m.row+1, m.start+1, m.end)
		if m.row < len(shown) && shown[m.row] == strings.TrimRight(g.text(mark{row: m.row, end: columns}), " ") {
			line = fmt.Sprintf("%s: row %d, %q", cmp.Or(m.style, "highlighted"), m.row+1, g.text(m))
		}
		lines = append(lines, line)
	}
	if len(marks) > maxMarks {
		lines = append(lines, fmt.Sprintf("(%d more are highlighted or coloured)", len(marks)-maxMarks))
	}
	return lines
}
