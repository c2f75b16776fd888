version: "2"
run:
  build-tags: [apps]
  timeout: 15m
linters:
  enable: [depguard, errorlint, gocritic, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    depguard:
      rules:
        # Imports point inward: ways in, then session and effect, then the rest.
        only-cli-wires:
          files: ["**/internal/**", "!**/internal/cli/**", "!$test"]
          deny:
            - {pkg: interlock/internal/api}
            - {pkg: interlock/internal/cli}
            - {pkg: interlock/internal/console}
            - {pkg: interlock/internal/demo}
            - {pkg: interlock/internal/mcp}
            - {pkg: interlock/internal/playwright}
            - {pkg: interlock/internal/surface/browser}
        ways-in-decide-nothing:
          files: ["**/internal/{api,computer,console,fleet,mcp,playwright,toolset}/**"]
          deny:
            - {pkg: interlock/internal/broker}
            - {pkg: interlock/internal/gate}
            - {pkg: interlock/internal/policy}
            - {pkg: interlock/internal/upstream}
        effect-knows-no-surface:
          files: ["**/internal/effect/**", "!$test"]
          deny:
            - {pkg: interlock/internal/gate}
            - {pkg: interlock/internal/session}
            - {pkg: interlock/internal/surface}
        inner-parts:
          files: ["**/internal/{audit,authority,broker,gate,identity,evidence,keyring,readback,sandbox,store,upstream}/**"]
          deny:
            - {pkg: interlock/internal/effect}
            - {pkg: interlock/internal/session}
        surfaces-know-no-approvals:
          files: ["**/internal/surface/**", "!$test"]
          list-mode: lax
          allow: [interlock/internal/policy/signs]
          deny:
            - {pkg: interlock/internal/audit}
            - {pkg: interlock/internal/effect}
            - {pkg: interlock/internal/policy}
            - {pkg: interlock/internal/session}
            - {pkg: interlock/internal/store}
        pure:
          files: ["**/internal/{change,policy,wire}/**", "!$test"]
          deny:
            - {pkg: os}
            - {pkg: interlock/internal/store}
            - {pkg: interlock/internal/upstream}
  exclusions:
    paths: [node_modules]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
