PYTHON ?= python3
BIN := .venv/bin

# Without the exported book's own page, whose white space reaches the reader's file.
TEMPLATES = $(shell find templates -name '*.html' -not -path '*/book_export/book.html')

.PHONY: run test lint format

run: .venv/installed
	$(BIN)/enrich start $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@$(BIN)/djade --check --target-version 5.2 $(TEMPLATES)
	@$(BIN)/djhtml --check --tabwidth 2 $(TEMPLATES)
	@! grep --line-number '.\{121\}' $(TEMPLATES)
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/installed-dev
	$(BIN)/ruff format .
	@$(BIN)/djade --target-version 5.2 $(TEMPLATES) || true
	@$(BIN)/djhtml --tabwidth 2 $(TEMPLATES)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable .
	touch $@

.venv/installed-dev: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable '.[dev,language]'
	touch $@ .venv/installed
