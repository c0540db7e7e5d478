PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
OLDEST := $(VENV)/oldest

.PHONY: demo test test-oldest lint derivations snapshots bench-speed

demo: $(VENV)/runnable
	$(BIN)/svmopt derive c-svm
	$(BIN)/svmopt solve c-svm sklearn:breast_cancer --scale

test: $(VENV)/installed
	$(BIN)/pytest -q -n auto --dist worksteal

# The tests, with the least version of each dependency that pyproject.toml allows.
test-oldest: $(OLDEST)/installed
	$(OLDEST)/bin/pytest -q $(or $(TESTS),-n auto --dist worksteal)

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

derivations: $(VENV)/installed
	$(BIN)/python derivations/make.py

snapshots: $(VENV)/installed
	$(BIN)/python -m tests.snapshots.record

bench-speed: $(VENV)/installed
	$(BIN)/python benchmarks/speed.py $(CASES)

$(VENV)/runnable: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(OLDEST)/installed: pyproject.toml
	$(PYTHON) -m venv --clear $(OLDEST)
	$(OLDEST)/bin/pip install --quiet uv
	$(OLDEST)/bin/uv pip install --quiet --python $(OLDEST) --resolution lowest-direct --editable ".[dev]"
	touch $@

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
