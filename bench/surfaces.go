package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const surfacePolicy = `version: 1
targets:
  workspace: {surface: workspace, root: %[1]s, level: 3, commands: [cat notes.txt], verify: ["true"],
    admission: {owner: x, technical_owner: x, missing_api: x, why_not_simpler: x, drift_cost: x, retire_when: x, retirement_owner: x}}
  terminal: {surface: terminal, root: %[1]s, level: 2, start: nano, apps: {nano: {command: [nano, notes.txt]}}}
  desktop: {surface: desktop, root: %[1]s, level: 2, start: mousepad, apps: {mousepad: {command: [mousepad, notes.txt]}}}`

// medianTime runs do back to back, and checks that each result shows what it should.
func medianTime(do func(round int) (view, want string)) float64 {
	var times []float64
	for round := range 41 {
		started := time.Now()
		view, want := do(round)
		if times = append(times, time.Since(started).Seconds()*1000); !strings.Contains(view, want) {
			panic(fmt.Errorf("no %q in: %.300s", want, view))
		}
	}
	return median(times)
}

// reportSurfaces times the other three surfaces through MCP, with every guard and the whole trail on.
func reportSurfaces() {
	s, root := setting{home: must(os.MkdirTemp("", "bench-"))}, must(os.MkdirTemp("", "bench-"))
	defer func() {
		endDescendants()
		_, _ = os.RemoveAll(s.home), os.RemoveAll(root)
	}()
	for name, text := range map[string]string{filepath.Join(root, "notes.txt"): "some notes\n", filepath.Join(s.home, "policy.yaml"): fmt.Sprintf(surfacePolicy, root)} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			panic(err)
		}
	}
	g := &guarded{client: connect(s.command(*interlock, "mcp", "--policy", "policy.yaml", "--listen", "127.0.0.1:0"))}
	bare := medianTime(func(int) (string, string) {
		return string(must(exec.Command("cat", filepath.Join(root, "notes.txt")).Output())), "some notes"
	})
	g.call("open_session", object{"target": "workspace"})
	command := medianTime(func(int) (string, string) {
		return g.stage(object{"kind": "run", "argv": []string{"cat", "notes.txt"}}), "some notes"
	})
	g.call("open_session", object{"target": "terminal"})
	key := medianTime(func(round int) (string, string) {
		return g.stage(object{"kind": "press", "key": "x"}), strings.Repeat("x", round+1) + "some"
	})
	g.call("open_session", object{"target": "desktop"})
	look := medianTime(func(int) (string, string) { return g.snapshot(), "some notes" })
	fmt.Printf("| | Interlock | Aim |\n| --- | --- | --- |\n| What the sandbox adds to `cat`, which alone takes %.0f ms | %.0f ms | 20 ms |\n"+
		"| A key in nano, and the look after it | %.0f ms | 30 ms |\n| A look at Mousepad | %.0f ms | 150 ms |\n", bare, command-bare, key, look)
	reportWorkspaces(s)
}
