PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/uv pip install --quiet --python .venv --compile-bytecode --only-binary :all: --no-binary coursekit -c constraints.txt
PYTEST := $(BIN)/python -m pytest -q
# One worker a core already; threads inside each worker would only queue.
# A file stays with one worker, because a notebook's cells share a kernel. The longest goes first.
PARALLEL := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(PYTEST) -n auto --dist loadfile --no-loadscope-reorder
NOTEBOOK_CHECKS := --nbval tests/lectures notebooks

.PHONY: help lab test test-notebooks test-browser test-install lint notebooks site serve handouts exam bench pins

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 17

lab: .venv/course ## Open the lectures in JupyterLab
	$(BIN)/coursekit start

test: .venv/dev ## Run the unit tests, the doctests and the notebook checks
	$(PARALLEL) $(NOTEBOOK_CHECKS) coursekit tests/unit

test-notebooks: .venv/dev ## Run nbval and the checks of pictures, sliders and sections
	$(PARALLEL) $(NOTEBOOK_CHECKS)

test-browser: .venv/dev ## Drive JupyterLab, the slides and the site in Chromium
	$(PYTEST) tests/browser

test-install: .venv/dev ## Install from a wheel and from git, and resolve the pins for each platform
	$(PYTEST) tests/install

lint: .venv/dev ## Run ruff and mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

notebooks: .venv/dev ## Build the notebooks from notebooks/src (some only: LECTURES="2 5")
	$(BIN)/python -m tools.build $(LECTURES)

site: .venv/dev ## Build the static site in site/ (a draft of some lectures: LECTURES="2 5")
	$(BIN)/python -m tools.site $(LECTURES)

serve: .venv/dev ## Serve site/ on this computer, so that it checks answers (another port: PORT=8001)
	$(BIN)/python -m tools.site.serve $(PORT)

handouts: .venv/dev ## Build the site, and print a PDF a lecture into handouts/ (some only: LECTURES="2 5")
	$(BIN)/python -m tools.site
	$(BIN)/python -m tools.site.handouts $(LECTURES)

exam: .venv/dev ## Print a paper and its marking scheme into exams/ (SHEET=my_sheet.py; other numbers: SEED=resit)
	$(BIN)/python -m tools.exam $(if $(SHEET),"$(SHEET)") $(if $(SEED),--seed "$(SEED)")

bench: .venv/dev ## Time the course beside its peers (some only: GROUPS="sliders trees")
	$(BIN)/python -m benchmarks $(GROUPS)

pins: .venv/uv ## Pin the newest versions in constraints.txt
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11 --all-extras \
		--no-header --no-annotate pyproject.toml -o constraints.txt

.venv/uv:
	@$(PYTHON) tools/platforms.py
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	@touch $@

.venv/course: .venv/uv pyproject.toml constraints.txt
	$(INSTALL) -e .
	@touch $@

.venv/dev: .venv/course
	$(INSTALL) -e '.[dev]'
	$(BIN)/python -m coursekit.commands.warm
	@touch $@
