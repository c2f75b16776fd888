# Django admin (5.1 or later): add a user, which takes two writes. Set the origin and the database, then:
#   DJANGO_PASSWORD=… interlock run django add_user --policy django.yaml --id ada \
#     --param username=ada --param email=ada@example.com
version: 1
targets:
  django:
    origins: [http://127.0.0.1:8080]
    level: 2
    account: admin
    admission:
      owner: IT support
      technical_owner: Platform team
      missing_api: The site has no API for users.
      why_not_simpler: We may not write to its database.
      drift_cost: About an hour for each upgrade.
      retire_when: Single sign-on makes the accounts.
      retirement_owner: Platform team
    login:
      request: POST /admin/login/
      steps:
        - {kind: navigate, url: "/admin/login/?next=/admin/"}
        - {kind: fill, role: textbox, name: "Username:", text: admin}
        - {kind: fill, role: textbox, name: "Password:", secret: "env:DJANGO_PASSWORD", field: password}
        - {kind: click, role: button, name: Log in}
      expect: [{text: Site administration}]
      check: /admin/
      # Signing out needs the anti-forgery token, so the page makes the request.
      logout:
        request: POST /admin/logout/
        steps:
          - {kind: navigate, url: /admin/}
          - {kind: click, role: button, name: Log out}
    operations:
      add_user:
        description: Add a user who has no password, and signs in some other way
        params:
          username: &username {type: string, pattern: "^[a-z][a-z0-9._-]*$", maxLength: 150}
        request: POST /admin/auth/user/add/
        fields:
          username: {param: username}
          usable_password: {value: "false"}
          password1: {value: ""}
          password2: {value: ""}
          _save: {value: Save}
          csrfmiddlewaretoken: volatile
        screen:
          page: /admin/auth/user/add/
          form: [textbox "Username:", radio "Enabled", radio "Disabled"]
        steps:
          - {kind: navigate, url: /admin/auth/user/add/}
          - {kind: fill, role: textbox, name: "Username:", text: "{username}"}
          - {kind: check, role: radio, name: Disabled, checked: true}
          - {kind: click, role: button, name: Save}
        readback:
          sql:
            database: /srv/django/db.sqlite3
            query: SELECT id, substr(password, 1, 1) AS mark FROM auth_user WHERE username = {username}
          require: size(before) == 0
          expect: size(added) == 1 && added[0].mark == "!" # Django's mark for no password
        then: set_email

      set_email:
        description: Give a new user an e-mail address
        params:
          username: *username
          email: {type: string, maxLength: 254}
        request: POST /admin/auth/user/*/change/
        # The set is closed, so a write that adds is_staff, is_superuser or a group is refused.
        fields:
          username: {param: username}
          email: {param: email}
          is_active: {value: "on"}
          first_name: {value: ""}
          last_name: {value: ""}
          last_login_*: {value: ""}
          "*date_joined_*": volatile
          _changelist_filters: {optional: true}
          _save: {value: Save}
          csrfmiddlewaretoken: volatile
        screen:
          record: "{username}"
        # These begin with navigate, so that a run which stopped between the two writes can go on.
        steps:
          - {kind: navigate, url: "/admin/auth/user/?username={username}"}
          - {kind: click, role: link, name: "{username}"}
          - {kind: fill, role: textbox, name: "Email address:", text: "{email}"}
          - {kind: click, role: button, name: Save}
        # Where the database is out of reach, a second session reads the admin's own list.
        readback:
          page:
            url: /admin/auth/user/?username={username}
            shows: Select user to change
            rows: "#result_list tbody tr"
            fields: {username: .field-username, email: .field-email}
          key: username
          require: size(before) == 1
          expect: size(changed) == 1 && changed[0].email == params.email
