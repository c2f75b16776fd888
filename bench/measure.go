package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// turnTime stands for a model's turn between two calls, or a person's decision. Either takes much longer.
const turnTime = 500 * time.Millisecond

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func refIn(view, role, name string) string {
	found := regexp.MustCompile(`(?m)^.*` + role + ` "` + name + ` ?".*$`).FindString(view)
	ref := regexp.MustCompile(`(?:ref|uid)=(\w+)`).FindStringSubmatch(found)
	if ref == nil {
		panic(fmt.Errorf("no %s %q in: %.300s", role, name, view))
	}
	return ref[1]
}

// measure takes one fresh process tree through every row, and checks that each step worked.
func measure(d driver, chromium string) (measured map[string]float64, err error) {
	submitted := make(chan url.Values, 10)
	site := newSite(submitted)
	home := must(os.MkdirTemp("", "bench-"))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		endDescendants()
		site.Close()
		_ = os.RemoveAll(home)
	}()
	measured = map[string]float64{}
	timed := func(name string, do func() string) string {
		started := time.Now()
		view := do()
		measured[name] = time.Since(started).Seconds() * 1000
		return view
	}
	var p peer
	refIn(timed("Cold start", func() string {
		p = d.start(setting{home: home, chromium: chromium, origin: site.URL})
		return p.open(site.URL + "/small")
	}), "button", "Find")
	time.Sleep(time.Second) // for start-up work to finish
	measured["Memory on a small page"] = memory()
	if size := p.toolListSize(); size > 0 {
		measured["Tool list"] = float64(size) / 1000
	}

	view := p.open(site.URL + "/form")
	var refs []string
	for _, name := range fields {
		refs = append(refs, refIn(view, "textbox", name))
	}
	time.Sleep(turnTime)
	timed("Fill 12 fields", func() string { return p.fill(refs, "Sample text") })
	time.Sleep(turnTime)
	clicked := func(name, ref, outcome string) {
		if view := timed(name, func() string { return p.click(ref) }); !strings.Contains(view, outcome) && d.waits {
			panic(fmt.Errorf("%s: the first view lacks %q", name, outcome))
		}
	}
	clicked(submitRow, refIn(view, "button", "Submit"), "Thank you")
	if g, isOurs := p.(*guarded); isOurs {
		if measured[submitRow] -= g.waited.Seconds() * 1000; g.structured["effect"].(object)["state"] != "verified" {
			return nil, fmt.Errorf("the write was not verified: %v", g.structured["effect"])
		}
	}
	select {
	case form := <-submitted:
		if strings.Count(form.Encode(), "=Sample+text") != len(fields) {
			return nil, fmt.Errorf("the server got %v", form)
		}
	case <-time.After(5 * time.Second):
		return nil, errors.New("the form was not submitted")
	}
	save := refIn(p.open(site.URL+"/app"), "button", "Save")
	time.Sleep(turnTime)
	clicked("Click + observe", save, "Saved OK")
	save = refIn(p.open(site.URL+"/app"), "button", "Save")
	time.Sleep(turnTime)
	timed("Click, until the result is seen", func() (view string) {
		for view = p.click(save); !strings.Contains(view, "Saved OK"); {
			view = p.snapshot()
		}
		return view
	})

	timed("Open a small page, straight after another call", func() string { return p.open(site.URL + "/small?first") })
	time.Sleep(turnTime)
	timed("Open a small page", func() string { return p.open(site.URL + "/small") })
	refIn(timed("Snapshot of a small page", p.snapshot), "button", "Find")
	time.Sleep(turnTime)
	timed("Navigate + snapshot, 2,000 rows", func() string { return p.open(site.URL + "/table") })
	measured["Size of that snapshot"] = float64(len(timed("Snapshot of 2,000 rows", p.snapshot))) / 1000
	refIn(timed("Find the last of 2,000 rows", func() string { return p.find("Edit 2000") }), "button", "Edit 2000")
	measured["Memory after 2,000 rows"] = memory()
	return measured, nil
}

func descendants(pid int) (found []int) {
	for _, file := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))) {
		children, _ := os.ReadFile(file)
		for field := range strings.FieldsSeq(string(children)) {
			child := must(strconv.Atoi(field))
			found = append(append(found, child), descendants(child)...)
		}
	}
	return found
}

var pssLine = regexp.MustCompile(`(?m)^Pss:\s+(\d+)`)

// memory returns the proportional set size of all that we started, in MiB.
func memory() (total float64) {
	for _, pid := range descendants(os.Getpid()) {
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		if found := pssLine.FindSubmatch(rollup); found != nil {
			total += must(strconv.ParseFloat(string(found[1]), 64)) / 1024
		}
	}
	return total
}

func endDescendants() {
	for pids := descendants(os.Getpid()); len(pids) > 0; pids = descendants(os.Getpid()) {
		for _, pid := range pids {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		_, _ = syscall.Wait4(-1, nil, 0, nil)
	}
}
