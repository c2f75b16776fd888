#!/bin/sh
# Even a purge leaves /var/lib/interlock and its user: the log is there, and what has been sent.
set -e
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload || true
fi
