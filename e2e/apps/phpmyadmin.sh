#!/usr/bin/env bash
# phpMyAdmin, over the table shop.customers.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=e2e/apps/mariadb.sh
. "$(dirname "$0")/mariadb.sh"

install_app() { apt_install dbconfig-no-thanks php-cli php-cgi php-mysql phpmyadmin mariadb-server-core mariadb-client-core; } # php-cgi keeps Apache out

serve_app() {
  start_database shop
  sql shop <<SQL
CREATE TABLE customers (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(60) NOT NULL, note VARCHAR(30) NOT NULL DEFAULT '');
INSERT INTO customers (name, note) VALUES ('Harbour Stores', 'monthly'), ('Mill Lane Cafe', 'weekly');
CREATE USER admin@localhost IDENTIFIED BY '$APP_PASSWORD';
GRANT ALL ON shop.* TO admin@localhost;
SQL
  # Debian's build keeps its settings in /etc and its state in /var, so a copy is pointed here.
  mkdir www sessions tmp
  tar -C /usr/share/phpmyadmin --exclude ./doc --exclude ./locale --exclude ./setup --dereference -c . | tar -C www -x
  sed -i -E "s#/(etc|var/lib)/phpmyadmin/#$PWD/#" www/libraries/vendor_config.php
  cat >config.inc.php <<PHP
<?php
\$cfg['Servers'][1] = ['host' => 'localhost', 'socket' => '$PWD/db.sock', 'auth_type' => 'cookie'];
\$cfg['blowfish_secret'] = md5('$APP_PASSWORD');
\$cfg['SendErrorReports'] = 'never';
\$cfg['VersionCheck'] = false;
PHP
  php -d opcache.enable_cli=1 -d session.save_path="$PWD/sessions" -S "127.0.0.1:$1" -t www
}

main "$@"
