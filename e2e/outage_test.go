//go:build apps

package e2e

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"interlock/internal/effect"
	"interlock/internal/store/storetest"
)

// A cable relays to PostgreSQL. While it is locked it passes nothing and closes nothing, like a broken network.
type cable struct {
	sync.RWMutex
	dir string
}

func newCable(t *testing.T, to *storetest.Server) *cable {
	const socket = ".s.PGSQL.5432"
	c := &cable{dir: must(os.MkdirTemp("/tmp", "interlock-cable-"))} // a socket's path must be short
	listener := must(net.Listen("unix", filepath.Join(c.dir, socket)))
	t.Cleanup(func() { _, _ = listener.Close(), os.RemoveAll(c.dir) })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far := must(net.Dial("unix", filepath.Join(to.Dir, socket)))
			go c.carry(far, near)
			go c.carry(near, far)
		}
	}()
	return c
}

func (c *cable) carry(to io.WriteCloser, from io.Reader) {
	defer func() { _ = to.Close() }()
	for buffer, err := make([]byte, 32<<10), error(nil); err == nil; {
		var n int
		n, err = from.Read(buffer)
		c.RLock()
		_, _ = to.Write(buffer[:n]) // the other direction notices
		c.RUnlock()
	}
}

func TestAppANodeThatHasLostTheDatabaseSendsNothing(t *testing.T) {
	t.Parallel() // it waits out a lease
	s, postgres := newShop(t), storetest.NewServer(t)
	approveAndStall, cable := s.stallBaseline(), newCable(t, postgres)
	healthy := serve(t, setup{place: postgres.Place(t)})
	config := s.setup("person")
	config.place = storetest.Place{Dir: healthy.place.Dir, Database: strings.Replace(healthy.place.Database, postgres.Dir, cable.dir, 1)}
	cut := serve(t, config)
	cut.keys = healthy.keys
	agent := cut.as("agent").open(object{})
	e := agent.commit(agent.play("A"))
	browser := descendants(cut.cmd.Process.Pid)

	// The write is approved, and all that is left is to store "committing".
	release := approveAndStall(healthy, e)
	cable.Lock()
	mend := sync.OnceFunc(cable.Unlock)
	defer mend()
	release()
	cut.wantStatus(503, "", "GET /readyz", nil)
	wantText(t, cut.wantStatus(503, "agent", "POST /v1/tools/observe_interface", object{"session": e.Session}), "did not answer within")
	healthy.awaitEnd(e.Session)
	eventually(t, "it has given up its session", func() bool { return strings.Contains(cut.stderr.String(), "ends its sessions") })

	mend()
	eventually(t, "the browser has gone", func() bool { return len(browser) > 0 && !anyAlive(browser) })
	agent.readback(e).is(effect.Expired)
	s.want(0, "POST")
	agent.open(object{})
	e = agent.commit(agent.play("A"))
	healthy.approve(e)
	agent.readback(e).is(effect.Verified)
	s.want(1, "POST")
	healthy.cli("audit", "verify")
}
