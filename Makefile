PYTHON ?= python3
BIN := .venv/bin
RUN ?= runs/$(shell date +%Y%m%d-%H%M%S)

.PHONY: train test lint bench curves docs

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[train,render,llm,cuda,dev]"
	touch $@

train: .venv/installed
	$(BIN)/cogzoo train hidden_agenda_plan --out $(RUN) --minutes 2 --games 500

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

test: lint
	$(BIN)/pytest --numprocesses 2

.venv-peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --requirement benchmarks/peers.txt
	touch $@

bench: .venv/installed .venv-peers/installed
	$(BIN)/python benchmarks/run.py --peers .venv-peers/bin/python

curves: .venv/installed
	$(BIN)/python benchmarks/curves.py

docs: .venv/installed
	$(BIN)/python docs/indices.py
