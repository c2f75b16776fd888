//go:build apps

package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"interlock/internal/evidence"
)

// A bucket is on a real SeaweedFS server.
type bucket struct {
	t      *testing.T
	url    string
	client *minio.Client
	stop   func()
}

func freePorts(count int) (ports []string) {
	for range count {
		held := must(net.Listen("tcp", "127.0.0.1:0"))
		defer func() { _ = held.Close() }()
		ports = append(ports, fmt.Sprint(held.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

func newBucket(t *testing.T) *bucket {
	t.Helper()
	const script = "apps/seaweedfs.sh"
	if out, err := exec.Command(script, "install").CombinedOutput(); err != nil {
		t.Fatalf("installing SeaweedFS: %v\n%s", err, out)
	}
	var output syncBuffer
	ports := freePorts(8)
	cmd := exec.Command(script, "serve", t.TempDir(), ports[0])
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "APP_PASSWORD="+appPassword, "APP_PORTS="+strings.Join(ports[1:], " ")), &output, &output
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	host := "127.0.0.1:" + ports[0]
	b := &bucket{t: t, url: "http://" + host + "/shots/prod", stop: func() { _, _ = cmd.Process.Kill(), cmd.Wait() }}
	t.Cleanup(func() {
		b.stop()
		for _, port := range ports { // it has no flag for where these go
			for _, socket := range must(filepath.Glob("/tmp/seaweedfs-*-grpc-" + port + ".sock")) {
				_ = os.Remove(socket)
			}
		}
		if t.Failed() {
			t.Logf("SeaweedFS said: %.2000s", &output)
		}
	})
	b.client = must(minio.New(host, &minio.Options{Creds: credentials.NewStaticV4("admin", appPassword, ""), Region: "us-east-1", MaxRetries: 1}))
	eventually(t, "SeaweedFS makes a bucket", func() bool { return b.client.MakeBucket(t.Context(), "shots", minio.MakeBucketOptions{}) == nil })
	return b
}

// with has Interlock keep its evidence here.
func (b *bucket) with(s setup) setup {
	s.env = append(s.env, "INTERLOCK_EVIDENCE="+b.url, "AWS_ACCESS_KEY_ID=admin", "AWS_SECRET_ACCESS_KEY="+appPassword, "AWS_SESSION_TOKEN=")
	return s
}

func (b *bucket) objects(prefix string) (all [][]byte) {
	for found := range b.client.ListObjectsIter(b.t.Context(), "shots", minio.ListObjectsOptions{Prefix: "prod/" + prefix, Recursive: true}) {
		all = append(all, must(io.ReadAll(must(b.client.GetObject(b.t.Context(), "shots", found.Key, minio.GetObjectOptions{})))))
	}
	return all
}

func TestAppEvidenceInABucket(t *testing.T) {
	t.Parallel()
	b := newBucket(t)
	opened := must(evidence.OpenBucket(b.url, evidence.BucketKeys{ID: "admin", Secret: appPassword}, http.DefaultTransport))
	evidenceSuite(t, &evidence.Locker{Bucket: opened}, func() [][]byte { return b.objects("") })

	s := newSite(t)
	config := b.with(setup{flags: []string{"--allow", s.URL}})
	n := start(t, config)
	wrong := n.command("serve", "--listen", "127.0.0.1:0")
	wrong.Env = append(wrong.Env, "AWS_SECRET_ACCESS_KEY=wrong")
	out, _ := wrong.CombinedOutput()
	wantText(t, string(out), "cannot use the bucket shots", "signature")

	session := n.navigate(s.page("/new", orderForm)).Session
	n.stage(n.fill(`textbox "Reference"`, "A")).ok()
	n.call("close_session", object{})
	n.awaitEnd(session)
	config.place = n.place
	other := serve(t, config)
	other.screenshots(session, "before", 1)
	if len(b.objects("local/"+session)) == 0 {
		t.Error("the screenshots are not in the bucket")
	}
	other.wantStatus(200, "admin", "POST /v1/sessions/"+session+"/erase", nil)
	if _, err := os.Stat(n.place.Dir + "/evidence"); err == nil || len(b.objects("local/")) > 0 {
		t.Error("evidence is on disk, or outlived its erasure")
	}

	session = n.call("open_session", object{}).Session
	b.stop()
	n.navigate("/new")
	n.awaitEnd(session)
	n.navigate("/new").fails("session_ended", "cannot store evidence")
}
