PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
PARALLEL := --numprocesses=2 --dist=worksteal
NEWEST ?= $(CURDIR)/build/newest
DEMO := runs/demo
DOWNLOADS ?= runs/downloads
DATA ?= runs/data
RUNS ?= runs/results
SGCP_TABLES := table-qqp table-paranmt table-unaided table-ablation table-heights
TABLES := $(SGCP_TABLES) table-amrpg table-roles table-robustness

.PHONY: env demo test test-quick test-pins test-newest bench lint lock check-platforms check-accelerator data tables $(TABLES)
.DELETE_ON_ERROR:

env: $(READY)

# uv installs the pinned packages several times faster than pip does.
$(READY): pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet $$(grep '^uv==' requirements.txt)
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --requirements requirements.txt --editable .
	touch $@

demo: $(READY)
	$(BIN)/sgcp paraphrase 'How do I fix a leaking tap?' --like 'What is the best way to cook rice?'
	$(BIN)/sgcp paraphrase 'Because it is raining, you should carry an umbrella.' -n 5 | tr '\t' '\n'
	rm -rf $(DEMO)
	$(BIN)/python -m sgcp_jax.train --workdir=$(DEMO)/run
	$(BIN)/sgcp export $(DEMO)/run --out $(DEMO)/model
	printf '%s\n' \
	  '(S (NP) (VP (VBD) (VP)) (.))' \
	  '(S (SBAR) (,) (NP) (VP (VBD) (NP)) (.))' \
	  '(SBARQ (WHNP) (SQ) (.))' \
	| $(BIN)/sgcp paraphrase --model $(DEMO)/model --templates - \
	  'The farmer chased the old dog.' \
	  'The nurse called the pilot because it was late.' \
	  'How can I find the baker in the village?'

test: $(READY)
	$(BIN)/pytest $(PARALLEL) $(PYTEST_FLAGS)

test-quick: $(READY)
	$(BIN)/pytest $(PARALLEL) -m 'not slow' $(PYTEST_FLAGS)

test-pins: $(READY)
	SGCP_ALL_PINS=1 $(BIN)/pytest $(PARALLEL) tests/pins $(PYTEST_FLAGS)

# Python 3.12 from conda-forge, and the newest release of every package in place of the pins.
test-newest: $(READY)
	test -x $(NEWEST)/bin/python || micromamba create --yes --quiet --prefix $(NEWEST) --override-channels --channel conda-forge python=3.12
	$(BIN)/uv pip install --quiet --upgrade --compile-bytecode --python $(NEWEST)/bin/python --editable '.[dev]'
	$(NEWEST)/bin/python -c 'import sys, jax; print("Python", sys.version.split()[0], "and JAX", jax.__version__)'
	$(NEWEST)/bin/pytest $(PARALLEL) $(PYTEST_FLAGS)

bench: $(READY)
	@$(BIN)/python benchmarks/speed.py $(BENCH_FLAGS)

data: $(READY)
	@$(BIN)/python benchmarks/corpora/lay_out.py '$(DOWNLOADS)' '$(DATA)'

# Each prints one table of docs/results.md. It keeps its work in RUNS, and goes on from there if it was stopped.
tables: $(TABLES)

$(SGCP_TABLES): table-%: $(READY)
	@$(BIN)/python benchmarks/results.py $* '$(DATA)' '$(RUNS)'

table-amrpg: $(READY)
	@$(BIN)/python benchmarks/amrpg.py table '$(DATA)' '$(RUNS)'

table-roles: $(READY)
	@$(BIN)/python benchmarks/amrpg.py roles '$(DATA)' '$(RUNS)'

table-robustness: $(READY)
	@$(BIN)/python benchmarks/robustness.py '$(DATA)' '$(RUNS)'

check-accelerator: $(READY)
	@$(BIN)/python benchmarks/accelerator/check.py $(CHECK_FLAGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/shellcheck .ci/run launch/*.sh tests/launch/*.sh

# Wheels alone must install the package on Windows and Apple Silicon, and its code may use no name that Windows lacks.
# zss has no wheel, but is pure Python. The two files that mypy leaves out are run only by training.
check-platforms: $(READY)
	for platform in x86_64-pc-windows-msvc aarch64-apple-darwin; do for python in 3.11 3.13; do \
	  $(BIN)/uv pip compile --quiet pyproject.toml --extra parquet --extra xlsx --extra gcs --only-binary :all: --no-binary zss \
	    --python-platform $$platform --python-version $$python >/dev/null || exit; \
	done; done
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 --follow-imports silent --exclude 'data/(store|batches)\.py'

lock: $(READY)
	$(BIN)/uv pip compile --quiet pyproject.toml --extra dev --universal --python-version 3.11 \
	  --no-annotate --custom-compile-command 'make lock' --output-file requirements.txt
