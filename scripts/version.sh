#!/usr/bin/env bash
# Prints the version: VERSION, else the latest v* tag, else the commit's, which sorts before every release and after earlier commits.
cd "$(dirname "$0")/.." || exit
version=${VERSION:-$(git describe --tags --match 'v[0-9]*' 2>/dev/null ||
  TZ=UTC git log -1 --date=format-local:%Y%m%d%H%M%S --format=0.0.0-%cd.g%h 2>/dev/null || echo 0.0.0-unknown)}
echo "${version#v}"
