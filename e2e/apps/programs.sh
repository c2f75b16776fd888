#!/usr/bin/env bash
# What a desktop needs, and real programs for it and for the terminal. Serve runs Hercules with no system loaded.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"

install_app() {
  apt_install xvfb matchbox-window-manager dbus-daemon at-spi2-core tesseract-ocr tesseract-ocr-eng \
    mousepad featherpad zenity nano c3270 hercules postgresql git
}

serve_app() {
  printf '%s\n' "CPUSERIAL 000611" "CPUMODEL 3090" "MAINSIZE 16" "MAXCPU 1" "NUMCPU 1" "ARCHMODE S/370" "CNSLPORT 127.0.0.1:$1" "0700.4 3270" >hercules.cnf
  exec hercules -d -f hercules.cnf
}

main "$@"
