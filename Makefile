PYTHON ?= python3
CORES ?= all
VENV := .venv
READY := $(VENV)/.installed

.PHONY: demo test lint bench

demo: $(READY)
	@$(VENV)/bin/proteinreg run --preset demo --cores $(CORES)

test: $(READY)
	$(VENV)/bin/pytest -n 3 --dist loadfile

lint: $(READY)
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy

bench: $(READY)
	@$(VENV)/bin/python benchmarks/speed.py

$(READY): pyproject.toml envs/requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit("proteinreg needs Python 3.11 or later: make PYTHON=..." if sys.version_info < (3, 11) else 0)'
	test -x $(VENV)/bin/python || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet -r envs/requirements.txt -r envs/requirements-dev.txt -e .
	@touch $@
