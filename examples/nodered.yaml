# Node-RED: change the comment in a flow, and deploy. Set the origin, then:
#   export NODERED_PASSWORD=… NODERED_READ_TOKEN=…
#   interlock run nodered set_note --policy nodered.yaml --id week-12 --param note='Pump 2 is off'
# The editor posts its whole document. This one has a flow named Plant, with one comment node.
version: 1
targets:
  nodered:
    origins: [http://127.0.0.1:8080]
    level: 2
    account: admin
    admission:
      owner: Plant operations
      technical_owner: Platform team
      missing_api: Our API token may only read.
      why_not_simpler: Editing flows.json needs a restart.
      drift_cost: About an hour for each upgrade.
      retire_when: The API token may deploy.
      retirement_owner: Platform team
    login:
      request: POST /auth/token
      steps:
        - {kind: navigate, url: /}
        - {kind: fill, role: textbox, name: "Username:", text: admin}
        - {kind: fill, role: textbox, name: "Password:", secret: "env:NODERED_PASSWORD", field: password}
        - {kind: click, role: button, name: Login}
      tokens: [access_token] # there is no cookie; the page gets an alias of this
      expect: [{text: Plant}]
    requests:
      # The editor saves its layout as one works.
      - {match: POST /settings/user, then: drop}
    operations:
      set_note:
        description: Change the comment in the Plant flow
        params:
          note: {type: string, minLength: 1}
        request: POST /flows
        # The set is closed, so the write cannot add a node, such as one that runs a command.
        fields:
          rev: revision
          flows[0].id: {value: plant}
          flows[0].type: {value: tab}
          flows[0].label: {value: Plant}
          flows[0].disabled: {value: false}
          flows[1].id: {value: note}
          flows[1].type: {value: comment}
          flows[1].z: {value: plant}
          flows[1].name: {param: note}
          flows[1].wires: {value: "[]"}
          flows[1].x: volatile
          flows[1].y: volatile
          flows[*].info: {value: ""}
        steps:
          - {kind: navigate, url: /}
          - {kind: click, role: link, name: Plant}
          - {kind: press, key: Control+a}
          - {kind: press, key: Enter}
          - {kind: fill, role: textbox, name: Name, text: "{note}"}
          - {kind: click, role: button, name: Done}
          - {kind: click, role: link, name: Deploy}
        readback:
          http:
            url: /flows
            headers: {Node-RED-API-Version: v2} # which adds rev
            auth: {secret: "env:NODERED_READ_TOKEN"}
          # If anyone has deployed since the page was loaded, nothing is sent.
          revision: before[0].rev
          expect: size(added) == 1 && added[0].flows.exists(node, node.id == "note" && node.name == params.note)
