package node

import (
	"os/exec"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func TestBatchSchedulingIsInheritedAndKeepsAThreadsPriority(t *testing.T) {
	const lowest = 19
	runtime.LockOSThread() // never unlocked, so the lowered thread ends with the test
	if err := unix.Setpriority(unix.PRIO_PROCESS, unix.Gettid(), lowest); err != nil {
		t.Fatal(err)
	}
	ScheduleAsBatch()
	child := exec.Command("sleep", "60")
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = child.Process.Kill(), child.Wait() }()
	if got, err := unix.SchedGetAttr(child.Process.Pid, 0); err != nil || got.Policy != unix.SCHED_BATCH || got.Nice != lowest {
		t.Errorf("the child has %+v, %v", got, err)
	}
}
