PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint model

demo: .venv/installed
	$(BIN)/fusiform demo --out demo $(if $(PHOTOS),--photos "$(PHOTOS)")

test: .venv/installed
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

model: .venv/installed
	$(BIN)/fusiform train "$(FUSIFORM_DATA)/lfw" --out src/fusiform/models/hierarchy.safetensors

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
