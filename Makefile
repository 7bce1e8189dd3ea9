PYTHON ?= python3
BIN := .venv/bin
SYSTEM := scripts/system_packages.sh

.PHONY: play test lint bench docs

# make play PATCH=keys FLAGS="--device null"
play: .venv/base
	@$(SYSTEM) libportaudio2
	@exec $(BIN)/sideman play $(PATCH) $(FLAGS)

test: lint
	@$(SYSTEM) libportaudio2 jackd2 liblo-tools faust g++ git iproute2 chromium
	$(BIN)/pytest --numprocesses 2

lint: .venv/dev build/types/sideman
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MYPYPATH=build/types $(BIN)/mypy --strict -p sideman

# make bench ONLY=voices
bench: .venv/dev
	@$(SYSTEM) libportaudio2 jackd2 faust g++ clang
	PYTHONPATH=tests $(BIN)/python -m bench $(ONLY)

docs: .venv/base
	$(BIN)/sideman nodes --manual > docs/nodes.md

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Sideman needs Python 3.11 or newer: make PYTHON=python3.13")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || $(SYSTEM) python3-venv
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@ .venv/base

# mypy cannot follow the editable install, so it gets the package as links.
build/types/sideman:
	@mkdir -p $@
	@for folder in engine bridges tools; do ln -s ../../../$$folder $@/; done
