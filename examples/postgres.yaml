# psql against PostgreSQL. The broker gives the password, a person approves the Enter, and SQL reads the row back.
version: 1
targets:
  orders:
    surface: terminal
    level: 2
    account: admin
    apps:
      psql:
        # The program itself, not Debian's wrapper script.
        command: [/usr/lib/postgresql/15/bin/psql, -h, "{host}", -p, "{port}", -U, admin, postgres]
        connect: 127.0.0.1:8080
    login:
      steps:
        - {kind: launch, app: psql}
        - {kind: wait, text: Password for user}
        - {kind: type, secret: "env:DB_PASSWORD"}
        - {kind: press, key: Enter}
      expect: [{text: "postgres=#"}]
    operations:
      add_order:
        params:
          # Nothing is escaped in a terminal, so the pattern keeps quotes out.
          reference: {type: string, pattern: "^[A-Z0-9-]{1,20}$"}
          quantity: {type: integer, minimum: 1}
        request: PRESS /psql/Enter
        fields:
          typed: {template: "INSERT INTO orders (ref, qty) VALUES ('{reference}', {quantity});"}
        steps:
          - {kind: type, text: "INSERT INTO orders (ref, qty) VALUES ('{reference}', {quantity});"}
          - {kind: press, key: Enter}
        readback:
          sql: {database: "env:DB_URL", query: "SELECT id, qty FROM orders WHERE ref = {reference}"}
          require: size(before) == 0
          expect: size(added) == 1 && added[0].qty == params.quantity
    admission:
      owner: Order desk
      technical_owner: Platform team
      missing_api: Operators reach the database only by psql.
      why_not_simpler: Each insert needs a second pair of eyes.
      drift_cost: Little; psql seldom changes.
      retire_when: Orders get an API.
      retirement_owner: Platform team
