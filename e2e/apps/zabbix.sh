#!/usr/bin/env bash
# Zabbix's front end, with no server behind it. Hosts are in zabbix.hosts.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=e2e/apps/mariadb.sh
. "$(dirname "$0")/mariadb.sh"

unpacked=$CACHE/zabbix

fetch() {
  unpack zabbix-frontend-php zabbix-server-mysql
  zcat debian/usr/share/zabbix-server-mysql/{schema,images,data}.sql.gz >seed.sql
  mv debian/usr/share/zabbix www
  ln -sf /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf www/assets/fonts/
  rm -r debian
}

install_app() {
  apt_install php-cli php-bcmath php-gd php-mbstring php-mysql php-xml fonts-dejavu-core mariadb-server-core mariadb-client-core
  cached "$unpacked" fetch
}

serve_app() {
  local hash
  hash=$(php -r 'echo password_hash(getenv("APP_PASSWORD"), PASSWORD_BCRYPT);')
  start_database zabbix utf8mb4_bin
  sql zabbix <"$unpacked/seed.sql"
  # British English needs no system locale. Map tiles and the stock scripts would reach outside.
  sql zabbix <<SQL
UPDATE users SET username = 'admin', passwd = '$hash' WHERE userid = 1;
UPDATE config SET default_lang = 'en_GB', geomaps_tile_provider = '', geomaps_tile_url = '/tiles/{z}/{x}/{y}';
DELETE FROM scripts;
SQL
  cp -a "$unpacked/www" .
  mkdir sessions
  sed -i "s#/etc/zabbix/#$PWD/#" www/include/classes/core/CConfigFile.php
  cat >zabbix.conf.php <<'PHP'
<?php
$DB = ['TYPE' => 'MYSQL', 'SERVER' => 'localhost', 'PORT' => '0', 'DATABASE' => 'zabbix', 'USER' => 'root', 'PASSWORD' => '', 'DOUBLE_IEEE754' => true];
PHP
  php -d opcache.enable_cli=1 -d session.save_path="$PWD/sessions" -d mysqli.default_socket="$PWD/db.sock" -d date.timezone=UTC \
    -d post_max_size=16M -d max_execution_time=300 -d max_input_time=300 -S "127.0.0.1:$1" -t www
}

main "$@"
