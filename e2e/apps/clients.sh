#!/usr/bin/env bash
# What agents connect with, from npm: the vendors' SDKs and the generator that examples/clients names, the MCP
# Inspector, the MCP conformance suite and Playwright MCP. They need no server, so serve prints their folder and a PATH.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"

manifest=$(realpath "$(dirname "$0")/../../examples/clients/package.json")
checkers=(@modelcontextprotocol/inspector@2.12.0 @modelcontextprotocol/conformance@0.1.16 @playwright/mcp@0.0.86)
home=$CACHE/clients-$(cat "$manifest" - <<<"${checkers[*]}" | cksum | cut -d' ' -f1)
PATH=$CACHE/node24/bin:$PATH

has_new_node() { command -v node >/dev/null && (($(node -p 'parseInt(process.versions.node)') >= 24)); }

fetch() {
  cp "$manifest" .
  npm install --silent --ignore-scripts --no-audit --no-fund --save-exact "${checkers[@]}"
}

install_app() {
  if ! has_new_node; then
    command -v micromamba >/dev/null || die "put Node 24 on the PATH, or install micromamba"
    micromamba create -qy -p "$CACHE/node24" --override-channels -c conda-forge nodejs=24
    hash -r
  fi
  cached "$home" fetch
}

serve_app() { printf '%s\n' "$home" "$home/node_modules/.bin:$PATH"; }

main "$@"
