package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"sync/atomic"

	"interlock/internal/surface/browser"
)

// largeBodies are 30 MB each, as a page's script makes them.
var largeBodies = [][2]string{
	{"A file", `{body: (form => (form.append('file', new Blob([new Uint8Array(3e7)])), form))(new FormData)}`},
	{"One text in JSON", `{body: JSON.stringify({text: 'lorem ipsum '.repeat(2.5e6)})}`},
	{"One text in a form", `{body: new URLSearchParams({text: 'lorem ipsum '.repeat(2.5e6)})}`},
	{"50,000 texts in JSON", `{body: JSON.stringify(Array.from({length: 50000}, () => 'lorem ipsum '.repeat(50)))}`},
}

const largeSize = 30e6

var peakMemory = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// reportLargeWrites shows how far holding and sending one large write raises the peak of Interlock's own memory.
func reportLargeWrites() {
	fmt.Println("| 30 MB as | Peak grows by | Times the write | Aim |\n| --- | --- | --- | --- |")
	for _, body := range largeBodies {
		growth := measureLargeWrite(body[1])
		fmt.Printf("| %s | %.0f MiB | %.1f× | 5× |\n", body[0], growth/(1<<20), growth/largeSize)
	}
}

func measureLargeWrite(body string) (growth float64) {
	var received atomic.Int64
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		received.Add(must(io.Copy(io.Discard, r.Body)))
		_, _ = fmt.Fprintf(w, `<!doctype html><button onclick="fetch('/save', {method: 'POST', ...%s})">Save</button>`, body)
	}))
	home := must(os.MkdirTemp("", "bench-"))
	defer func() {
		endDescendants()
		site.Close()
		_ = os.RemoveAll(home)
	}()
	g := startInterlock(setting{home: home, chromium: must(browser.Find(os.Getenv("INTERLOCK_BROWSER"))), origin: site.URL}).(*guarded)
	g.toolListSize()
	save := refIn(g.open(site.URL), "button", "Save")
	peak := func() float64 {
		status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", g.process.Pid)))
		return 1024 * must(strconv.ParseFloat(string(peakMemory.FindSubmatch(status)[1]), 64))
	}
	before := peak()
	if g.stage(object{"kind": "click", "ref": save}); g.structured["effect"] == nil {
		g.stage(object{"kind": "wait", "seconds": 30, "expect_write": true})
	}
	g.send(g.structured["effect"].(object))
	if received.Load() < largeSize {
		panic(fmt.Errorf("the server got only %d bytes", received.Load()))
	}
	return peak() - before
}
