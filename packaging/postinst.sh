#!/bin/sh
# Makes the service's user. The service is not enabled, since most people run `interlock mcp` as themselves.
set -e
[ "$1" = configure ] || exit 0
getent passwd interlock >/dev/null || adduser --quiet --system --group --no-create-home --home /var/lib/interlock interlock
install -d -m 700 -o interlock -g interlock /var/lib/interlock
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload
  systemctl try-restart interlock.service || true
fi
