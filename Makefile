# `make parse` and `make test` install what they need into .venv, at the versions in constraints.txt.
PYTHON ?= python3
ESSAY ?= examples/school-essay.txt
# A further package index for torch, such as that of its CPU builds.
TORCH_INDEX ?=

BIN := .venv/bin
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
LIGHT_PIP := .venv/light/bin/python -m pip --quiet --disable-pip-version-check
# The strict editable install is a tree of links, which mypy and import-linter can follow.
# A new source file changes its folder, and so renews the links.
EDITABLE := --config-settings editable_mode=strict --editable
SOURCE_FOLDERS := $(shell find src/claimgraph model_code dataset_script evaluate_metric -type d ! -name __pycache__)

.PHONY: parse install test lint small base tagger edu-ap edu-segmenter

parse: install
	@$(BIN)/claimgraph parse "$(ESSAY)"

install: build/linked

test: lint .venv/datasets-3.6/installed .venv/clients-installed .venv/light/installed
	$(LIGHT_PIP) install --no-deps .
	CLAIMGRAPH_DATASETS_3=.venv/datasets-3.6 CLAIMGRAPH_LIGHT=.venv/light \
		$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/tools-installed build/linked
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p claimgraph
	$(BIN)/lint-imports --no-cache

# Retrain a bundled model. It needs its corpora: see docs/reference/corpora.md.
small base edu-segmenter: install
	$(BIN)/python train.py recipes/$@.yaml
	$(if $(filter base,$@),$(BIN)/python -m claimgraph.training.element_head runs/$@ persuade aaec)
	$(if $(filter small base,$@),$(BIN)/python -m claimgraph.training.calibration runs/$@ persuade)
	$(if $(filter small base,$@),$(BIN)/python -m claimgraph.training.calibration runs/$@ aaec)
	$(BIN)/python -m claimgraph.checkpoints.pack runs/$@ src/claimgraph/checkpoints/weights/$@

# The papers' models. EDU-AP is packed without its segmenter, so retrain it after edu-segmenter.
tagger edu-ap: install
	$(BIN)/python train.py recipes/$@-bundled.yaml
	$(BIN)/python -m claimgraph.checkpoints.pack runs/$@-bundled src/claimgraph/checkpoints/weights/$@

# Each step starts from the one before. The models' cards describe them.
base: runs/labelled-essays/corpus.yaml
small: runs/small-twelve-topics/results.json

runs/small-twelve-topics/results.json: runs/labelled-essays/corpus.yaml
	mkdir -p runs/twelve-topics && cp $< runs/twelve-topics
	grep -v -F -f recipes/three-topics.txt $(<D)/train.jsonl > runs/twelve-topics/train.jsonl
	$(BIN)/python train.py recipes/small-twelve-topics.yaml

runs/labelled-essays/corpus.yaml: runs/small-graphs/results.json
	$(BIN)/python -m claimgraph.training.distillation persuade $(@D) $(<D)

runs/small-graphs/results.json: runs/base-graphs/results.json
	$(BIN)/python -m claimgraph.training.distillation persuade-sample runs/labelled-sample $(<D)
	$(BIN)/python train.py recipes/small-graphs.yaml

runs/base-graphs/results.json: | install
	$(BIN)/python train.py recipes/base-graphs.yaml

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv; the first time takes a few minutes." >&2
	@$(PIP) install --constraint constraints.txt $(if $(TORCH_INDEX),--extra-index-url $(TORCH_INDEX)) \
		$$(grep '^torch==' constraints.txt) setuptools
	@$(PIP) install --constraint constraints.txt $(EDITABLE) .
	@touch $@

.venv/tools-installed: .venv/installed
	$(PIP) install --constraint constraints.txt $(EDITABLE) '.[dev]'
	@touch $@

build/linked: .venv/installed $(SOURCE_FOLDERS)
	@$(PIP) install --no-deps --no-build-isolation $(EDITABLE) .
	@touch $@

# The last datasets that runs loading scripts, beside the newest. Tests put it on PYTHONPATH.
.venv/datasets-3.6/installed: | .venv/installed
	$(PIP) install --no-deps --upgrade --target $(@D) datasets==3.6.0 dill==0.3.8 multiprocess==0.70.16 fsspec==2025.3.0
	@touch $@

# The install for parsing alone.
.venv/light/installed: requirements-parse.txt constraints.txt | $(BIN)/python
	$(PYTHON) -m venv --clear $(@D)
	$(LIGHT_PIP) install --constraint constraints.txt --requirement $<
	@touch $@

# Two clients that tests read our formats with. arguebuf caps lxml below what label-studio-sdk needs, and works with it.
.venv/clients-installed: tests/clients/package-lock.json | .venv/tools-installed
	$(PIP) install --no-deps --constraint constraints.txt arguebuf
	@if command -v npm >/dev/null; then npm ci --prefix tests/clients --silent --ignore-scripts; fi
	@touch $@
