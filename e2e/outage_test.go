//go:build apps

package e2e

import (
	"bytes"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"interlock/api"
	"interlock/internal/storage/store/storetest"
)

// A cable relays to PostgreSQL until a node first tries to store "committing". From then until it is mended it
// drops every connection or, if silent, passes nothing and closes nothing.
type cable struct {
	dir    string
	silent bool
	broken atomic.Bool
	mended chan struct{}
}

func newCable(t *testing.T, to *storetest.Server, silent bool, mended chan struct{}) *cable {
	const socket = ".s.PGSQL.5432"
	c := &cable{dir: must(os.MkdirTemp("/tmp", "interlock-cable-")), silent: silent, mended: mended} // a socket's path must be short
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
		if n, err = from.Read(buffer); bytes.Contains(buffer[:n], []byte("effect.committing")) {
			c.broken.Store(true)
		}
		select {
		case <-c.mended:
		default:
			if c.broken.Load() && !c.silent {
				return
			} else if c.broken.Load() {
				<-c.mended
			}
		}
		_, _ = to.Write(buffer[:n]) // the other direction notices
	}
}

func TestAppANodeThatHasLostTheDatabaseSendsNothing(t *testing.T) {
	t.Parallel() // it waits out a lease
	s, postgres, mended := newShop(t), storetest.NewServer(t), make(chan struct{})
	healthy, mend := serve(t, setup{place: postgres.Place(t)}), sync.OnceFunc(func() { close(mended) })
	var approving sync.WaitGroup
	defer approving.Wait()
	defer mend()
	for _, role := range []string{"agent", "approver", "auditor"} { // now, since the tenant's turn will be held up
		healthy.key(role)
	}
	type victim struct {
		*node
		cause   string
		held    *api.Effect
		browser []int
	}
	victims := []*victim{{cause: "the store failed"}, {cause: "did not answer within"}}
	for i, v := range victims {
		config, cable := s.setup("person"), newCable(t, postgres, i == 1, mended)
		config.place = storetest.Place{Dir: healthy.place.Dir, Database: strings.Replace(healthy.place.Database, postgres.Dir, cable.dir, 1)}
		v.node = serve(t, config)
		v.keys = healthy.keys
		v.agent = v.as("agent").open(object{})
		v.held, v.browser = v.commit(v.play(v.cause)), descendants(v.cmd.Process.Pid)
		// Its answer waits for a send, and depends on when the session is given up.
		approving.Go(func() { healthy.api("approver", "POST /v1/effects/"+v.held.ID+"/approve", approval(v.held)) })
		eventually(t, "it comes to the point of no return", cable.broken.Load)
	}
	for _, v := range victims {
		v.wantStatus(503, "", "GET /readyz", nil)
		wantText(t, v.wantStatus(503, "agent", "POST /v1/tools/observe_interface", object{"session": v.session}), v.cause)
		healthy.awaitEnd(v.session)
		eventually(t, "it has given up its session", func() bool { return strings.Contains(v.stderr.String(), "ends its sessions") })
	}
	s.want(0, "POST")
	mend()
	for _, v := range victims {
		eventually(t, "the browser has gone", func() bool { return len(v.browser) > 0 && !anyAlive(v.browser) })
		if e := healthy.awaitEffect(v.held, api.Verified); e.ReplayedIn == "" { // it joined the queue with its approval
			t.Errorf("it was sent from its lost session: %+v", e)
		}
	}
	s.want(len(victims), "POST")

	again := victims[1]
	e := again.open(object{}).commit(again.play("afterwards"))
	healthy.approve(e)
	again.readback(e).is(api.Verified)
	s.want(len(victims)+1, "POST")
	healthy.cli("audit", "verify")
}
