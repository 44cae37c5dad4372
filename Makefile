PYTHON ?= python3
BIN := .venv/bin
# uv installs several times faster than pip, which takes over if uv fails. UV=false goes straight to pip.
UV ?= .venv/uv/bin/uv
OWN_UV := $(filter .venv/%,$(UV))
NOT_FOR_THE_DEMO := anywidget ipython jupytext nbformat scikit-learn scipy starlette uvicorn

.PHONY: demo install lab local site test site-test sweeps mutants notebooks benchmarks local-benchmark

demo: .venv/demo/has-packages
	.venv/demo/bin/python -m judgelab run --limit 150 --out report
	@echo "Next: make lab opens lesson 1, and make install puts every command in $(BIN)."

install: .venv/has-lab

lab: .venv/has-lab
	$(BIN)/autograder init my-work
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/jupyter lab --allow-root --notebook-dir=. my-work/01_generate.ipynb $(LAB_FLAGS)

local: .venv/has-lab .venv/has-local
	JUDGELAB_MODEL=local $(MAKE) lab

site: .venv/has-site
	$(BIN)/autograder site $(if $(REPOSITORY),--repository "$(REPOSITORY)") $(SITE_FLAGS)

test: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy -p lessons
	$(BIN)/lint-imports
	$(BIN)/python -m compileall -q judgelab autograder lessons  # the sandbox can write no bytecode
	$(BIN)/pytest -n 2 --dist worksteal

site-test: .venv/has-dev
	$(BIN)/pytest -m site

sweeps: .venv/has-dev
	$(BIN)/pytest -n 2 --dist worksteal -m sweep

mutants: .venv/has-dev
	$(BIN)/autograder pack verify .

notebooks: export JUDGELAB_PUBLIC_DATA ?= $(wildcard ../shared)
notebooks: .venv/has-dev
	$(BIN)/autograder pack build .

benchmarks: .venv/has-dev .venv/inspect/has-inspect .venv/correction/has-peers
	$(BIN)/python benchmarks/quick_start.py
	$(BIN)/python benchmarks/check_latency.py
	$(BIN)/python benchmarks/blind_answers.py
	$(BIN)/python benchmarks/replay_latency.py
	$(BIN)/python benchmarks/lesson_start.py
	$(BIN)/python benchmarks/grading_speed.py
	$(BIN)/python benchmarks/live_speed.py .venv/inspect/bin/python
	$(BIN)/python benchmarks/live_memory.py
	$(BIN)/python benchmarks/interval_coverage.py
	$(BIN)/python benchmarks/correction_coverage.py .venv/correction/bin/python
	$(BIN)/python benchmarks/gate_errors.py
	$(BIN)/python benchmarks/trace_scale.py
	$(BIN)/autograder site && $(BIN)/python benchmarks/site_speed.py site

local-benchmark: .venv/has-dev
	$(BIN)/python benchmarks/local_speed.py $(WEIGHTS) $(CONDA_SERVER) $(NATIVE_SERVER)

# The benchmarks' peers, kept apart so that they change none of our packages.
.venv/inspect/has-inspect: | $(BIN)/pip
	$(PYTHON) -m venv .venv/inspect
	.venv/inspect/bin/python -m pip install --quiet inspect-ai openai
	@touch $@

.venv/correction/has-peers: | $(BIN)/pip
	$(PYTHON) -m venv .venv/correction
	.venv/correction/bin/python -m pip install --quiet judgy ppi-python
	@touch $@

.venv/python-fits:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
	  "judgelab needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.12")'
	@mkdir -p .venv && touch $@

.venv/uv/bin/uv: | .venv/python-fits
	-$(PYTHON) -m pip install --quiet --disable-pip-version-check --target .venv/uv "uv>=0.10"

# The demo has an environment of its own, so that no command in .venv/bin is half installed.
.venv/demo/has-packages: pyproject.toml | .venv/python-fits $(OWN_UV)
	@echo "Installing what the demo needs into .venv/demo."
	$(PYTHON) -m venv --without-pip .venv/demo
	@printf '%s\n' $(NOT_FOR_THE_DEMO) > .venv/demo/left-out.txt
	$(UV) pip install --quiet --python .venv/demo -r pyproject.toml --excludes .venv/demo/left-out.txt \
	  || { $(PYTHON) -m venv .venv/demo && .venv/demo/bin/python -m pip install --quiet --editable .; }
	@touch $@

$(BIN)/pip: | .venv/python-fits
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml | $(BIN)/pip $(OWN_UV)
	@echo "Installing into .venv. The first time, this can take a minute or more."
	$(UV) pip install --quiet --python .venv --compile-bytecode --editable ".[$*]" \
	  || $(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
