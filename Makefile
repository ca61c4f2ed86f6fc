PYTHON ?= python$(shell cat .python-version)
ROW ?= bidaf_cnn
BIN := .venv/bin
PIPELINE := en_core_web_lg
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
SAMPLE := --data.train qa_lightning/sample/train.json --data.dev qa_lightning/sample/dev.json
ALLENNLP := benchmarks/.peers/allennlp
OLD_PIPELINE := benchmarks/.peers/pipeline

.PHONY: setup demo train test results bench

setup: .venv/.installed .venv/.pipeline

demo: .venv/.installed
	$(BIN)/qa fit --init default $(SAMPLE)
	$(BIN)/qa test
	$(BIN)/qa ask "Who keeps bees?" --context "Mira keeps bees in Oslo."

train: setup
	$(BIN)/qa fit --config configs/$(ROW).yaml
	$(BIN)/qa test --config configs/$(ROW).yaml

test: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses 2 --dist loadfile

results: setup
	$(BIN)/python -m benchmarks.results $(ROW) $(OVERLAY)
	$(BIN)/python -m benchmarks.table

bench: setup $(ALLENNLP)/.installed $(OLD_PIPELINE)/.installed
	$(BIN)/python -m benchmarks.speed $(PARTS)
	$(BIN)/python -m benchmarks.table

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dashboard,onnx,transformers,dev]"
	touch $@

# conda-forge's package is the same plain Python package that `spacy download` gets.
.venv/.pipeline: | .venv/.installed
ifdef CONDA
	rm -rf .venv/download
	$(CONDA) create --quiet --yes --prefix $(CURDIR)/.venv/download --override-channels --channel conda-forge \
		--no-deps spacy-model-$(PIPELINE)
	find .venv/download -type d -name '$(PIPELINE)*' -prune -exec cp -R {} .venv/lib/python3*/site-packages \;
	rm -rf .venv/download
else
	$(BIN)/python -m spacy download $(PIPELINE)
endif
	touch $@

$(ALLENNLP)/.installed:
	$(or $(CONDA),$(error AllenNLP needs Python 3.9, which comes from conda-forge: install micromamba)) create --quiet \
		--yes --prefix $(CURDIR)/$(ALLENNLP) --override-channels --channel conda-forge python=3.9 pip
	$(ALLENNLP)/bin/pip install --quiet allennlp-models==2.10.1 'numpy<1.24' 'pydantic<1.9' 'typing_extensions<4.6'
	touch $@

$(OLD_PIPELINE)/.installed:
	$(PYTHON) -m venv $(OLD_PIPELINE)
	$(OLD_PIPELINE)/bin/pip install --quiet $(shell grep ^torch== constraints.txt) transformers==5.2.0
	touch $@
