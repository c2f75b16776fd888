package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"interlock/internal/cli/screen"
)

func printable(text string) string { return screen.Printable(text) }

func say(format string, args ...any) { screen.Say(format, args...) }

func warn(format string, args ...any) { screen.Warn(format, args...) }

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// table lays out a line for each item under a header, whose cells are parted by tabs.
func table[T any](items []T, none, header string, cells func(T) []string) string {
	if len(items) == 0 {
		return none
	}
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(w, header)
	for _, item := range items {
		row := cells(item)
		for i := range row {
			row[i] = strings.Join(strings.Fields(row[i]), " ")
		}
		_, _ = fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	_ = w.Flush()
	return text.String()
}
