version: 1
targets:
  # Signs in, and writes only as declared.
  shop:
    origins: [https://shop.example]
    level: 2
    start: /orders
    account: robot
    resources: [/orders/**, /customers/**]
    mask: [.iban]
    admission:
      owner: Order desk
      technical_owner: Platform team
      missing_api: Orders can be read by API, but not created.
      why_not_simpler: The shop has no import.
      drift_cost: About an hour for each change to the form.
      retire_when: The shop gains an API for orders.
      retirement_owner: Platform team
    login:
      request: POST /session
      steps:
        - {kind: navigate, url: /login}
        - {kind: fill, role: textbox, name: Password, secret: "env:SHOP_PASSWORD"}
        - {kind: click, role: button, name: Sign in}
      expect: [{text: Signed in as robot}]
      check: /orders
    operations:
      create_order:
        params:
          reference: {type: string}
          quantity: {type: integer, minimum: 1}
        request: POST /orders
        fields: {ref: {param: reference}, qty: {param: quantity}}
        screen:
          page: /orders/new
          form: [textbox "Reference", textbox "Quantity"]
        steps:
          - {kind: navigate, url: /orders/new}
          - {kind: fill, role: textbox, name: Reference, text: "{reference}"}
          - {kind: fill, role: textbox, name: Quantity, text: "{quantity}"}
          - {kind: click, role: button, name: Place order}
        readback:
          http: {url: "/api/orders?ref={reference}"}
          expect: size(added) == 1 && added[0].qty == params.quantity
          within: 500ms

  # Ad hoc: a person sees every write.
  wiki:
    origins: [https://wiki.example]
    level: 2
    uploads: /srv/uploads

  kiosk:
    origins: [https://wiki.example]
    level: 1
    limits: {lifetime: 1s}
