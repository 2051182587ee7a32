# Every target sets up .venv by itself. TORCH_INDEX picks a build of torch, for example:
#   make run TORCH_INDEX=https://download.pytorch.org/whl/cpu
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: run install test test-slow test-gpu test-cluster coverage docs bench reproduce-tables

run: install
	$(BIN)/boxexp train experiment=wordnet_box $(ARGS)

install: .venv/installed

test: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow" $(ARGS)

test-slow: .venv/installed-test
	$(BIN)/pytest --numprocesses 2 -m slow $(ARGS)

# Prints pairs a second. Then the tasks train and resume on the GPU, and must agree with the CPU.
test-gpu: .venv/installed-test
	$(BIN)/python -m scripts.bench.gpu
	$(BIN)/pytest tests/training/test_accelerators.py -k "on_an_accelerator and gpu" $(ARGS)

# Needs SLURM and munge: Debian's slurmctld, slurmd, slurm-client and munge. It starts its own daemons, on loopback.
test-cluster: .venv/installed-test
	$(BIN)/pytest tests/cluster/slurm_jobs.py $(ARGS)

# make reproduce-tables BUDGET=smoke DATA=DIR TABLES=box-table5 OUT=DIR
reproduce-tables: .venv/installed-transformers
	$(BIN)/boxexp reproduce $(TABLES) --budget $(or $(BUDGET),laptop) $(if $(DATA),--data "$(DATA)") \
		$(if $(OUT),--out "$(OUT)") $(ARGS)

coverage: .venv/installed-test
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow" --cov $(ARGS)

docs: .venv/installed-test
	$(BIN)/mkdocs build

bench: .venv/installed-bench
	$(BIN)/python -m scripts.bench $(ARGS)

.venv/installed: pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(if $(TORCH_INDEX),$(INSTALL) --index-url "$(TORCH_INDEX)" torch)
	$(INSTALL) --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(INSTALL) --editable ".[$*]"
	touch $@
