#!/usr/bin/env bash
# Runs every formatter, linter and type checker, at pinned versions.
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$(dirname "$0")/.." || exit

unformatted=$("$(go_tool mvdan.cc/gofumpt@v0.12.0)" -l api bench cmd internal e2e)
[[ -z $unformatted ]] || die "run gofumpt -w on: $unformatted"
go vet -tags apps ./...
GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cmd/interlock
GOOS=windows go build -o /dev/null ./cmd/interlock
"$(go_tool github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0)" run

scripts/deps.sh npm
npx tsc --checkJs -p .
npx eslint --max-warnings 0 .
shellcheck -x .ci/run scripts/*.sh packaging/*.sh e2e/apps/*.sh
echo "lint: ok"
