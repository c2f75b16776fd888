#!/usr/bin/env bash
# PostgreSQL on a port, with a password and a table of orders.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"

install_app() { apt_install postgresql; }

serve_app() {
  local bin=(/usr/lib/postgresql/*/bin) as=()
  if ((EUID == 0)); then # it refuses to run as root
    chown nobody . && chmod a+x ..
    as=(setpriv --reuid nobody --regid nogroup --clear-groups)
  fi
  echo "$APP_PASSWORD" >password
  "${as[@]}" "${bin[-1]}/initdb" -D data -U admin -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync
  echo "CREATE TABLE orders (id serial, ref text, qty int)" | "${as[@]}" "${bin[-1]}/postgres" --single -D data postgres
  exec "${as[@]}" "${bin[-1]}/postgres" -D data -h 127.0.0.1 -p "$1" -k '' -c fsync=off
}

main "$@"
