# DokuWiki, ad hoc: the broker signs in, and a person approves every write.
version: 1
targets:
  wiki:
    origins: [http://127.0.0.1:8080]
    level: 2
    start: /doku.php?id=start
    account: admin
    admission:
      owner: Documentation team
      technical_owner: Platform team
      missing_api: The remote API is switched off.
      why_not_simpler: Pages need edits in context, not imports.
      drift_cost: About an hour for each upgrade.
      retire_when: The remote API is switched on.
      retirement_owner: Platform team
    login:
      request: POST /doku.php
      steps:
        - {kind: navigate, url: "/doku.php?id=start&do=login"}
        - {kind: fill, role: textbox, name: Username, text: admin}
        - {kind: fill, role: textbox, name: Password, secret: "env:WIKI_PASSWORD"}
        - {kind: click, role: button, name: Log In}
      expect: [{text: Logged in as}]
    requests:
      # The editor renews its lock and saves a draft as one types.
      - {match: POST /lib/exe/ajax.php, fields: {call: {value: lock}}, then: drop}
      # Reverting is a GET.
      - {match: GET /doku.php, fields: {do: {value: revert}}, then: hold}
