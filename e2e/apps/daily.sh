#!/usr/bin/env bash
# Toolchains and office programs for daily work. They need no server, so serve prints the folder that holds vitest.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"

install_app() {
  "$(dirname "$0")/programs.sh" install
  apt_install libreoffice-calc libreoffice-writer libreoffice-gtk3 gnumeric dialog sqlite3 python3-pytest python3-venv
  command -v cargo >/dev/null || apt_install cargo
  command -v npm >/dev/null || apt_install npm
  cached "$CACHE/vitest" npm install --prefix . --silent --no-audit --no-fund vite@6 vitest@3
}

serve_app() { echo "$CACHE/vitest/node_modules"; }

main "$@"
