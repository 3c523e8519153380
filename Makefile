VENV ?= .venv
BIN = $(VENV)/bin
PEERS = .venv-peers
# PYTHON=/path/to/python chooses an interpreter.
FIND_PYTHON = $(if $(PYTHON),echo '$(PYTHON)',scripts/find-python.sh $(shell cat .python-version))
LARGE_CLUSTER_TESTS = tests/cluster/test_90_nodes.py
SOURCES = pyproject.toml setup.py $(shell find workers -type f)

.PHONY: setup peers page-tools demo test test-all lint bench clean

$(VENV)/created: .python-version
	@python=$$($(FIND_PYTHON)) && "$$python" -m venv --clear $(VENV)
	@touch $@

$(VENV)/for-demo: $(VENV)/created $(SOURCES)
	$(BIN)/pip install --quiet --editable '.[demo]'
	@touch $@

$(VENV)/for-tests: $(VENV)/created $(SOURCES)
	$(BIN)/pip install --quiet --editable '.[chinese,dask,demo,mpi,sklearn]' --group dev
	@touch $(VENV)/for-demo $@

# gensim has no build for the project's Python.
$(PEERS)/installed: pyproject.toml | $(VENV)/created
	@python=$$(scripts/find-python.sh 3.13 3.12 3.11) && "$$python" -m venv --clear $(PEERS)
	$(BIN)/pip --python $(PEERS) install --quiet --group peers
	@touch $@

node_modules/installed: package.json package-lock.json
	npm ci --silent
	@touch $@

# Debian's Firefox comes without its driver.
build/geckodriver:
	micromamba create --quiet --yes --prefix $(CURDIR)/$@ --channel conda-forge geckodriver

setup: $(VENV)/for-tests

page-tools: node_modules/installed build/geckodriver

peers: $(PEERS)/installed

demo: $(VENV)/for-demo
	$(BIN)/ldacluster demo

test: setup
	@# The tests start thousands of processes, which may not be allowed to save their bytecode.
	$(BIN)/python -m compileall -q lda_cluster scripts
	$(BIN)/pytest -m 'not rig and not thorough' --numprocesses 3 --dist worksteal
	@# Each module has a test cluster of its own. Ninety workers need the machine to themselves.
	$(BIN)/pytest -m 'rig and not thorough' --ignore $(LARGE_CLUSTER_TESTS) --numprocesses 3 --dist loadfile
	$(BIN)/pytest -m 'not thorough' $(LARGE_CLUSTER_TESTS)

test-all: test
	$(BIN)/pytest -m thorough

lint: setup node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npm run --silent lint

bench: setup
	@# A peer that cannot be installed is left out, and the benchmark says so.
	-@$(MAKE) --silent peers
	-@$(BIN)/pip install --quiet tomotopy
	@$(BIN)/python -m scripts.bench $(BENCH)

clean:
	rm -rf $(VENV) $(PEERS) node_modules build dist *.egg-info lda_cluster/kernels/*.so

.PHONY: wheel test-clang test-aarch64

# auditwheel gives the wheel the manylinux tag of the oldest system that can run it. It needs patchelf on the path.
wheel: $(VENV)/created
	$(BIN)/pip install --quiet --group wheel
	rm -rf build/wheel
	$(BIN)/python -m build --outdir build/wheel
	mkdir -p dist && cp build/wheel/*.tar.gz dist
	if [ "$$(uname)" = Linux ]; then PATH="$(abspath $(BIN)):$$PATH" auditwheel repair --wheel-dir dist build/wheel/*.whl; \
	else cp build/wheel/*.whl dist; fi

test-clang test-aarch64: test-%: setup
	scripts/check-kernels.sh $* $(BIN)/python
