#!/usr/bin/env bash
# Installs the packages that are missing. Usage: deps.sh run | test | lint | npm
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

has() {
  local program
  for program; do
    command -v "$program" >/dev/null && return
  done
  return 1
}

is_debian() { grep -qx 'ID=debian' /etc/os-release 2>/dev/null; }

needed=()
if [[ $1 == run || $1 == test ]]; then
  has bwrap || needed+=(bubblewrap)
  if ! has "${INTERLOCK_BROWSER:-chromium-headless-shell}" /usr/lib/chromium/chromium-headless-shell; then
    if is_debian; then
      needed+=(chromium-headless-shell)
    elif ! has chrome-headless-shell chromium chromium-browser google-chrome google-chrome-stable; then
      die "install Chrome or Chromium (not the snap), or name its executable in INTERLOCK_BROWSER"
    fi
  fi
  [[ -n $(find /usr/share/fonts -name '*.[ot]t[fc]' -print -quit 2>/dev/null) ]] || needed+=(fonts-liberation)
  has fc-cache || needed+=(fontconfig)
fi
if [[ $1 == test ]]; then
  has initdb /usr/lib/postgresql/*/bin/initdb || needed+=(postgresql)
  has /usr/sbin/pgbouncer || needed+=(pgbouncer)
  has mariadbd /usr/sbin/mariadbd || needed+=(mariadb-server)
fi
if [[ $1 == lint || $1 == npm ]]; then
  has npm || needed+=(npm)
fi
if [[ $1 == lint ]]; then
  has shellcheck || needed+=(shellcheck)
fi
((${#needed[@]} == 0)) || apt_install "${needed[@]}"
if [[ $1 == lint || $1 == npm ]]; then
  cd "$(dirname "$0")/.." || exit
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --silent --no-audit --no-fund
fi
