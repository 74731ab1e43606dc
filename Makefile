# `make parse` and `make test` install what they need into .venv, at the versions in constraints.txt.
PYTHON ?= python3
ESSAY ?= examples/school-essay.txt
# A further package index for torch, such as that of its CPU builds.
TORCH_INDEX ?=
# For retraining: further flags for the recipe, the corpora, the teacher of `small`, and where things go.
FLAGS =
SCHOOL = persuade
GRAPHS = aaec
ARGUMENTS = cdcp
SHORT = microtexts
WRITING = other-writing
TEACHER = base
RUNS = runs
WEIGHTS = src/claimgraph/checkpoints/weights

BIN := .venv/bin
CLAIMGRAPH := $(BIN)/claimgraph
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
LIGHT_PIP := .venv/light/bin/python -m pip --quiet --disable-pip-version-check
# The strict editable install is a tree of links, which mypy and import-linter can follow.
# A new source file changes its folder, and so renews the links.
EDITABLE := --no-build-isolation --config-settings editable_mode=strict --editable
SOURCE_FOLDERS := $(shell find src/claimgraph model_code dataset_script evaluate_metric -type d ! -name __pycache__)

.PHONY: parse install install-tools test pytest lint small base tagger edu-ap edu-segmenter

parse: install
	@$(CLAIMGRAPH) parse "$(ESSAY)"

install: build/linked

install-tools: .venv/tools-installed .venv/light/installed

# With --jobs, the linters run beside the tests.
test: lint pytest

pytest: install-tools .venv/datasets-3.6/installed .venv/clients-installed
	$(LIGHT_PIP) install --no-deps .
	CLAIMGRAPH_DATASETS_3=.venv/datasets-3.6 CLAIMGRAPH_LIGHT=.venv/light \
		$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

lint: .venv/tools-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p claimgraph
	$(BIN)/lint-imports --no-cache

# Retrain a bundled model, or go on where that stopped. It needs its corpora: see docs/reference/corpora.md.
base: install
	$(CLAIMGRAPH) train recipes/base.yaml --output_dir $(RUNS)/base $(FLAGS)
	$(finish_parser)

small: $(RUNS)/labelled-essays/corpus.yaml
	$(CLAIMGRAPH) train recipes/small.yaml --output_dir $(RUNS)/small --extra_corpus $(<D) $(FLAGS)
	$(finish_parser)

$(RUNS)/labelled-essays/corpus.yaml: | install
	$(CLAIMGRAPH) label $(SCHOOL) $(@D) --model $(TEACHER)

define finish_parser
$(CLAIMGRAPH) pack $(RUNS)/$@ $(WEIGHTS)/$@ --english-only
$(CLAIMGRAPH) calibrate $(WEIGHTS)/$@ $(SCHOOL) $(GRAPHS) --arguments $(ARGUMENTS) \
	--other-writing $(WRITING) --other-writing examples/notes
$(BIN)/python benchmarks/card.py $(WEIGHTS)/$@ $(SCHOOL) $(GRAPHS) $(WRITING) $(SHORT)
endef

# The papers' models. EDU-AP is packed without its segmenter, so retrain it after edu-segmenter.
tagger edu-ap: install
	$(CLAIMGRAPH) train recipes/$@-bundled.yaml --output_dir $(RUNS)/$@-bundled
	$(CLAIMGRAPH) pack $(RUNS)/$@-bundled $(WEIGHTS)/$@ --english-only

edu-segmenter: install
	$(CLAIMGRAPH) train recipes/$@.yaml --output_dir $(RUNS)/$@
	$(CLAIMGRAPH) pack $(RUNS)/$@ $(WEIGHTS)/$@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv; the first time takes a few minutes." >&2
	@$(PIP) install --constraint constraints.txt $(if $(TORCH_INDEX),--extra-index-url $(TORCH_INDEX)) \
		$$(grep '^torch==' constraints.txt) setuptools
	@$(PIP) install --constraint constraints.txt $(EDITABLE) .
	@touch $@

.venv/tools-installed: .venv/installed | build/linked
	$(PIP) install --constraint constraints.txt $(EDITABLE) '.[dev]'
	@touch $@

build/linked: .venv/installed $(SOURCE_FOLDERS)
	@$(PIP) install --no-deps $(EDITABLE) .
	@touch $@

# The last datasets that runs loading scripts, beside the newest. Tests put it on PYTHONPATH.
.venv/datasets-3.6/installed: | .venv/tools-installed
	$(PIP) install --no-deps --upgrade --target $(@D) datasets==3.6.0 dill==0.3.8 multiprocess==0.70.16 fsspec==2025.3.0
	@touch $@

# The install for parsing alone.
.venv/light/installed: requirements-parse.txt constraints.txt | $(BIN)/python
	$(PYTHON) -m venv --clear $(@D)
	$(LIGHT_PIP) install --constraint constraints.txt --requirement $<
	@touch $@

# Two clients that tests read our formats with. arguebuf caps lxml and protobuf below ours, and works with them.
.venv/clients-installed: tests/clients/package-lock.json | .venv/tools-installed
	$(PIP) install --no-deps --constraint constraints.txt arguebuf arg-services
	@if command -v npm >/dev/null; then npm ci --prefix tests/clients --silent --ignore-scripts; fi
	@touch $@
