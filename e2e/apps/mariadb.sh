# shellcheck shell=bash
# A MariaDB of an app's own, in its folder. Source it after lib.sh.

sql() { mariadb --no-defaults --socket=db.sock --user=root --default-character-set=utf8mb4 "$@"; }

# start_database NAME [COLLATION]: serve an empty database on db.sock until the script ends. The account `reader` may read it.
start_database() {
  local server=(--no-defaults --datadir="$PWD/db" --user="$(id -un)" --innodb-log-file-size=8M --innodb-flush-log-at-trx-commit=0)
  mariadb-install-db "${server[@]}" --auth-root-authentication-method=normal --skip-test-db >/dev/null
  /usr/sbin/mariadbd "${server[@]}" --skip-networking --socket="$PWD/db.sock" &
  trap 'kill $(jobs -p)' EXIT
  until sql -e 'DO 0' 2>/dev/null; do
    kill -0 $! || die "MariaDB did not start"
    sleep 0.1
  done
  sql -e "CREATE DATABASE $1 CHARACTER SET utf8mb4 COLLATE ${2:-utf8mb4_general_ci}; CREATE USER reader@localhost; GRANT SELECT ON $1.* TO reader@localhost"
}
