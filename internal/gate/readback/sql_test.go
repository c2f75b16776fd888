package readback

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"interlock/internal/policy"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

func administer(t *testing.T, driver, name string, statements ...string) *sql.DB {
	t.Helper()
	db, err := sql.Open(driver, name)
	if err != nil {
		t.Fatal(err)
	}
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = db.Close() })
	for _, statement := range statements {
		if _, err := db.Exec(statement); err != nil {
			t.Fatal(statement, err)
		}
	}
	return db
}

func orders(blob, options string, more ...string) []string {
	return append([]string{
		"CREATE TABLE orders (id BIGINT, ref VARCHAR(80), qty INTEGER, price DECIMAL(8,2), weight DOUBLE PRECISION, note TEXT, made TIMESTAMP, data " + blob + ")" + options,
		"INSERT INTO orders VALUES (9007199254740993, 'A', 3, 1.25, 0.5, NULL, '2026-03-04 05:06:07', 'bytes')",
		"INSERT INTO orders (id, ref, qty) VALUES (2, 'x'' OR ''1''=''1', 1), (3, '12', 1), (4, '12abc', 1)",
	}, more...)
}

// eachDatabase runs test with ORDERS_DB naming a database of orders, as a user who could write to it.
// Writing is a query that policy admits and that would delete them, beyond any rollback where that can be had.
func eachDatabase(t *testing.T, test func(t *testing.T, writing, endless string)) {
	const counting = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n WHERE i < 2"
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		if place.Database != "" {
			administer(t, "pgx", place.Database, orders("BYTEA", "")...)
			t.Setenv("ORDERS_DB", place.Database)
			test(t, "WITH gone AS (DELETE FROM orders RETURNING id) SELECT id FROM gone", "SELECT pg_sleep(60)")
			return
		}
		file := filepath.Join(place.Dir, "orders #1.db")
		administer(t, "sqlite", file, orders("BLOB", "")...)
		t.Setenv("ORDERS_DB", "sqlite://"+file)
		test(t, "WITH one AS (SELECT 1) DELETE FROM orders RETURNING id", counting)
	})
	t.Run("mariadb", func(t *testing.T) {
		if err := startMariaDB(); err != nil {
			t.Fatalf("MariaDB: %v (`make test` installs it)", err)
		}
		name := store.NewID("t")
		administer(t, "mysql", mariaRoot(""), "CREATE DATABASE "+name, "GRANT ALL ON "+name+".* TO robot@localhost IDENTIFIED BY 'hunter2/@'")
		administer(t, "mysql", mariaRoot(name), orders("BLOB", " ENGINE=MyISAM", "CREATE FUNCTION wipe() RETURNS INT BEGIN DELETE FROM orders; RETURN 1; END")...)
		t.Setenv("ORDERS_DB", "mysql://robot:hunter2%2F%40@/"+name+"?socket="+mariaDir+"/socket&multiStatements=true")
		test(t, "SELECT wipe()", "SELECT SLEEP(60)")
	})
}

func selecting(query string) string {
	return fmt.Sprintf(`sql: {database: "env:ORDERS_DB", query: %q}`, query)
}

func TestSQLRecords(t *testing.T) {
	eachDatabase(t, func(t *testing.T, _, _ string) {
		const first = `[{"id": 9007199254740993, "ref": "A", "qty": 3, "price": 1.25, "weight": 0.5, "note": null, "made": "2026-03-04T05:06:07Z", "data": "bytes"}]`
		wantRows(t, selecting("SELECT * FROM orders WHERE ref = {ref} AND qty = {qty};"), policy.Params{"ref": "A", "qty": 3.0}, first)
		wantRows(t, selecting("SELECT * FROM orders WHERE ref = 'A'"), nil, first)
		wantRows(t, selecting("SELECT id FROM orders WHERE ref = {qty}"), policy.Params{"qty": 12.0}, `[{"id": 3}]`)
		listed := selecting("SELECT id FROM orders WHERE id IN ({ids}) ORDER BY id")
		wantRows(t, listed, policy.Params{"ids": []any{2.0, 4.0}}, `[{"id": 2}, {"id": 4}]`)
		wantRows(t, listed, policy.Params{"ids": []any{}}, `[]`)
		wantRefusal(t, selecting("SELECT id FROM absent"), nil, "absent")
		wantRefusal(t, selecting("SELECT id, qty AS id FROM orders"), nil, "two columns")
		wantRefusal(t, selecting("SELECT a.id FROM orders a, orders b, orders c, orders d, orders e, orders f, orders g"), nil, "more than 10000 rows")
	})
}

func TestSQLOnlyReads(t *testing.T) {
	eachDatabase(t, func(t *testing.T, writing, _ string) {
		byRef := selecting("SELECT id FROM orders WHERE ref = {ref}")
		wantRows(t, byRef, policy.Params{"ref": "x' OR '1'='1"}, `[{"id": 2}]`)
		for _, ref := range []string{"'; DELETE FROM orders; --", `\' OR 1=1 -- `, "ref", "{ref}"} {
			wantRows(t, byRef, policy.Params{"ref": ref}, `[]`)
		}
		wantRefusal(t, selecting(writing), nil, "cannot be read")
		wantRows(t, selecting("SELECT count(*) AS n FROM orders"), nil, `[{"n": 4}]`)
	})
}

func TestSQLEndsInTime(t *testing.T) {
	eachDatabase(t, func(t *testing.T, _, endless string) {
		q, _ := queryFor(t, selecting(endless), nil)
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		began := time.Now()
		if rows, err := q.Rows(ctx); err == nil || time.Since(began) > readTimeout {
			t.Errorf("got %v, %v after %v", rows, err, time.Since(began))
		}
	})
}

func TestSQLiteIsOpenedReadOnly(t *testing.T) {
	file := filepath.Join(t.TempDir(), "orders.db")
	administer(t, "sqlite", file, orders("BLOB", "")...)
	db, err := openDatabase(file)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	for _, statement := range []string{"CREATE TEMP TABLE t (a)", "PRAGMA query_only = 0; DELETE FROM orders"} {
		if _, err := db.Exec(statement); err == nil || !strings.Contains(err.Error(), "readonly") {
			t.Errorf("%s: got %v", statement, err)
		}
	}
}

func TestSQLiteThatIsMissingOrLocked(t *testing.T) {
	file := filepath.Join(t.TempDir(), "orders.db")
	source := `sql: {database: "` + file + `", query: "SELECT id FROM orders WHERE id = 2"}`
	wantRefusal(t, source, nil, "no such file")
	if _, err := os.Stat(file); err == nil {
		t.Error("the readback made the file")
	}
	writer := administer(t, "sqlite", file, orders("BLOB", "", "BEGIN EXCLUSIVE")...)
	wantRefusal(t, source, nil, "database is locked")
	if _, err := writer.Exec("COMMIT"); err != nil {
		t.Fatal(err)
	}
	wantRows(t, source, nil, `[{"id": 2}]`)
}

func TestSQLNeverShowsItsAddress(t *testing.T) {
	nowhere := t.TempDir()
	for _, address := range []string{
		"postgres://robot:hunter2@/hunter2?host=" + nowhere, "mysql://robot:hunter2@/x?socket=" + nowhere + "/hunter2",
		"postgres://robot:hunter2@%zz/x", "mysql://robot:hunter2@%zz/x", "oracle://robot:hunter2@/x", "hunter2",
	} {
		source := `sql: {database: "command:echo '` + address + `'", query: "SELECT id FROM orders WHERE ref = {ref}"}`
		q, _ := queryFor(t, source, policy.Params{"ref": "A"})
		shown := wantRefusal(t, source, policy.Params{"ref": "A"}, "cannot be read") + q.String()
		if strings.Contains(shown, "hunter2") || !strings.HasSuffix(shown, `SELECT id FROM orders WHERE ref = ? ["A"]`) {
			t.Errorf("%s: got %s", address, shown)
		}
	}
}
