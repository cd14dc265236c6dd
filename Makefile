PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint ledger proofs

run: .venv/installed
	$(BIN)/lsvee run close-call
	$(BIN)/lsvee run lock:H=10,K=4,N=256
	$(BIN)/lsvee run product-lock:H=100,K=4 --schedule tight
	$(BIN)/lsvee run frozen-lake:slippery=true,H=30,N=1 --stepped --algorithm backups --assume stationary

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

ledger: .venv/installed
	$(BIN)/python -m tools.ledger

proofs: .venv/installed
	$(BIN)/python -m tools.proofs

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[gymnasium]'
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[dev]'
	touch $@
