PYTHON ?= python$(shell cat .python-version)
PIP = .venv/bin/pip install --quiet --constraint constraints.txt
export PATH := $(CURDIR)/.venv/bin:$(PATH)

# Real photos for `make bench`: a dataset in the VOC layout, and a folder that stands in for the web.
DATASET ?=
WEB ?=

.PHONY: setup run test lint bench baseline

setup: .venv/installed

run: setup
	@.venv/bin/python -m pipeline mend
	.venv/bin/dvc repro
	@.venv/bin/python -m pipeline results

test: .venv/installed-for-tests
	.venv/bin/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder $(ARGS)

lint: .venv/installed-for-tests
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

bench: .venv/installed-for-tests
	.venv/bin/python -m benchmarks $(if $(DATASET),--dataset "$(DATASET)" --web "$(WEB)") $(ARGS)

# Records the default run, which `dvc metrics diff` compares with. Commit what it stages.
baseline: setup
	cp src/segreplay/defaults.yaml params.yaml
	rm -f dvc.lock
	.venv/bin/dvc repro
	git add params.yaml dvc.lock metrics

.venv/installed: pyproject.toml constraints.txt .python-version
	$(PYTHON) -m venv .venv
	@echo "Installing into .venv. The first time, this takes a few minutes."
	$(PIP) --editable .
	touch $@

# open_flamingo pins an old torch, so it comes without its own requirements.
.venv/installed-for-tests: .venv/installed
	$(PIP) --editable '.[dev]'
	$(PIP) --no-deps open_flamingo
	touch $@
