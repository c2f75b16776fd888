package node

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// ScheduleAsBatch keeps this process's threads, and the sandboxes that inherit from them, from interrupting
// one another as they wake. An action passes through a dozen of them, so on few cores that is dear.
// Their share of the processor stays the same, and so does any other policy that the operator chose.
func ScheduleAsBatch() {
	for again := true; again; { // a thread may start another before it is changed
		again = false
		threads, _ := os.ReadDir("/proc/self/task") // where any of this is refused, actions are only slower
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name())
			if now, err := unix.SchedGetAttr(id, 0); err == nil && now.Policy == unix.SCHED_NORMAL {
				again = unix.SchedSetAttr(id, &unix.SchedAttr{Policy: unix.SCHED_BATCH, Nice: now.Nice}, 0) == nil || again
			}
		}
	}
}
