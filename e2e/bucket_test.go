//go:build apps

package e2e

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"interlock/internal/storage/evidence"
)

// A bucket is on a real SeaweedFS server.
type bucket struct {
	t      *testing.T
	url    string
	client *minio.Client
	stop   func()
}

func newBucket(t *testing.T) *bucket {
	t.Helper()
	var client *minio.Client
	server := startServer(t, "seaweedfs", 7, func(a app) bool {
		client = must(minio.New(a.address, &minio.Options{Creds: credentials.NewStaticV4("admin", appPassword, ""), Region: "us-east-1", MaxRetries: 1}))
		_ = client.MakeBucket(t.Context(), "shots", minio.MakeBucketOptions{}) // one that fails while the server starts may yet be made
		exists, _ := client.BucketExists(t.Context(), "shots")
		return exists
	})
	t.Cleanup(func() {
		for _, port := range server.ports { // it has no flag for where these go
			for _, socket := range must(filepath.Glob("/tmp/seaweedfs-*-grpc-" + port + ".sock")) {
				_ = os.Remove(socket)
			}
		}
	})
	return &bucket{t: t, url: server.url + "/shots/prod", client: client, stop: server.stop}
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
	b := newBucket(t)
	t.Setenv("AWS_ACCESS_KEY_ID", "admin")
	t.Setenv("AWS_SECRET_ACCESS_KEY", appPassword)
	t.Setenv("AWS_SESSION_TOKEN", "")
	opened := must(evidence.OpenBucket(b.url, http.DefaultTransport))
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
