# Each target sets up what it needs. Without make, see the README.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PIP := $(BIN)/python -m pip --disable-pip-version-check
DOCS_OPTION := $(if $(DOCS),--docs "$(DOCS)")
# A module that pip has not compiled is then compiled once, and not by each process.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint bench install-dev

run: $(VENV)/.installed
	$(BIN)/policydesk serve $(DOCS_OPTION) $(ARGS)

# TESTS=all adds those that need a browser, a server or a model.
ifeq ($(TESTS),all)
test: install-dev .venv-oidc/.installed
else
test: $(VENV)/.installed-test
# The files that import Playwright or an extra's SDK hold no quick test.
SELECTION := -m "not (browser or server or model)" $(addprefix --ignore=tests/,browser api/test_chat_apps.py api/test_mcp.py)
endif
test:
	$(BIN)/python -m pytest -n 2 $(SELECTION) $(ARGS)

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: install-dev
	$(BIN)/python -m bench $(DOCS_OPTION) $(ARGS)

install-dev: $(VENV)/.installed-dev

# pip comes last in a new environment, so a half-made one is made again.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Policy Desk needs Python 3.11 or later. Name one, as in: make run PYTHON=python3.13")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: requirements.txt pyproject.toml | $(BIN)/pip
	$(PIP) install --editable .
	$(BIN)/python -m compileall -q agent api cli rag ui
	@touch $@

# The pip that comes with an older Python takes twice as long. Most modules are never imported, so none is compiled.
$(VENV)/.installed-test: tests/requirements.txt requirements.txt pyproject.toml | $(BIN)/pip
	$(PIP) install --no-compile "pip>=26"
	$(PIP) install --no-compile --requirement tests/requirements.txt --editable ".[traces]"
	@touch $@

$(VENV)/.installed-dev: requirements-dev.txt tests/requirements.txt requirements.txt pyproject.toml | $(BIN)/pip
	$(PIP) install --requirement requirements-dev.txt --editable ".[mcp,slack,teams,traces]"
	@touch $@

# The sign-in test's provider needs an older Authlib than the app, so it has an environment of its own.
.venv-oidc/.installed: tests/requirements-oidc.txt
	$(PYTHON) -m venv .venv-oidc
	.venv-oidc/$(notdir $(BIN))/python -m pip --disable-pip-version-check install --requirement $<
	@touch $@
