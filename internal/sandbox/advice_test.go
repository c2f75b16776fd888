package sandbox

import (
	"strings"
	"testing"
	"testing/fstest"

	"interlock/internal/fault"
)

func TestAdviceFitsTheMachine(t *testing.T) {
	const restriction = "proc/sys/kernel/apparmor_restrict_unprivileged_userns"
	on, off := &fstest.MapFile{Data: []byte("1\n")}, &fstest.MapFile{Data: []byte("0\n")}
	for name, c := range map[string]struct {
		machine        fstest.MapFS
		ubuntu, docker bool
	}{
		"Ubuntu":           {fstest.MapFS{restriction: on}, true, false},
		"Ubuntu, relaxed":  {fstest.MapFS{restriction: off}, false, false},
		"Docker":           {fstest.MapFS{".dockerenv": {}}, false, true},
		"Docker on Ubuntu": {fstest.MapFS{".dockerenv": {}, restriction: on}, true, true},
	} {
		advice := adviceFor(c.machine)
		if strings.Contains(advice, "apparmor_parser") != c.ubuntu || strings.Contains(advice, "--security-opt") != c.docker {
			t.Errorf("%s: %s", name, advice)
		}
	}
}

func TestARoomThatIsTooSmallBlamesItsLimits(t *testing.T) {
	room, err := OpenRoom(t.Context(), RoomSpec{Memory: 1, Disk: 1 << 20, Processes: 32})
	if err == nil {
		room.Close()
		t.Fatal("it opened")
	}
	if hint := fault.From(err).Hint; !strings.Contains(hint, "limits.memory") || strings.Contains(hint, "--unsealed") {
		t.Error(hint)
	}
}
