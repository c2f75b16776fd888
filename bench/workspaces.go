package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	// The tests that need no sandbox of their own, since none can start inside another.
	repositoryTest = "go test ./internal/change/... ./internal/policy/... ./internal/lib/..."
	changedFile    = "internal/change/story/tell.go"
	manyFiles      = 100_000
)

func seconds(do func()) float64 {
	started := time.Now()
	do()
	return time.Since(started).Seconds()
}

// workspaceAt runs Interlock in the user's own environment, where their tools are.
func workspaceAt(s setting, root, test string) *guarded {
	cmd := exec.Command(must(filepath.Abs(*interlock)), "mcp", "--workspace", root, "--workspace-test", test, "--data", filepath.Join(s.home, "workspaces"), "--listen", "127.0.0.1:0")
	return &guarded{client: connect(cmd)}
}

func reportWorkspaces(s setting) {
	host, propose := timeProposals(s)
	fmt.Printf("| `propose` for a one-line change, whose tests take %.1f s on the host | %.1f s | %.1f s |\n", host, propose, 2*host+1)
	fmt.Printf("| Opening %d files of 1 kB | %.1f s | 2 s |\n", manyFiles, timeOpening(s))
	fmt.Printf("\nLoad average at the end: %s", must(os.ReadFile("/proc/loadavg")))
}

// timeProposals changes a line of a clone of this repository, in turns on the host and in a workspace. Both caches are warm.
func timeProposals(s setting) (host, propose float64) {
	root := filepath.Join(s.home, "clone")
	must(exec.Command("git", "clone", "--quiet", "--no-hardlinks", ".", root).Output())
	original := string(must(os.ReadFile(filepath.Join(root, changedFile))))
	changed := func() string { return fmt.Sprintf("%s\nvar Changed = %d\n", original, time.Now().UnixNano()) }
	onHost := func(text string) {
		test := exec.Command("go", strings.Fields(repositoryTest)[1:]...)
		test.Dir = root
		must(0, os.WriteFile(filepath.Join(root, changedFile), []byte(text), 0o600))
		must(test.Output())
	}
	onHost(original)
	g := workspaceAt(s, root, repositoryTest)
	g.call("open_session", object{})
	for tick := time.Tick(time.Second); len(must(filepath.Glob(filepath.Join(s.home, "workspaces/caches/*/*/state.json")))) == 0; {
		<-tick
	}
	var hosts, proposals []float64
	for range 5 {
		hosts = append(hosts, seconds(func() { onHost(changed()) }))
		onHost(original)
		g.stage(object{"kind": "write", "path": changedFile, "text": changed()})
		proposals = append(proposals, seconds(func() {
			view := g.stage(object{"kind": "propose"})
			for strings.Contains(view, "still running") {
				view = g.stage(object{"kind": "wait"})
			}
			if g.structured["effect"] == nil {
				panic("no patch was proposed: " + view)
			}
		}))
	}
	return median(hosts), median(proposals)
}

func timeOpening(s setting) float64 {
	root := filepath.Join(s.home, "many")
	for i := range manyFiles {
		name := filepath.Join(root, fmt.Sprintf("src/part%d/unit%d/file%d.go", i/2500, i/25, i))
		must(0, os.MkdirAll(filepath.Dir(name), 0o700))
		must(0, os.WriteFile(name, []byte(strings.Repeat(fmt.Sprintf("func Sum%06d(a, b int) int { return a + b + %03d }\n", i, i%997), 20)), 0o600))
	}
	g := workspaceAt(s, root, "true")
	var times []float64
	for range 5 {
		times = append(times, seconds(func() {
			if view := g.call("open_session", object{}); !strings.Contains(view, "src/part39/") {
				panic("the files are not shown: " + view)
			}
		}))
		g.call("close_session", object{})
	}
	return median(times)
}
