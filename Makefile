export CGO_ENABLED := 0
# One way of compiling, so that the binary and the tests share a build cache.
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

.PHONY: build dist demo test race e2e apps soak fuzz lint bench

build:
	go build -ldflags "-X interlock/internal/lib/version.stamped=$$(scripts/version.sh)" -o bin/interlock ./cmd/interlock

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
dist:
	scripts/dist.sh $(PLATFORMS)

demo: build
	@scripts/deps.sh run
	@bin/interlock demo $(DEMO_FLAGS)

# SHORT= adds the long tests. Never cached: the black-box tests build the binary themselves. Many mostly wait, so three run at once.
SHORT ?= -short
test:
	@scripts/deps.sh test
	go test -count=1 -timeout 30m -parallel 3 $(SHORT) ./...

# The layers that decide, on a fake surface. The race detector needs cgo.
race:
	@scripts/deps.sh test
	CGO_ENABLED=1 go test -race -count=1 -timeout 20m ./internal/core/... ./internal/gate ./internal/session/... ./internal/server/... ./internal/node

# Each test installs its own app. SLOW= adds those that would take .ci/run past 40 minutes on two cores.
SLOW ?= AClone|ThePackages|SavedLogins|InputMasks|ThreeNodes|ANodeThatHasLost.*|EachCaseFails.*|DjangoUser|RedmineAttachment|WordPressPost.*|NodeREDRevision|AGoTestIsMended
e2e:
	@scripts/deps.sh test
	go test -count=1 -timeout 60m -tags apps -run '^TestApp[A-Z]' -skip '^TestApp($(SLOW))$$' -v ./e2e

# Every task and every fault on nine real apps. It prints the table of docs/performance.md.
apps:
	@scripts/deps.sh test
	go test -count=1 -timeout 180m -tags apps -v ./e2e -matrix \
		-run '^Test(App(Matrix|QueueOnRedmine|SavedLogins|Teach|Intranet)|TheGallery|CoverageOfRealApps)$$/$(APP)|^TestDaily'

# Minutes of kills, rows and random calls. SEED repeats a run.
SEED ?= $(shell date +%s)
soak:
	@scripts/deps.sh test
	go test -count=1 -timeout 60m -v ./internal/core -run AnySequence -rapid.checks 1000 -rapid.seed $(SEED)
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
