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

func TestUbuntusOwnProfileIsTurnedOffFirst(t *testing.T) {
	machine := fstest.MapFS{"proc/sys/kernel/apparmor_restrict_unprivileged_userns": {Data: []byte("1")}, "etc/apparmor.d/bwrap-userns-restrict": {}}
	if off, on, _ := strings.Cut(adviceFor(machine), "profile interlock-bwrap"); !strings.Contains(off, "apparmor_parser -R") || !strings.Contains(on, "apparmor_parser -r") {
		t.Error(off, on)
	}
	if machine["etc/apparmor.d/disable/bwrap-userns-restrict"] = new(fstest.MapFile); strings.Contains(adviceFor(machine), "-R") {
		t.Error(adviceFor(machine))
	}
}

func TestAContainerThatIsTooSmallBlamesItsLimits(t *testing.T) {
	var err error
	for try := 0; err == nil; try++ { // now and then the init gets by on the memory that it already has
		if try == 200 {
			t.Fatal("it always opened")
		}
		var container *Container
		if container, err = OpenContainer(t.Context(), ContainerSpec{Memory: 1, Disk: 1 << 20, Processes: 32}); err == nil {
			container.Close()
		}
	}
	if hint := fault.From(err).Hint; !strings.Contains(hint, "limits.memory") || strings.Contains(hint, "--unsealed") {
		t.Error(hint)
	}
}
