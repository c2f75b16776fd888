package readback

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // registers its driver

	"interlock/internal/policy"
)

// A database is a pool that has not connected yet, and how its dialect takes values.
type database struct {
	*sql.DB
	password string
	mark     func(position int) string
	// numbersAsText lets the server read a number as its column's type. Compared with a
	// number, a text column is an error in PostgreSQL, and in MySQL "12abc" equals 12.
	numbersAsText bool
	// before and after go around the statement.
	before, after string
}

// A parser's own error would quote the URL.
var errAddress = errors.New("its address is not a well-formed postgres://, mysql://, mariadb:// or sqlite: URL; check its scheme, and percent-encode any sign in a password")

func questionMark(int) string { return "?" }

func openDatabase(address string) (database, error) {
	if path, isFile := policy.SQLitePath(address); isFile {
		return openSQLite(path)
	}
	switch scheme, _, _ := strings.Cut(address, "://"); scheme {
	case "postgres", "postgresql":
		return openPostgres(address)
	case "mysql", "mariadb":
		return openMySQL(address)
	}
	return database{}, errAddress
}

func openSQLite(path string) (database, error) {
	if info, err := os.Stat(path); err != nil {
		return database{}, err
	} else if !info.Mode().IsRegular() {
		return database{}, fmt.Errorf("%s is not a plain file", path)
	}
	address := url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&_pragma=query_only(1)"}
	db, err := sql.Open("sqlite", address.String())
	// The driver can interrupt a query only until its first row, so all the work is done by then.
	return database{
		DB: db, mark: questionMark,
		before: "WITH readback AS MATERIALIZED (SELECT * FROM (\n", after: fmt.Sprintf("\n) LIMIT %d) SELECT * FROM readback", maxRows+1),
	}, err
}

func openPostgres(address string) (database, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return database{}, errAddress
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec // the URL may not have values pasted into the text
	mark := func(position int) string { return "$" + strconv.Itoa(position) }
	return database{DB: stdlib.OpenDB(*config), password: config.Password, mark: mark, numbersAsText: true}, nil
}

func openMySQL(address string) (database, error) {
	u, err := url.Parse(address)
	if err != nil {
		return database{}, errAddress
	}
	options, server := u.Query(), "tcp("+net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306"))+")"
	if options.Has("socket") {
		server = "unix(" + options.Get("socket") + ")"
		options.Del("socket")
	}
	config, err := mysql.ParseDSN(server + "/?" + options.Encode())
	if err != nil {
		return database{}, errAddress
	}
	config.User, config.DBName = u.User.Username(), strings.TrimPrefix(u.Path, "/")
	config.Passwd, _ = u.User.Password()
	config.ParseTime, config.Logger = true, &mysql.NopLogger{}
	config.MultiStatements, config.InterpolateParams, config.AllowAllFiles = false, false, false
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return database{}, errAddress
	}
	return database{DB: sql.OpenDB(connector), password: config.Passwd, mark: questionMark, numbersAsText: true}, nil
}
