#!/usr/bin/env bash
# Tryton and its web client, on demo.sqlite. Parties are in party_party.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"

export PATH=/usr/bin:$PATH TRYTOND_DATABASE__URI=sqlite://
seeded=$CACHE/tryton

# Making the database is slow, so each run starts from a copy.
seed() {
  export TRYTOND_DATABASE__PATH=$PWD
  touch demo.sqlite
  TRYTONPASSFILE=<(echo replaced-when-served) trytond-admin --database demo --email admin@example.test --update party --activate-dependencies
  python3 - <<'PYTHON'
from trytond.pool import Pool
from trytond.transaction import Transaction

pool = Pool("demo")
pool.init()
with Transaction().start("demo", 0):
    pool.get("party.party").create([{"name": "Harbour Stores"}, {"name": "Zenith Freight"}])
PYTHON
  # With these, the first sign-in would open a set-up wizard.
  sqlite3 demo.sqlite "UPDATE ir_module_config_wizard_item SET state = 'done'; DELETE FROM \"res_user-ir_action\""
}

install_app() {
  apt_install tryton-server tryton-sao tryton-modules-party sqlite3
  cached "$seeded" seed
}

serve_app() {
  cp "$seeded/demo.sqlite" .
  sqlite3 demo.sqlite "UPDATE res_user SET password_hash = '$(python3 -c '
import os
from trytond.res.user import User
print(User.hash_password(os.environ["APP_PASSWORD"]))')' WHERE login = 'admin'"
  printf '[web]\nlisten = 127.0.0.1:%s\nroot = /usr/share/tryton-sao/www\n[database]\npath = %s\n' "$1" "$PWD" >trytond.conf
  exec trytond --config trytond.conf --database demo
}

main "$@"
