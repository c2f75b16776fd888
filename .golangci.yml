version: "2"
run:
  build-tags: [apps]
  timeout: 15m
linters:
  enable: [depguard, errorlint, gocritic, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    depguard:
      rules:
        # Each layer may import only those below it. docs/architecture.md lists them, top first.
        below-cli:
          files: ["**/internal/{node,server,agent,session,report,core,gate,surface,policy,storage,change,fault,lib}/**", "!$test"]
          deny: [{pkg: interlock/internal/cli}]
        below-node:
          files: ["**/internal/{server,agent,session,report,core,gate,surface,policy,storage,change,fault,lib}/**", "!$test"]
          deny: [{pkg: interlock/internal/node}]
        below-server:
          files: ["**/internal/{agent,session,report,core,gate,surface,policy,storage,change,fault,lib}/**", "!$test"]
          deny: [{pkg: interlock/internal/server}]
        below-agent:
          files: ["**/internal/{session,report,core,gate,surface,policy,storage,change,fault,lib}/**", "!$test"]
          deny: [{pkg: interlock/internal/agent}]
        below-session:
          files: ["**/internal/{report,core,gate,surface,policy,storage,change,fault,lib}/**", "!$test"]
          deny: [{pkg: interlock/internal/session}]
        below-report:
          files: ["**/internal/{core,gate,surface,policy,storage,change,fault,lib}/**", "!$test"]
          deny: [{pkg: interlock/internal/report}]
        below-core:
          files: ["**/internal/{gate,surface,policy,storage,change,fault,lib}/**", "!$test"]
          deny: [{pkg: interlock/internal/core}]
        below-gate:
          files: ["**/internal/{surface,policy,storage,change,fault,lib}/**", "!$test"]
          deny: [{pkg: interlock/internal/gate}]
        below-surface:
          files: ["**/internal/{policy,storage,change,fault,lib}/**", "!$test"]
          deny: [{pkg: interlock/internal/surface}]
        below-policy:
          files: ["**/internal/{storage,change,fault,lib}/**", "!$test"]
          list-mode: lax
          allow: [interlock/internal/policy/signs] # a leaf, which imports nothing of ours
          deny: [{pkg: interlock/internal/policy}]
        below-storage:
          files: ["**/internal/{change,fault,lib}/**", "!$test"]
          deny: [{pkg: interlock/internal/storage}]
        api-stands-alone:
          files: ["**/api/*.go", "**/internal/agent/driver/*.go"]
          deny: [{pkg: interlock/internal}]
        leaves:
          files: ["**/internal/{fault,lib}/**", "**/internal/policy/signs/**", "!$test"]
          list-mode: lax
          allow: [interlock/internal/fault, interlock/internal/lib]
          deny: [{pkg: interlock/internal}]
        ways-in-decide-nothing:
          files: ["**/internal/server/**", "!$test"]
          deny: [{pkg: interlock/internal/gate}, {pkg: interlock/internal/policy}]
        core-knows-no-surface:
          files: ["**/internal/core/**", "!$test"]
          list-mode: lax
          allow: [interlock/internal/gate/readback]
          deny: [{pkg: interlock/internal/gate}, {pkg: interlock/internal/surface}, {pkg: interlock/internal/change/wire}]
        sessions-know-no-one-surface:
          files: ["**/internal/session/**", "!$test"]
          list-mode: lax
          allow: [interlock/internal/surface/sandbox, interlock/internal/surface/document]
          deny: [{pkg: interlock/internal/surface/}]
        surfaces-know-no-approvals:
          files: ["**/internal/surface/**", "!$test"]
          list-mode: lax
          allow: [interlock/internal/policy/signs]
          deny: [{pkg: interlock/internal/policy}, {pkg: interlock/internal/storage}]
        pure:
          files: ["**/internal/{change,policy}/**", "!$test"]
          deny: [{pkg: os}, {pkg: interlock/internal/storage}]
  exclusions:
    paths: [node_modules]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
