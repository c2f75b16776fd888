#!/usr/bin/env bash
# Installs the peers, and the Node 24 that they need, then runs the benchmark with these arguments.
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

if [[ ${1-} == -surfaces ]]; then
  e2e/apps/programs.sh install
  exec go run ./bench -surfaces
fi
[[ ${1-} != -large ]] || exec go run ./bench -large
peers=$CACHE/peers
mkdir -p "$peers"
if [[ ! -x $peers/node24/bin/node ]]; then
  command -v micromamba >/dev/null || die "install micromamba, or put Node 24 at $peers/node24"
  micromamba create -qy -p "$peers/node24" --override-channels -c conda-forge nodejs=24
fi
PATH=$peers/node24/bin:$PATH npm install --prefix "$peers" --silent --ignore-scripts --save-exact \
  @playwright/mcp@0.0.86 agent-browser@0.41.2 chrome-devtools-mcp@1.13.0
chmod +x "$peers/node_modules/agent-browser/bin/agent-browser-linux-x64"
[[ ${1-} == -tasks ]] || go run ./bench -peers "$peers" "$@"
if [[ ${1:--tasks} == -tasks ]]; then
  go test -count=1 -timeout 60m -tags apps -run '^TestTheCostOfTasks$' -v ./e2e -peers "$peers"
fi
