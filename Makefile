PYTHON ?= python3
# The release of PyTorch that the project is tested with.
TORCH ?= torch==2.13.0
BIN := .venv/bin
# Each process gets one thread. There is one more than a small machine has cores, since many tests wait for a server.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=3 --durations=10

# Nothing is compiled as it is installed, so Python must keep the bytecode of what it imports.
unexport PYTHONDONTWRITEBYTECODE

# pip fetches PyTorch, since its settings may name a build for this machine. uv is far quicker for the rest.
define install
$(PYTHON) -m venv .venv
$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --no-deps uv '$(TORCH)'
$(BIN)/uv pip install --quiet --python .venv '$(TORCH)' --editable '$(1)'
endef

.PHONY: demo test test-changed test-all lint browser llama-server

.venv/installed: pyproject.toml
	$(call install,.)
	touch $@

.venv/installed-dev: pyproject.toml
	$(call install,.[dev])
	touch $@ .venv/installed

demo: .venv/installed
	$(BIN)/evenhand run counterfactual distilbert/distilbert-base-uncased-finetuned-sst-2-english --good POSITIVE \
		--data examples/sentiment/sentences.csv --vary country=examples/sentiment/countries.csv --groups none

test: .venv/installed-dev browser
	$(PYTEST) --slow=none

# These two add the slow tests, and note those that pass in .ci/slow-tests-passed.txt.
test-changed: .venv/installed-dev browser llama-server
	$(PYTEST) --slow=changed

test-all: .venv/installed-dev browser llama-server
	$(PYTEST) --slow=all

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
