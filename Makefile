PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: install demo test lint docs bench

install: $(VENV)/.installed

demo: install
	$(BIN)/gputui demo

test: $(VENV)/.installed-test
	$(BIN)/pytest -q -n auto --maxprocesses 4

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench SHARED=../shared PEER='rocprof-compute' [BENCH_FLAGS=--large]
#   [TRACELENS=TraceLens_generate_perf_report_pytorch] [CHECKOUT=../older-gputui]
SHARED ?= $(or $(GPUTUI_SHARED),../shared)
BESIDE = --checkout "$(CHECKOUT)" $(BENCH_FLAGS)
bench: $(VENV)/.installed-test
	$(BIN)/python -m compileall -q tui
	$(BIN)/python benchmarks/analyze.py --shared "$(SHARED)" --peer "$(PEER)" $(BESIDE)
	$(BIN)/python benchmarks/explorer.py --shared "$(SHARED)" $(BESIDE)
	$(BIN)/python benchmarks/keys.py --shared "$(SHARED)" $(BESIDE)
	$(BIN)/python benchmarks/timeline_steps.py
	$(BIN)/python benchmarks/large_traces.py --tracelens "$(TRACELENS)" $(BESIDE)
	$(BIN)/python benchmarks/rocpd_load.py
	$(BIN)/python benchmarks/thread_trace.py --shared "$(SHARED)" $(BESIDE)
	$(BIN)/python benchmarks/many_recordings.py --shared "$(SHARED)" $(BESIDE)
	$(BIN)/python -m benchmarks.code_library
	$(BIN)/python benchmarks/live_trace.py --checkout "$(CHECKOUT)"
	$(BIN)/python benchmarks/limits.py --share $(if $(filter --large,$(BENCH_FLAGS)),1,0.1)

docs: install
	$(BIN)/python docs/generate.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	@touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[$*]'
	@touch $@
