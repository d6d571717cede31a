# The entry points. CMake does the building; see docs/contributing.md.
MAKEFLAGS += --no-print-directory
TOOLS := $(CURDIR)/build/tools
WEB := $(TOOLS)/web/node_modules/.bin
export PATH := $(TOOLS)/bin:$(PATH)
JOBS ?= $(shell nproc)
T ?= shakedown
SOURCES = $(shell find src tests bench cmake -name '*.cpp' -o -name '*.h')
# Each is a program of its own, and their modules' names repeat.
PYTHON_FOLDERS = $(sort $(dir $(shell find src data bench examples scripts tests/release -name '*.py' -not -path '*/.shakedown/*')))
SHELL_SCRIPTS = .ci/run $(shell find data scripts tests examples -name '*.sh' 2>/dev/null)

.PHONY: build demo test unit-test e2e-test test-workloads bench lint lint-format lint-web lint-scripts tidy format clean
.PHONY: wheel deb build-tools test-tools cluster-tools fuzz-test e2e-races release dev sanitize fuzz

build: build-tools
	@$(MAKE) release T=shakedown

demo: build
	build/shakedown run examples/demo/shakedown.yaml

# Both go to build/dist/. With the release's flags, ccache has the wheel's objects.
wheel: build-tools
	uv build --wheel --out-dir build/dist -C cmake.define.SHAKEDOWN_WERROR=ON

deb: build
	@scripts/install-packages.sh dpkg-dev file
	cpack --config build/release/CPackConfig.cmake -B build/dist

test: test-tools build
	@$(MAKE) unit-test fuzz-test e2e-test

unit-test:
	@$(MAKE) sanitize T=unit_tests
	ctest --test-dir build/sanitize --output-on-failure -j $(JOBS)

fuzz-test:
	@$(MAKE) sanitize T=fuzz_programs
	scripts/fuzz.sh build/sanitize 3

# More workers than cores, since the tests mostly wait.
e2e-test: cluster-tools
	$(TOOLS)/python/bin/pytest tests/e2e -n $$(($(JOBS) + 2)) --dist loadgroup

# `make e2e-races K=roles` takes the tests that pytest's -k does.
e2e-races: test-tools cluster-tools build
	scripts/jitter.py $(TOOLS)/python/bin/pytest tests/e2e -n $$((3 * $(JOBS))) --dist loadgroup -k '$(K)'

test-workloads: test-tools build
	$(TOOLS)/python/bin/pytest tests/workloads
	NO_EXEC=1 $(TOOLS)/python/bin/pytest tests/e2e/test_conformance.py -k kubernetes

# `make bench ONLY=jobs` runs bench/jobs.py alone.
bench: test-tools build
	@$(MAKE) release T=bench_programs
	$(TOOLS)/python/bin/python bench/harness.py $(ONLY)

lint: test-tools
	@$(MAKE) lint-format lint-scripts tidy

lint-format:
	@clang-format-19 --dry-run --Werror $(SOURCES)

lint-web:
	@$(WEB)/biome ci --colors=off
	@$(WEB)/openapi-typescript data/openapi.yaml -o build/api.ts >/dev/null
	$(WEB)/tsc -p tests/web

lint-scripts: lint-web
	$(TOOLS)/python/bin/ruff check .
	$(TOOLS)/python/bin/ruff format --check .
	for folder in $(PYTHON_FOLDERS); do $(TOOLS)/python/bin/mypy $$folder*.py || exit; done
	$(TOOLS)/python/bin/mypy python
	shellcheck -x -P SCRIPTDIR $(SHELL_SCRIPTS)

# `make tidy ONLY='base|cli/commands'` checks those folders alone. With no precompiled header, it sees a missing include.
tidy:
	@cmake --preset sanitize -B build/tidy -DSHAKEDOWN_PCH=OFF --log-level=WARNING >/dev/null
	@scripts/tidy.sh '$(ONLY)'

format:
	@clang-format-19 -i $(SOURCES)
	@$(TOOLS)/python/bin/ruff format -q .
	@$(WEB)/biome format --write

build-tools:
	@scripts/install-tools.sh build

test-tools:
	@scripts/install-tools.sh test

cluster-tools:
	@[ "$$(id -u)" != 0 ] || ! command -v micromamba >/dev/null || tests/testbeds/kubernetes-install.sh $(TOOLS)/kubernetes

# `make dev T=test_base` builds the target T with that preset.
release dev sanitize fuzz: %: build/%/build.ninja
	@cmake --build build/$@ -j $(JOBS) --target $(T)

build/%/build.ninja: CMakePresets.json
	@cmake --preset $* --log-level=WARNING >/dev/null

clean:
	rm -rf build
