#!/usr/bin/env bash
# WordPress, offline, on a MariaDB of its own. Posts are in wordpress.wp_posts,
# which the account `reader` may read over db.sock.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=e2e/apps/mariadb.sh
. "$(dirname "$0")/mariadb.sh"

unpacked=$CACHE/wordpress

fetch() {
  unpack wordpress wordpress-theme-twentytwentythree php-getid3 libjs-cropper libjs-underscore
  mkdir www
  tar -C debian/usr/share/wordpress --exclude .htaccess --exclude wp-config.php --dereference -c . | tar -C www -x
  rm -r debian
}

install_app() {
  apt_install php-cli php-mysql php-xml mariadb-server-core mariadb-client-core
  cached "$unpacked" fetch
}

serve_app() {
  start_database wordpress
  cp -R "$unpacked/www" .
  cat >www/wp-config.php <<PHP
<?php
const DB_HOST = 'localhost:$PWD/db.sock', DB_NAME = 'wordpress', DB_USER = 'root', DB_PASSWORD = '', DB_CHARSET = 'utf8mb4';
define('WP_HOME', 'http://' . \$_SERVER['HTTP_HOST']);
const WP_SITEURL = WP_HOME, DISABLE_WP_CRON = true;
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
