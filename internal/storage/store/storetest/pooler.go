package storetest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Pooled returns an empty store behind PgBouncer in transaction mode, which gives each transaction the next server connection.
func Pooled(t *testing.T) Place {
	t.Helper()
	place := Postgres(t)
	dir, err := os.MkdirTemp(shared.Dir, "pool")
	check(t, err)
	check(t, os.Chmod(dir, 0o777)) // the folder above it is private
	config := filepath.Join(dir, "pgbouncer.ini")
	check(t, os.WriteFile(config, []byte("[databases]\n* = host="+shared.Dir+" user=postgres\n[pgbouncer]\n"+
		"unix_socket_dir = "+dir+"\nlisten_port = 5432\nauth_type = any\npool_mode = transaction\nserver_round_robin = 1\n"), 0o644))
	pooler := shared.command("/usr/sbin/pgbouncer", config)
	pooler.SysProcAttr.Pdeathsig = 0 // which follows a thread, and this one may end first
	check(t, pooler.Start())
	t.Cleanup(func() { _, _ = pooler.Process.Kill(), pooler.Wait() })
	place.Database = strings.Replace(place.Database, "host="+shared.Dir, "host="+dir, 1)
	deadline := time.Now().Add(30 * time.Second)
	for range time.Tick(20 * time.Millisecond) {
		if err = execute("pgx", place.Database, "SELECT 1"); err == nil || time.Now().After(deadline) {
			break
		}
	}
	check(t, err)
	return place
}
