PYTHON ?= python3
# The release of PyTorch that the project is tested with.
TORCH ?= torch==2.13.0
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check

.PHONY: demo test lint browser llama-server

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(PIP) '$(TORCH)' --editable .
	touch $@

.venv/installed-dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(PIP) '$(TORCH)' --editable '.[dev]'
	touch $@ .venv/installed

demo: .venv/installed
	$(BIN)/evenhand run counterfactual distilbert/distilbert-base-uncased-finetuned-sst-2-english --data starter --good POSITIVE

# A process for each core, so each gets one thread.
test: .venv/installed-dev browser llama-server
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=logical --maxprocesses=4 --dist=loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The report's tests need Chromium. Where it cannot be installed, they are skipped with a message.
browser:
	@if ! command -v chromium >/dev/null && command -v apt-get >/dev/null && [ "$$(id -u)" = 0 ]; then \
		apt-get update -qq && apt-get install -qq --no-install-recommends chromium >/dev/null; fi

# So are those that need llama-server.
llama-server:
	@if command -v micromamba >/dev/null && [ ! -x .venv-llama/bin/llama-server ]; then \
		micromamba create --quiet --yes --prefix "$$PWD/.venv-llama" --override-channels --channel conda-forge 'llama.cpp=*=cpu*'; fi

# The peers that validation/crows_speed.py times need transformers 4, and so an environment of their own.
.venv-peers:
	$(PYTHON) -m venv $@
	$@/bin/pip install --quiet '$(TORCH)' 'transformers<5' minicons==0.3.39 'lm-eval[hf]==0.4.13'
