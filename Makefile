PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: fuzz test lint bench setup

fuzz: $(INSTALLED)
	$(BIN)/mlirfuzz run --time 30s --exit-zero

test: $(INSTALLED)
	$(BIN)/pytest -n auto

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

setup: $(INSTALLED)

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# The scoreboard. It takes some three and a half hours, and needs Debian's mlir-22-tools.
# CAMPAIGNS=DIR keeps its campaign folders.
bench: $(INSTALLED)
	$(BIN)/python benchmarks/throughput.py --cores 2
	$(BIN)/python benchmarks/throughput.py --target mlir-opt-22
	$(BIN)/python benchmarks/against_commit.py
	$(BIN)/python benchmarks/against_commit.py --target mlir-opt-22
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/planted_faults.py
	$(BIN)/python benchmarks/planted_canonicalize.py --target mlir-opt-22
	$(BIN)/python benchmarks/reduction.py
	$(BIN)/python benchmarks/large_reduction.py
	$(BIN)/python benchmarks/engines.py --target mlir-opt-22
	$(BIN)/python benchmarks/rediscovery.py --target mlir-opt-22
	$(BIN)/python benchmarks/coverage_cost.py --target mlir-opt-22
	$(BIN)/python benchmarks/nights.py --out "$(CAMPAIGNS)"
