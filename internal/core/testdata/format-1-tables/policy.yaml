version: 1
targets:
  shop:
    origins: [https://shop.test]
    level: 2
    admission: {owner: a, technical_owner: a, missing_api: a, why_not_simpler: a, drift_cost: a, retire_when: a, retirement_owner: a}
    operations:
      order:
        params: {ref: {type: string}}
        request: POST /orders
        fields: {ref: {param: ref}}
        steps:
          - {kind: fill, role: textbox, name: Reference, text: "{ref}"}
          - {kind: click, role: button, name: Save}
