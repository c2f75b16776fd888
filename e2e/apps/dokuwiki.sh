#!/usr/bin/env bash
# DokuWiki. A page's text is in data/pages, and its revisions in data/meta/PAGE.changes.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"

install_app() { apt_install php-cli php-cgi dokuwiki; } # php-cgi keeps Apache out

serve_app() {
  mkdir -p conf sessions data/{attic,cache,index,locks,log,media,media_attic,media_meta,meta,pages,tmp}
  cat >conf/local.php <<PHP
<?php
\$conf['savedir'] = '$PWD/data';
\$conf['useacl'] = 1;
\$conf['superuser'] = '@admin';
\$conf['updatecheck'] = 0;
\$conf['dnslookups'] = 0;
PHP
  printf '*\t@ALL\t0\n*\t@user\t8\n' >conf/acl.auth.php
  echo "admin:$(php -r 'echo password_hash(getenv("APP_PASSWORD"), PASSWORD_BCRYPT);'):Admin:admin@example.test:admin,user" >conf/users.auth.php
  echo "<?php define('DOKU_CONF', '$PWD/conf/');" >prepend.php
  exec php -d auto_prepend_file="$PWD/prepend.php" -d session.save_path="$PWD/sessions" -S "127.0.0.1:$1" -t /usr/share/dokuwiki
}

main "$@"
