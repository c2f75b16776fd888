# Redmine: file an issue, with or without an attachment. Set the origin, the uploads folder and the database, then:
#   export REDMINE_PASSWORD=… REDMINE_API_PASSWORD=…
#   interlock run redmine attach_file --policy redmine.yaml --id T-1 --param file=log.txt \
#     --param subject='Printer jams' --param description='See the log.' --param priority=High
version: 1
targets:
  redmine:
    origins: [http://127.0.0.1:8080]
    level: 2
    start: /projects/demo/issues
    account: admin
    uploads: /srv/uploads
    admission:
      owner: Support desk
      technical_owner: Platform team
      missing_api: Our API account may only read.
      why_not_simpler: Mail intake cannot set a priority.
      drift_cost: About an hour for each upgrade.
      retire_when: The API account may create issues.
      retirement_owner: Platform team
    login:
      request: POST /login
      steps:
        - {kind: navigate, url: /login}
        - {kind: fill, role: textbox, name: Login, text: admin}
        - {kind: fill, role: textbox, name: Password Lost password, secret: "env:REDMINE_PASSWORD"}
        - {kind: click, role: button, name: Login}
      expect: [{text: Logged in as}]
    operations:
      create_issue:
        description: File a bug in the Demo project
        params: &issue_params
          subject: {type: string, minLength: 1, maxLength: 255}
          description: {type: string}
          priority: {type: string, enum: [Low, Normal, High, Urgent, Immediate]}
        request: POST /projects/demo/issues
        fields: &issue_fields
          issue[subject]: {param: subject}
          issue[description]: {param: description}
          issue[priority_id]: {param: priority}
          issue[tracker_id]: {value: 1}
          issue[status_id]: {value: 1}
          issue[is_private]: {value: 0}
          issue[done_ratio]: {value: 0}
          issue[assigned_to_id]: {value: ""}
          issue[parent_issue_id]: {value: ""}
          issue[due_date]: {value: ""}
          issue[estimated_hours]: {value: ""}
          issue[watcher_user_ids][]: {value: ""}
          attachments[dummy][file]: {value: ""}
          form_update_triggered_by: {value: ""}
          was_default_status: {value: 1}
          commit: {value: Create}
          utf8: {value: ✓}
          issue[start_date]: volatile
          authenticity_token: volatile
        steps:
          - {kind: navigate, url: /projects/demo/issues/new}
          - {kind: fill, role: textbox, name: Subject *, text: "{subject}"}
          - {kind: fill, role: textbox, name: Description, text: "{description}"}
          - {kind: select, role: combobox, name: Priority *, values: ["{priority}"]}
          - {kind: click, role: button, name: Create}
        readback:
          http:
            url: /projects/demo/issues.json?status_id=*&subject=~{subject}
            rows: issues
            auth: {user: admin, secret: "env:REDMINE_API_PASSWORD"}
          require: '!before.exists(issue, issue.subject == params.subject)'
          expect: >-
            size(added) == 1 && added[0].subject == params.subject && added[0].priority.name == params.priority
            && added[0].description.replace("\r\n", "\n") == params.description

      # Redmine uploads a file as soon as it is chosen, so that is a write of its own.
      attach_file:
        description: Upload a file for a new bug
        params:
          file: &file {type: string, pattern: "^[A-Za-z0-9._-]+$"}
        request: POST /uploads.js
        fields:
          (body): {file: file}
          filename: {param: file}
          attachment_id: {value: 1}
          content_type: volatile
        steps:
          - {kind: navigate, url: /projects/demo/issues/new}
          - {kind: upload, role: button, name: Choose Files, paths: ["{file}"]}
        # The API does not list files that belong to no issue yet.
        readback:
          sql:
            database: /srv/redmine/redmine.db
            query: SELECT id, digest FROM attachments WHERE filename = {file}
          expect: size(added) == 1 && added[0].digest == params.file_sha256
        then: create_issue_with_file

      create_issue_with_file:
        description: File the bug whose attachment was just uploaded
        params:
          <<: *issue_params
          file: *file
        request: POST /projects/demo/issues
        fields:
          <<: *issue_fields
          attachments[1][filename]: {param: file}
          attachments[1][description]: {value: ""}
          attachments[1][token]: volatile
        # There is no navigate: only the form that made the upload has its token.
        steps:
          - {kind: fill, role: textbox, name: Subject *, text: "{subject}"}
          - {kind: fill, role: textbox, name: Description, text: "{description}"}
          - {kind: select, role: combobox, name: Priority *, values: ["{priority}"]}
          - {kind: click, role: button, name: Create}
        readback:
          http:
            url: /projects/demo/issues.json?status_id=*&include=attachments&subject=~{subject}
            rows: issues
            auth: {user: admin, secret: "env:REDMINE_API_PASSWORD"}
          require: '!before.exists(issue, issue.subject == params.subject)'
          expect: >-
            size(added) == 1 && added[0].subject == params.subject && added[0].priority.name == params.priority
            && added[0].description.replace("\r\n", "\n") == params.description
            && added[0].attachments.map(a, a.filename) == [params.file]
