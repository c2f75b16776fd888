// Bench times Interlock and three unguarded tools on one browser build and
// prints Interlock's ratio to the best of them. Run it with `make bench`.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"interlock/internal/surface/browser"
)

var (
	runs      = flag.Int("n", 7, "how many runs")
	peersDir  = flag.String("peers", "", "the folder that the peers are installed in")
	surfaces  = flag.Bool("surfaces", false, "time the workspace, the terminal and the desktop instead")
	large     = flag.Bool("large", false, "measure the memory that a 30 MB write takes instead")
	interlock = flag.String("interlock", "bin/interlock", "the binary to measure")
)

// A row is one measure, and what Interlock aims for.
type row struct {
	name, unit string
	target     float64
	// against names the one peer to compare with; if it is empty, the best is used.
	against string
}

const waitingPeer = "playwright fast" // the fastest that waits for the page

const submitRow = "Submit, approve and verify, against a bare submit"

var rows = []row{
	{"Cold start", "ms", 1.25, ""},
	{"Memory on a small page", "MiB", 1.25, ""},
	{"Snapshot of a small page", "ms", 1, ""},
	{"Fill 12 fields", "ms", 1, ""},
	{submitRow, "ms", 2, waitingPeer},
	{"Click + observe", "ms", 0.5, waitingPeer},
	{"Click, until the result is seen", "ms", 1, ""},
	{"Open a small page", "ms", 1, ""},
	{"Open a small page, straight after another call", "ms", 1, ""},
	{"Navigate + snapshot, 2,000 rows", "ms", 0.4, ""},
	{"Snapshot of 2,000 rows", "ms", 0.05, ""},
	{"Find the last of 2,000 rows", "ms", 0.1, ""},
	{"Memory after 2,000 rows", "MiB", 0.75, ""},
	{"Size of that snapshot", "kB", 0, ""},
	{"Tool list", "kB", 0, ""},
}

func main() {
	flag.Parse()
	chromium, err := browser.Find(os.Getenv("INTERLOCK_BROWSER"))
	if err != nil {
		log.Fatal(err)
	}
	// A peer's daemon then stays our descendant, so that it is measured and ended.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		log.Fatal(err)
	}
	if *large {
		reportLargeWrites()
		return
	}
	if *surfaces {
		reportSurfaces()
		return
	}
	samples := map[string]map[string][]float64{}
	for run := range *runs {
		for _, d := range drivers { // in turns, so that a change in load falls on all
			log.Printf("run %d: %s", run+1, d.name)
			measured, err := measure(d, chromium)
			if err != nil {
				log.Fatalf("%s: %v", d.name, err)
			}
			for name, value := range measured {
				if samples[name] == nil {
					samples[name] = map[string][]float64{}
				}
				samples[name][d.name] = append(samples[name][d.name], value)
			}
		}
	}
	report(samples)
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func report(samples map[string]map[string][]float64) {
	fmt.Println("| | Interlock | Peer | Ratio | Aim |\n| --- | --- | --- | --- | --- |")
	for _, r := range rows {
		own, best, bestName := median(samples[r.name]["interlock"]), math.Inf(1), ""
		for name, values := range samples[r.name] {
			if name != "interlock" && (r.against == "" || r.against == name) && median(values) < best {
				best, bestName = median(values), name
			}
		}
		aim := ""
		if r.target > 0 {
			aim = fmt.Sprintf("%g×", r.target)
		}
		if r.target > 0 && own/best > r.target {
			aim += ", missed"
		}
		cells := []string{r.name, fmt.Sprintf("%.0f %s", own, r.unit), fmt.Sprintf("%.0f %s, %s", best, r.unit, bestName), fmt.Sprintf("%.2f×", own/best), aim}
		fmt.Println("| " + strings.Join(cells, " | ") + " |")
	}
}
