# make interop, or a subset: make interop LIBRARIES="torchrl rllib"
PYTHON ?= python3
INTEROP_NAMES := $(basename $(notdir $(wildcard interop/requirements/*.txt)))
LIBRARIES ?= $(INTEROP_NAMES)

.PHONY: interop

$(INTEROP_NAMES:%=.venv-%/installed): .venv-%/installed: interop/requirements/%.txt pyproject.toml
	$(PYTHON) -m venv .venv-$*
	.venv-$*/bin/pip install --quiet --no-compile --requirement $< --editable .
	touch $@

interop: $(patsubst %,.venv-%/installed,$(filter $(INTEROP_NAMES),$(LIBRARIES)))
	$(PYTHON) -m interop.run $(LIBRARIES)
