PYTHON ?= python3
BIN := .venv/bin
EXTENSION := vscode-extension
# The commit whose `check` the benchmark compares with.
REFERENCE ?= 851b017
REFERENCE_BUILD := build/reference-$(REFERENCE)

.PHONY: demo test lint vsix e2e bench slips docs fuzz clean

# Status 1 means that errors were found, and that is what the demo is for.
demo: .venv/installed
	@$(BIN)/abl-lsp check examples/needs-fixing; test $$? -eq 1

test: lint
	cd $(EXTENSION) && npm run check
	$(BIN)/abl-lsp test examples/bike-shop --coverage --strict --no-cache
	$(BIN)/pytest -q

lint: .venv/installed-dev $(EXTENSION)/node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

vsix: .venv/installed $(EXTENSION)/node_modules/installed
	cd $(EXTENSION) && PYTHON="$(CURDIR)/$(BIN)/python" npm run package

# Needs code-server, chromium and nvim on PATH.
e2e: vsix .venv/installed-dev
	$(BIN)/pytest -q tests/e2e

bench: vsix .venv/installed-dev benchmarks/node_modules/installed $(REFERENCE_BUILD)/installed
	cd $(EXTENSION) && npx esbuild scripts/wasm-stdio.ts --bundle --platform=node --log-level=error --outdir=../build
	$(BIN)/python -m benchmarks --other-build $(REFERENCE_BUILD)/venv/bin/abl-lsp $(ARGS)

# Options go in ARGS, as in: make slips ARGS=--misses
slips: .venv/installed
	@$(BIN)/python -m slips $(ARGS)

docs: .venv/installed
	$(BIN)/abl-lsp explain --all > docs/rules.md

# The property tests, with fresh seeds and many more examples.
fuzz: .venv/installed-dev
	HYPOTHESIS_PROFILE=fuzz $(BIN)/pytest -q tests/properties

clean:
	rm -rf .venv build dist *.egg-info $(EXTENSION)/node_modules benchmarks/node_modules

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
		|| { echo "Python 3.11 or later is needed. Name one with: make PYTHON=python3.12 ..."; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch .venv/installed $@

$(REFERENCE_BUILD)/installed: | $(BIN)/python
	mkdir -p $(@D)/source
	git archive --output=$(@D)/source.tar $(REFERENCE)
	tar -xf $(@D)/source.tar -C $(@D)/source
	$(BIN)/python -m venv $(@D)/venv
	$(@D)/venv/bin/python -m pip install --quiet --disable-pip-version-check $(@D)/source
	@touch $@

%/node_modules/installed: %/package-lock.json
	cd $* && npm ci --no-audit --no-fund
	@touch $@
