# Each target makes its own environment in .venv, from the versions in constraints.txt.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: demo test lint docs

demo: .venv/has-train
	$(BIN)/afrocorpus run demo

test: .venv/has-dev
	$(BIN)/pytest -n auto

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/has-train
	$(BIN)/python scripts/build_command_reference.py > docs/commands.md

.venv/has-train: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e ".[train]"
	touch $@

.venv/has-dev: .venv/has-train
	$(BIN)/pip install --quiet -c constraints.txt -e ".[train,dev]"
	touch $@
