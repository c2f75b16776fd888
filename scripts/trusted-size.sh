#!/usr/bin/env bash
# Prints the lines of Go and JavaScript, without tests, blank lines and comments, in each part that docs/architecture.md calls trusted.
set -euo pipefail
cd "$(dirname "$0")/../internal"

for part in core gate policy change storage surface/sandbox session server/console surface/browser; do
	lines=$(git ls-files "$part/*.go" "$part/*.js" | grep -v '_test\.go$\|test/\|\.bundle\.js$' | xargs cat | grep -cvE '^\s*(//|/\*|\*|$)')
	printf '%-16s %6d\n' "$part" "$lines"
done
