# One set of build settings, so that tests, the binary and the host's archive share Go's cache.
export CGO_ENABLED := 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LDFLAGS := -s -w -X github.com/ccpatch/ccpatch/internal/cli.version=$(VERSION)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
SHARED ?= ../shared
SCHEMAS ?=
VULNDB ?= https://vuln.go.dev

.PHONY: build test golden lint race faults fuzz judge rules-audit everyday bench test-aws vuln dist

build:
	go build -ldflags '$(LDFLAGS)' -o bin/cc-patch ./cmd/cc-patch

test:
	go test ./...

golden:
	go test $$(go list -f '{{.ImportPath}} {{.TestImports}} {{.XTestImports}}' ./... | awk '/internal\/golden[] ]/ && $$1 !~ /golden$$/ {print $$1}') -update

lint:
	go vet ./...
	golangci-lint run
	cd bench && go vet ./... && golangci-lint run
	cd examples/provider && go vet ./... && golangci-lint run

# The SDK's generated clients are not instrumented, since compiling them so takes minutes.
# The CLI's scripts start many processes, each of which would otherwise sleep a second as it exits.
race:
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -race -vet=off -gcflags='github.com/aws/aws-sdk-go-v2/service/...=-race=false' \
		. ./internal/schema ./registry ./live ./launchtemplate ./fleet ./provider ./middleware \
		./internal/awscall ./internal/cli ./internal/drift ./internal/proxy ./internal/rewrite

faults:
	go test ./launchtemplate -run 'TestRolloutsUnderFaults|TestTwoRolloutsRacing' -rollouts 10000 -timeout 1h -v
	go test ./fleet -run 'TestFleetsUnderThrottling|TestRolloutsRollbacksAndFleetsRacing|TestTwoRunsThatTag' -fleets 1000 -timeout 1h -v

fuzz:
	grep -r '^func Fuzz' --include='*_test.go' . | sed 's|/[^/]*:func | |; s|(.*||' | \
		while read -r package name; do go test "$$package" -run '^$$' -fuzz "^$$name\$$" -fuzztime 30s || exit 1; done

judge: build
	.ci/judge $(SHARED)

# SCHEMAS is a zip of the registry's schemas. Without it, AWS's public zip is downloaded.
rules-audit:
	@go run ./internal/cmd/rulesaudit -schemas '$(SCHEMAS)'

everyday:
	@go run ./internal/cmd/everyday -schemas '$(SCHEMAS)'

bench: build
	cd bench && go test -run '^$$' -bench . ./...
	go test -run '^$$' -bench . -p 1 ./...

test-aws:
	CC_PATCH_TEST_AWS=1 go test ./awstest -count=1 -v -timeout 30m

vuln:
	go run golang.org/x/vuln/cmd/govulncheck@latest -db '$(VULNDB)' ./...

dist:
	release/dist '$(VERSION)' '$(LDFLAGS)' $(PLATFORMS)
