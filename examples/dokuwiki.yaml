# DokuWiki: make a page, and find it in the wiki's own file. Set the origin and the file's path, then:
#   WIKI_PASSWORD=… interlock run wiki create_page --policy dokuwiki.yaml --id hours \
#     --param page=hours --param text='Open 9 to 5.'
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
    operations:
      create_page:
        description: Make a page that does not exist yet
        params:
          page: {type: string, pattern: "^[a-z0-9]+(_[a-z0-9]+)*$"} # DokuWiki would respell any other name
          text: {type: string, minLength: 1}
        request: POST /doku.php
        fields:
          id: {param: page}
          wikitext: {param: text}
          summary: {value: created}
          do: {value: edit}
          do[save]: {value: 1}
          rev: {value: 0}
          date: {value: ""} # an existing page has its time here
          prefix: {value: .}
          suffix: {value: ""}
          target: {value: section}
          sectok: volatile
          changecheck: volatile
        screen:
          form: [textbox "", textbox "Edit summary", checkbox "Minor Changes"]
        steps:
          - {kind: navigate, url: "/doku.php?id={page}&do=edit"}
          - {kind: fill, role: textbox, name: "", text: "{text}"}
          - {kind: click, role: button, name: Save}
        readback:
          file: {path: "/var/lib/dokuwiki/data/pages/{page}.txt", whole: true, missing: empty}
          require: size(before) == 0
          expect: size(added) == 1 && added[0].text.trim() == params.text.trim()
