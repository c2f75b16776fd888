#!/usr/bin/env bash
# WordPress, offline, on a MariaDB of its own. Posts are in wordpress.wp_posts,
# which the account `reader` may read over db.sock.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"

unpacked=$CACHE/wordpress

# Installing these packages would bring a web server with them.
fetch() {
  local deb
  apt-get -qq -o APT::Sandbox::User="$(id -un)" download wordpress wordpress-theme-twentytwentythree php-getid3 libjs-cropper libjs-underscore
  for deb in *.deb; do dpkg-deb --extract "$deb" debian; done
  mkdir www
  tar -C debian/usr/share/wordpress --exclude .htaccess --exclude wp-config.php --dereference -c . | tar -C www -x
  rm -r debian ./*.deb
}

install_app() {
  apt_install php-cli php-mysql php-xml mariadb-server-core mariadb-client-core
  cached "$unpacked" fetch
}

serve_app() {
  local server=(--no-defaults --datadir="$PWD/db" --user="$(id -un)" --innodb-log-file-size=4M) client=(mariadb --no-defaults --socket=db.sock --user=root)
  mariadb-install-db "${server[@]}" --auth-root-authentication-method=normal --skip-test-db >/dev/null
  /usr/sbin/mariadbd "${server[@]}" --skip-networking --socket="$PWD/db.sock" &
  trap 'kill $(jobs -p)' EXIT
  cp -R "$unpacked/www" .
  until "${client[@]}" -e 'DO 0' 2>/dev/null; do
    kill -0 $! || die "MariaDB did not start"
    sleep 0.1
  done
  "${client[@]}" -e 'CREATE DATABASE wordpress; CREATE USER reader@localhost; GRANT SELECT ON wordpress.* TO reader@localhost'
  cat >www/wp-config.php <<PHP
<?php
const DB_HOST = 'localhost:$PWD/db.sock', DB_NAME = 'wordpress', DB_USER = 'root', DB_PASSWORD = '', DB_CHARSET = 'utf8mb4';
const WP_HOME = 'http://127.0.0.1:$1', WP_SITEURL = WP_HOME, DISABLE_WP_CRON = true;
\$table_prefix = 'wp_';
\$wp_filter['pre_http_request'][10][] = ['accepted_args' => 0, 'function' => fn() => new WP_Error('offline', 'This site is offline.')];
function wp_mail() { return false; }
require_once ABSPATH . 'wp-settings.php';
PHP
  php <<'PHP'
<?php
const WP_INSTALLING = true;
$_SERVER['HTTP_HOST'] = '127.0.0.1';
require 'www/wp-load.php';
require 'www/wp-admin/includes/upgrade.php';
wp_install('Newsroom', 'admin', 'admin@example.test', false, '', getenv('APP_PASSWORD'));
update_option('show_avatars', 0);
$wp_rewrite->set_permalink_structure('/%postname%/');
flush_rewrite_rules(false);
update_user_meta(1, 'wp_persisted_preferences', [
  'core/edit-post' => ['welcomeGuide' => false, 'editorMode' => 'text', 'isPublishSidebarEnabled' => false], '_modified' => date('c'),
]);
PHP
  PHP_CLI_SERVER_WORKERS=2 php -d opcache.enable_cli=1 -d display_errors=0 -S "127.0.0.1:$1" -t www
}

main "$@"
