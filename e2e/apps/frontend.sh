#!/usr/bin/env bash
# Real React, the Quill editor and input masks, from npm. They need no server, so serve prints the folder that holds them.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"

install_app() {
  command -v npm >/dev/null || apt_install npm
  [[ -e $CACHE/frontend/node_modules/cleave.js/dist/cleave.js ]] ||
    npm install --prefix "$CACHE/frontend" --silent --ignore-scripts --no-audit --no-fund react@18.3.1 react-dom@18.3.1 quill@2.0.3 \
      autonumeric@4.10.8 imask@7.6.1 inputmask@5.0.9 cleave.js@1.6.0
}

serve_app() { echo "$CACHE/frontend/node_modules"; }

main "$@"
