PYTHON ?= python3
BIN := .venv/bin
CCG := $(BIN)/ccg
OUT := out
LOOPS := $(wildcard ccgtool/loops/*.py)

.PHONY: install demo test platforms bench quality labelling scale paper clean
.DELETE_ON_ERROR:

install: .venv/compiled

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@

# Runs the everyday loops once, so that the first real commands find them compiled.
.venv/compiled: .venv/installed $(LOOPS)
	$(CCG) vectorize -q sample_data/recipes.csv --label cuisine -o .venv/corpus.npz
	$(CCG) fit -q .venv/corpus.npz --kind cg -o .venv/model.npz
	$(CCG) fit -q .venv/corpus.npz --init .venv/model.npz -o /dev/null
	$(CCG) fit -q .venv/corpus.npz | $(CCG) embed -q - .venv/corpus.npz | $(CCG) kernel -q -o /dev/null
	$(CCG) embed -q .venv/model.npz .venv/corpus.npz | $(CCG) classify -q - .venv/corpus.npz > /dev/null
	$(CCG) fit -q .venv/corpus.npz | $(CCG) map -q - .venv/corpus.npz -o .venv/map.html
	rm .venv/corpus.npz .venv/model.npz .venv/map.html
	touch $@

demo: install
	mkdir -p $(OUT)
	$(CCG) vectorize sample_data/recipes.csv --label cuisine -o $(OUT)/corpus.npz
	$(CCG) fit $(OUT)/corpus.npz --ensemble 4 -o $(OUT)/model.npz
	$(CCG) embed $(OUT)/model.npz $(OUT)/corpus.npz -o $(OUT)/embedding.npz
	$(CCG) classify $(OUT)/embedding.npz $(OUT)/corpus.npz
	$(CCG) topics $(OUT)/model.npz $(OUT)/corpus.npz
	$(CCG) search $(OUT)/model.npz $(OUT)/corpus.npz fry
	$(CCG) map $(OUT)/model.npz $(OUT)/corpus.npz --color cuisine --columns title,course,minutes -o $(OUT)/map.html

test: install .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n 2

# The tests under Wine and QEMU, and on other versions. docs/platforms.md says what they need.
PLATFORMS ?= windows arm oldest colab newest
platforms: .venv/installed-dev
	PATH="$(abspath $(BIN)):$$PATH" scripts/platforms.sh $(OUT)/platforms $(PLATFORMS)

# BERTopic has an environment of its own, so that its pins do not change ours.
.venv-bertopic/installed: | $(BIN)/python
	$(BIN)/python -m venv .venv-bertopic
	.venv-bertopic/bin/pip install --quiet torch==2.13.0 bertopic
	touch $@

# The first release, which the benchmarks run beside this one.
.venv-0.1.0/installed: | $(BIN)/python
	$(BIN)/python -m venv .venv-0.1.0
	.venv-0.1.0/bin/pip install --quiet "git+file://$(CURDIR)@7e861fc"
	touch $@

# The experiments read public corpora from the folder that CCG_DATA names; see docs/results.md.
bench: .venv-0.1.0/installed
bench quality labelling scale: install .venv/installed-experiments .venv-bertopic/installed
	$(BIN)/python experiments/$@.py

paper: install .venv/installed-experiments
	PATH="$(abspath $(BIN)):$$PATH" $(MAKE) -C experiments/paper -j"$$(getconf _NPROCESSORS_ONLN)" \
		OUT="$(abspath $(OUT))/paper" DATA="$(abspath $(CCG_DATA))"

clean:
	rm -rf $(OUT)
