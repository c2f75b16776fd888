package console

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// A diffLine is one line of a long text's changes. Its mark is +, -, a space, or @ between parts.
type diffLine struct{ Mark, Class, Text string }

// longText is the length from which a change is easier to read than the whole.
const longText = 200

func diffOf(was, now string) []diffLine {
	was, now = asEntered(was), asEntered(now)
	if was == "" || was == now || max(len(was), len(now)) < longText && !strings.Contains(was, "\n") {
		return nil
	}
	return diffLines(strings.SplitN(udiff.Unified("", "", was+"\n", now+"\n"), "\n", 3)[2])
}

// diffLines reads the hunks of a unified diff.
func diffLines(hunks string) (lines []diffLine) {
	for line := range strings.Lines(hunks) {
		if line[0] != '@' {
			lines = append(lines, diffLine{line[:1], map[byte]string{'+': "good", '-': "bad"}[line[0]], strings.TrimSuffix(line[1:], "\n")})
		} else if lines != nil {
			lines = append(lines, diffLine{" ", "quiet", "⋯"})
		}
	}
	return lines
}
