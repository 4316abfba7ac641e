PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo app test lint bench browser messages

demo: $(VENV)/.installed
	$(BIN)/burnish run examples/flats.xlsx --target Price --time 15 --out demo
	$(BIN)/burnish predict demo/model.burnish examples/new_flats.csv --interval 90% --out demo/prices.csv

app: $(VENV)/.installed
	$(BIN)/burnish app

test: $(VENV)/.dev browser
	$(BIN)/pytest -n auto --dist loadfile

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# After a change to what burnish says, or to its translation.
messages: $(VENV)/.dev
	$(BIN)/python tools/catalogue.py

# Only the cases whose names hold all of some words: make bench ONLY="PCA wide"
bench: $(VENV)/.bench
	@for file in $(filter-out %/harness.py,$(wildcard benchmarks/*.py)); do \
		echo; $(BIN)/python $$file $(ONLY) || exit 1; done

# Reports are tested in Chromium. Where it cannot be installed those tests are skipped, except in CI.
browser:
	@command -v chromium >/dev/null || { [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && \
		apt-get update -qq && apt-get install -y -qq chromium fonts-noto-cjk; } || \
		echo "Install Chromium to test the reports in a browser."

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.dev $(VENV)/.bench: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[$(subst .,,$(@F))]"
	@touch $@
