version: 1
targets:
  shop:
    origins: [http://127.0.0.1:8080]
    level: 2
    start: /orders
    tenant: local
    account: robot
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
        - {kind: fill, role: textbox, name: User, text: robot}
        - {kind: fill, role: textbox, name: Password, secret: "env:DEMO_SHOP_PASSWORD"}
        - {kind: click, role: button, name: Sign in}
      expect: [{text: Signed in as robot}]
    operations:
      create_order:
        description: Place an order
        params:
          reference: {type: string, minLength: 1, maxLength: 40}
          product: {type: string}
          quantity: {type: integer, minimum: 1}
          address: {type: string}
        request: POST /orders
        fields:
          ref: {param: reference}
          sku: {param: product}
          qty: {param: quantity}
          addr: {param: address}
          csrf: volatile
        screen:
          page: /orders/new
          form: [textbox "Reference", combobox "Product", spinbutton "Quantity", textbox "Deliver to"]
        steps:
          - {kind: navigate, url: /orders/new}
          - {kind: fill, role: textbox, name: Reference, text: "{reference}"}
          - {kind: select, role: combobox, name: Product, values: ["{product}"]}
          - {kind: fill, role: spinbutton, name: Quantity, text: "{quantity}"}
          - {kind: fill, role: textbox, name: Deliver to, text: "{address}"}
          - {kind: click, role: button, name: Place order}
        readback:
          http: {url: "/api/orders?ref={reference}"}
          require: size(before) == 0
          expect: >-
            size(added) == 1 && added[0].qty == params.quantity
            && added[0].product == params.product && added[0].address == params.address
