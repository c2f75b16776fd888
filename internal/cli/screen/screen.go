// Package screen prints to the user's terminal, and asks them questions.
package screen

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"interlock/internal/fault"
)

// Printable keeps text from a file or a page from steering the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Say prints a line of output.
func Say(format string, args ...any) { fmt.Println(Printable(fmt.Sprintf(format, args...))) }

// Warn prints a line on standard error.
func Warn(format string, args ...any) {
	fmt.Fprintln(os.Stderr, Printable("interlock: "+fmt.Sprintf(format, args...)))
}

// Explain prints why a command failed, and the next step: a fault's hint, or else the command's usage.
func Explain(err error, usage, command string) {
	if f, ok := errors.AsType[*fault.Error](err); ok {
		Warn("%s\n%s", f.Message, f.Hint)
	} else {
		Warn("%v\nUsage: %s\nSee `%s --help`.", err, usage, command)
	}
}

// IsInteractive reports whether a person can be asked.
func IsInteractive() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

// Confirm takes anything but yes for no.
func Confirm(ctx context.Context, question string) bool {
	fmt.Print(Printable(question), " [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}
