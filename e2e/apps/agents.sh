#!/usr/bin/env bash
# The real Claude Code, Codex and Gemini CLI, from npm. They need no server, so serve prints the folder of their programs.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"

agents=(@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0)
home=$CACHE/agents-$(cksum <<<"${agents[*]}" | cut -d' ' -f1)

fetch() { npm install --prefix . --silent --no-audit --no-fund --save-exact "${agents[@]}"; }

install_app() { cached "$home" fetch; }

serve_app() { echo "$home/node_modules/.bin"; }

main "$@"
