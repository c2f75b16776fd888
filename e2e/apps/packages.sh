#!/usr/bin/env bash
# What the .deb depends on beyond a browser and its sandbox, and git to clone with. There is nothing to serve.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"

install_app() { apt_install adduser ca-certificates fonts-liberation git; }

serve_app() { die "there is nothing to serve"; }

main "$@"
