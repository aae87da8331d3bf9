PYTHON ?= python3
BIN := .venv/bin
# The lock file pins versions only, so pip's own settings decide where they come from.
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.lock

.PHONY: app demo run test test-live eval lint chaos docs bench lock up down redis

app: redis  ## Open leadfleet in your browser; with no key, on made-up companies
	@$(BIN)/leadfleet app $(ARGS)

demo: redis  ## Qualify made-up companies: no key, no network
	@$(BIN)/leadfleet demo

run: redis  ## make run LIST=leads.csv [ARGS="--budget 25"]
	@test -n "$$LIST" || { echo "Name the list: make run LIST=leads.csv" >&2; exit 2; }
	@$(BIN)/leadfleet run "$$LIST" $(ARGS)

test: redis .venv/.dev
	@$(BIN)/python -m compileall -q leadfleet
	$(BIN)/pytest -q -n 4 --dist worksteal $(ARGS)

test-live: redis .venv/.dev  ## The demo's sites against the real API, for a few cents [ARGS=--batch]
	$(BIN)/python -m benchmarks.live $(ARGS)

eval: redis .venv/.dev  ## make eval DATA=FOLDER [ARGS=--batch]: labelled sites against the API that is set
	@test -n "$$DATA" || { echo "Name the folder of sites: make eval DATA=FOLDER" >&2; exit 2; }
	$(BIN)/python -m benchmarks.evaluate "$$DATA" $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

chaos: redis .venv/.dev  ## 5,000 domains through seeded faults, then through none
	$(BIN)/python -m tests.chaos $(ARGS)

docs: .venv/.installed  ## After a change to a command or a setting
	$(BIN)/python scripts/describe_commands.py > docs/commands.md

bench: redis .venv/.dev .venv/crawl4ai/.installed  ## make bench [ARGS="SECTION... --data FOLDER --scale 20000"]; Linux only
	$(BIN)/python -m compileall -q leadfleet
	$(BIN)/python -m benchmarks --crawl4ai .venv/crawl4ai/bin/python $(ARGS)

lock: .venv/.installed  ## After a change to the dependencies in pyproject.toml
	$(PIP) uv
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock

up:  ## The fleet in Docker; passwords are made on first use and kept in .env
	@$(PYTHON) scripts/prepare_env.py
	@mkdir -p data
	docker compose up --build --detach

down:
	docker compose down

redis: .venv/.installed
	@sh scripts/get-redis.sh "$(PIP)"

.venv/.installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "leadfleet needs Python 3.11 or later: make PYTHON=python3.11")'
	@echo "Installing leadfleet into .venv"
	@$(PYTHON) -m venv .venv
	@$(PIP) --editable .
	@touch $@

.venv/.dev: .venv/.installed
	@$(PIP) --editable ".[dev]"
	@touch $@

# Only the benchmark needs it, and its many dependencies are kept apart from ours.
.venv/crawl4ai/.installed:
	@$(PYTHON) -m venv .venv/crawl4ai
	@.venv/crawl4ai/bin/pip install --quiet --disable-pip-version-check crawl4ai==0.9.5
	@touch $@
