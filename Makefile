PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: setup demo test lint bench clean

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[dask,demo,dev]'
	touch $@

$(VENV)/built: $(VENV)/installed setup.py $(shell find workers -type f)
	$(BIN)/python setup.py --quiet build_ext --inplace
	touch $@

setup: $(VENV)/built

demo: setup
	$(BIN)/ldacluster demo

test: setup
	$(BIN)/pytest -m 'not rig' --numprocesses auto --maxprocesses 4 --dist worksteal
	$(BIN)/pytest -m rig

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: setup
	$(BIN)/pip install --quiet gensim tomotopy
	$(BIN)/python -m scripts.bench.quality $(CASES)

clean:
	rm -rf $(VENV) build *.egg-info lda_cluster/kernels/*.so
