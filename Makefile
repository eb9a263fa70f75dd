PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-lab bench lint pins

run: .venv/installed
	$(BIN)/python manage.py serve $(ARGS)

test: .venv/installed-dev
	$(BIN)/python -m tests.chromium
	$(BIN)/python -m pytest $(ARGS)

# The same suite on real PostgreSQL and Redis, with the tests that need several processes.
test-lab: .venv/installed-dev
	$(BIN)/python -m tests.chromium
	$(BIN)/python -m tests.lab.services $(ARGS)

bench: .venv/installed-dev
	$(BIN)/python -m tests.chromium
	$(BIN)/python -m benchmarks.speed $(DATA) $(ARGS)

lint: export MUTSE_DATA_DIR := $(CURDIR)/.venv/lint-data
lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/djlint templates --lint
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

# Needs uv. Run it after changing the dependencies in pyproject.toml.
PIN := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
# torch brings these where it wants them; its CPU build does not.
NO_CUDA := grep -v -E '^(nvidia-|cuda-|triton)'
pins:
	$(PIN) --constraint requirements.txt | $(NO_CUDA) > .venv/pins && mv .venv/pins requirements.txt
	$(PIN) --constraint requirements.txt --extra dev | $(NO_CUDA) | grep -v -x -F -f requirements.txt > requirements-dev.txt

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "MuTSE needs Python 3.11 or later")'
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install -r requirements.txt
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/python -m pip install -r requirements.txt -r requirements-dev.txt
	touch $@
