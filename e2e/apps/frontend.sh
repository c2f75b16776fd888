#!/usr/bin/env bash
# Real React and the Quill editor, from npm. They need no server, so serve prints the folder that holds them.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"

install_app() {
  command -v npm >/dev/null || apt_install npm
  [[ -e $CACHE/frontend/node_modules/quill/dist/quill.js ]] ||
    npm install --prefix "$CACHE/frontend" --silent --ignore-scripts --no-audit --no-fund react@18.3.1 react-dom@18.3.1 quill@2.0.3
}

serve_app() { echo "$CACHE/frontend/node_modules"; }

main "$@"
