PYTHON ?= python3
VENV ?= .venv
SEED ?= 0
BIN := $(VENV)/bin
PAPERS := evidential-nets ebnn ebnn-5x2 som-correction ima-bp

# AVX2=1 holds mcs, NumPy and BLAS to the vector units of a Zen 3, as most laptops have.
ifdef AVX2
export NUMBA_CPU_NAME := znver3
export NUMBA_CPU_FEATURES := +avx,+avx2,+fma,+bmi,+bmi2,+popcnt,+lzcnt,+sse4.2,+f16c
export OPENBLAS_CORETYPE := Haswell
export NPY_DISABLE_CPU_FEATURES := X86_V4 AVX512_ICL AVX512_SPR
endif

.PHONY: demo test mutation lint bench reproduce-tables docs

demo: $(VENV)/.installed
	$(BIN)/mcs run configs/seeds.yaml

# Tests start many processes, each of which would compile the source where Python keeps no bytecode.
test: $(VENV)/.installed-dev
	$(BIN)/python -m compileall -q mcs_cli
	$(BIN)/pytest -q -n auto --maxprocesses 4

# SEED=1 draws other changes, and ONLY=mcs_cli/io draws them from one part of the package.
mutation: $(VENV)/.installed-dev
	$(BIN)/python -m tools.mutation --seed $(SEED) $(ONLY)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# ONLY="bp map" runs some of the benchmarks, and DATA=./folder adds your own tables.
bench: $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks $(ONLY) $(DATA)

reproduce-tables: $(VENV)/.installed
	set -e; for paper in $(PAPERS); do \
	  $(BIN)/mcs run configs/papers/$$paper.yaml --no-cache --figures --out results/papers/$$paper; \
	done
	$(BIN)/mcs claims $(PAPERS:%=results/papers/%) --out results/papers/README.md

docs: $(VENV)/.installed
	{ sed '/^###/,$$d' docs/components.md; $(BIN)/mcs list --format markdown; } > docs/components.tmp
	mv docs/components.tmp docs/components.md
	$(BIN)/python -m tools.python_reference

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@ $(VENV)/.installed
