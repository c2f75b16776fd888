package e2e

import (
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"interlock/api"
)

// Each shop saves an order unless its reference is "banner only".
func TestSQLAndFileReadbacksVerify(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	db := must(sql.Open("sqlite", filepath.Join(dir, "shop.db")+"?_pragma=busy_timeout(5000)"))
	defer func() { _ = db.Close() }()
	must(db.Exec("CREATE TABLE orders (id INTEGER PRIMARY KEY, ref TEXT, qty INTEGER)"))
	for source, save := range map[string]func(reference string) error{
		`sql: {database: "` + dir + `/shop.db", query: "SELECT id, qty FROM orders WHERE ref = {reference}"}`: func(reference string) error {
			_, err := db.Exec("INSERT INTO orders (ref, qty) VALUES (?, 3)", reference)
			return err
		},
		`file: {path: "` + dir + `/{reference}.json", missing: empty}`: func(reference string) error {
			return os.WriteFile(filepath.Join(dir, reference+".json"), fmt.Appendf(nil, `{"id": %q, "qty": 3}`, reference), 0o600)
		},
	} {
		s := &shop{site: newSite(t)}
		s.page("/new", orderForm)
		s.HandleFunc("POST /orders", func(w http.ResponseWriter, r *http.Request) {
			if reference := r.PostFormValue("ref"); reference != "banner only" && save(reference) != nil {
				t.Error("the shop cannot save")
			}
			html("Saved!")(w, r)
		})
		config := s.setup("none")
		config.policy = regexp.MustCompile(`http: \{.*`).ReplaceAllLiteralString(config.policy, source)
		n := start(t, config)
		n.readback(n.commit(n.play("O'Brien"))).is(api.Verified)
		n.readback(n.commit(n.play("banner only"))).is(api.Escalated)
		s.want(2, "POST")
	}
}
