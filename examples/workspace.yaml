# A Go checkout for a coding agent. The agent may change anything but the tests.
version: 1
targets:
  code:
    surface: workspace
    root: /srv/checkout
    level: 3
    commands: ["go test *", "go vet *", "git status *", "git diff *"]
    protect: ["*_test.go", testdata]
    verify: [go, test, ./...]
    admission:
      owner: Maintainers
      technical_owner: Platform team
      missing_api: A checkout has none.
      why_not_simpler: The fixes differ each time.
      drift_cost: None.
      retire_when: The project is archived.
      retirement_owner: Platform team
