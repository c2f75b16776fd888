#!/usr/bin/env bash
# Etherpad, which saves on a socket and has no sign-in. The password is the key of its HTTP API.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"

version=1.8.14
installed=$CACHE/etherpad-$version

fetch() {
  # Its SQLite driver is pinned to a git commit, and is not used here.
  echo '{"overrides": {"sqlite3": "^5"}}' >package.json
  npm install --prefix . --silent --no-audit --no-fund --ignore-scripts --omit=optional "ep_etherpad-lite@$version"
  mv node_modules/ep_etherpad-lite src # the only name that it runs under
}

install_app() {
  command -v npm >/dev/null || apt_install npm
  cached "$installed" fetch
}

serve_app() {
  cp -a "$installed/src" .
  mkdir var node_modules
  ln -s "$installed/node_modules" src/node_modules
  ln -s ../src node_modules/ep_etherpad-lite
  printf %s "$APP_PASSWORD" >APIKEY.txt
  printf '{"ip": "127.0.0.1", "port": %s, "skinName": "colibris", "minify": false, "defaultPadText": "", "suppressErrorsInPadText": true}' "$1" >settings.json
  # Neither its check for updates nor its call to npm has a setting.
  cat >offline.js <<'JS'
const name = "ep_etherpad-lite";
const core = { name, version: require("./src/package.json").version, path: `${__dirname}/node_modules/${name}`, realPath: `${__dirname}/src` };
require("./src/static/js/pluginfw/plugins").getPackages = async () => ({ [name]: core });
require("./src/node/utils/UpdateCheck").check = () => {};
require("./src/node/server").start();
JS
  NODE_ENV=production NO_UPDATE_NOTIFIER=1 exec node offline.js
}

main "$@"
