#!/usr/bin/env bash
# Node-RED, with one flow of one node. What is deployed is in flows.json.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"

version=4.1.8
installed=$CACHE/node-red-$version

fetch() { npm install --prefix . --silent --no-audit --no-fund --ignore-scripts "node-red@$version"; }

install_app() {
  command -v npm >/dev/null || apt_install npm
  cached "$installed" fetch
}

serve_app() {
  cat >settings.js <<'JS'
const password = require("bcryptjs").hashSync(process.env.APP_PASSWORD, 4);
module.exports = {
  uiHost: "127.0.0.1",
  credentialSecret: false,
  adminAuth: {
    type: "credentials",
    users: [{ username: "admin", password, permissions: "*" }],
    // The readback's own token, which can only read.
    tokens: async (token) => (token === `read-${process.env.APP_PASSWORD}` ? { username: "reader", permissions: "read" } : null),
  },
  telemetry: { enabled: false },
  externalModules: { palette: { allowInstall: false } },
  editorTheme: { tours: false },
};
JS
  echo '[{"id": "plant", "type": "tab", "label": "Plant", "disabled": false, "info": ""},
    {"id": "note", "type": "comment", "z": "plant", "name": "Shift note", "info": "", "x": 200, "y": 100, "wires": []}]' >flows.json
  NODE_PATH=$installed/node_modules exec "$installed/node_modules/.bin/node-red" --userDir . --settings "$PWD/settings.js" --port "$1" flows.json
}

main "$@"
