export CGO_ENABLED := 0

.PHONY: build dist demo test e2e soak fuzz lint bench

build:
	go build -trimpath -o bin/interlock ./cmd/interlock

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
dist:
	scripts/dist.sh $(PLATFORMS)

demo: build
	@scripts/deps.sh run
	@bin/interlock demo $(DEMO_FLAGS)

# These repeat one thing many times, or build or grade a whole release. `make e2e` runs them, to keep `make test` short.
LONG := Crashes|ALongRun|ALargeLog|ManyLiveSessions|SessionsInARow|ACheckpoint|ABadPage|APatchSurvivesACrash
LONG := $(LONG)|LoginsThatMustFail|DriftStopsBefore|PageReadback|EachVendorsCalls|EveryEnd
LONG := ^Test($(LONG)|TheBuiltInSuites|ACandidateMustPass|ANewBuild|OnlyAdmittedReleases|AnExternalAgent|ARecorded)

# Never cached: the black-box tests build the binary themselves. Many mostly wait, so four run at once.
test:
	@scripts/deps.sh test
	go test -count=1 -timeout 20m -parallel 4 -skip '$(LONG)' ./...

e2e:
	@scripts/deps.sh test
	go test -count=1 -timeout 20m -parallel 4 -run '$(LONG)' -v ./e2e
	@for app in e2e/apps/*.sh; do [ ! -x $$app ] || $$app install || exit; done
	go test -count=1 -timeout 40m -tags apps -run '^TestApp[A-Z]' -v ./e2e

# Minutes of kills, rows and random calls. SEED repeats a run.
SEED ?= $(shell date +%s)
soak:
	@scripts/deps.sh test
	go test -count=1 -timeout 60m -v ./internal/core/effect -run AnySequence -rapid.checks 1000 -rapid.seed $(SEED)
	go test -count=1 -timeout 60m -v ./e2e -run 'Crashes|ALongRun|ALargeLog|ManyLive|InARow' -kills 104 -rows 500 -records 1000000 -live 25 -sessions 1000 -seed $(SEED)
	go test -count=1 -timeout 60m -v -tags apps ./e2e -run ThreeNodes -operations 1000 -seed $(SEED)

# Each fuzz test in turn, for FUZZTIME.
FUZZTIME ?= 30s
fuzz:
	@for file in $$(grep -rl --include='*_test.go' '^func Fuzz' internal); do \
		for name in $$(grep -o '^func Fuzz\w*' $$file | cut -c6-); do \
			go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) ./$$(dirname $$file) || exit; \
		done; \
	done

lint:
	@scripts/deps.sh lint
	scripts/lint.sh

bench: build
	@scripts/deps.sh run
	scripts/bench.sh $(BENCH_FLAGS)
