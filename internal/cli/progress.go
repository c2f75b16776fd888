package cli

import (
	"os"
	"sync"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress draws a bar on a terminal, and elsewhere prints a line for each tenth.
func progress(total int, unit string) func(done int) {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		bar := sync.OnceValue(func() *progressbar.ProgressBar { return progressbar.Default(int64(total), unit) })
		return func(done int) { _ = bar().Set(done) }
	}
	tenths := 0
	return func(done int) {
		if total > 1 && done*10/total > tenths {
			tenths = done * 10 / total
			warn("%d of %d %s", done, total, unit)
		}
	}
}
