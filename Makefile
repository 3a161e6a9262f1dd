# Each target sets up what it needs. `make demo` needs only Python 3.11+; `make test` also Node.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
NPX := npx --no-install

.PHONY: demo test lint format bench fixtures screenshot clean

demo: .venv/.installed
	$(BIN)/spansite build --config fixtures/spansite.toml --show-content -o site_out
	@echo
	@echo "Open file://$(CURDIR)/site_out/index.html in a browser."

test: lint browser
	$(BIN)/pytest --quiet --numprocesses auto

lint: .venv/.dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict generator
	$(BIN)/lint-imports --no-cache
	$(NPX) biome check --error-on-warnings
	$(NPX) tsc

format: .venv/.dev node_modules/.installed
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	$(NPX) biome check --write

bench: browser
	$(BIN)/python -m compileall -q generator  # As an installed copy would be.
	$(BIN)/python -m benchmarks

fixtures: .venv/.dev
	cd fixtures && ../$(BIN)/python -m agents

screenshot: demo browser
	$(BIN)/python -m docs.screenshot

.PHONY: browser
browser: .venv/.dev
	$(BIN)/python tests/chromium.py

clean:
	rm -rf .venv node_modules build *.egg-info

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev]'
	@touch $@ .venv/.installed

node_modules/.installed: package.json package-lock.json
	npm ci --silent
	@touch $@
