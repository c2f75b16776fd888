name: CI
on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]
permissions:
  contents: read

jobs:
  # The tests install Debian's packages, and make namespaces and mounts.
  test:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        command: [.ci/run, make race e2e SLOW=]
    timeout-minutes: 180 # the tests' own limits come to 90, after everything is installed and built
    steps:
      - uses: actions/checkout@v4
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - uses: mamba-org/setup-micromamba@v2
        with: {micromamba-binary-path: "${{ runner.temp }}/bin/micromamba", init-shell: none}
      - uses: actions/setup-node@v4
        with: {node-version: 20}
      - name: Run on Debian
        run: |
          docker run --rm --init --privileged -v "$PWD:/src" -w /src \
            -v "$RUNNER_TEMP/bin/micromamba:/usr/local/bin/micromamba:ro" \
            -v "$(dirname "$(dirname "$(command -v node)")"):/opt/node:ro" golang:1.26-bookworm \
            bash -c 'git config --global safe.directory "*" && PATH=/opt/node/bin:$PATH ${{ matrix.command }}'

  vulnerabilities:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: {go-version: "1.26", check-latest: true}
      - run: go run golang.org/x/vuln/cmd/govulncheck@latest ./...

  docker:
    runs-on: ubuntu-24.04
    env:
      POSTGRES_PASSWORD: only-for-this-job
    steps:
      - uses: actions/checkout@v4
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: docker compose run --build --rm interlock demo --approve

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: {go-version: "1.26"}
      - run: make build && bin/interlock demo --approve --unsealed

  dist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0}
      - uses: actions/setup-go@v5
        with: {go-version: "1.26", check-latest: true}
      - run: make dist
      - uses: actions/upload-artifact@v4
        with: {name: dist, path: dist}
