BIN := .venv/bin
PYTHON_VERSION := $(shell cat .python-version)
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile
UV := PATH="$(BIN):$$PATH" uv

.PHONY: run test test-quick lint check-wheels lock try-image

run: .venv/installed
	$(BIN)/risklab $(ARGS)

test: .venv/installed-dev
	$(PYTEST) $(ARGS)

test-quick: .venv/installed-dev
	$(PYTEST) -m "not slow" $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Check that every pin has a wheel for each platform. manylinux_2_36 is Debian 12.
PLATFORMS := x86_64-manylinux_2_36 aarch64-manylinux_2_36 x86_64-pc-windows-msvc aarch64-apple-darwin
check-wheels: .venv/installed-dev
	@for platform in $(PLATFORMS); do \
		$(UV) pip compile --quiet --only-binary :all: --python-version $(PYTHON_VERSION) \
			--python-platform $$platform requirements-dev.txt >/dev/null || exit; \
		echo "Wheels resolve for $$platform"; \
	done

# Build and run the image without Docker. Needs root, buildah, debootstrap and iproute2.
try-image: .venv/installed-dev
	deploy/try-image.sh

# Run this after changing the dependencies in pyproject.toml. It moves every pin to its latest release.
LOCK := $(UV) pip compile --quiet --universal --python-version $(PYTHON_VERSION) --upgrade \
	--no-annotate --custom-compile-command "make lock" pyproject.toml
lock:
	$(LOCK) -o requirements.txt
	$(LOCK) --extra dev -c requirements.txt -o requirements-dev.txt

.venv/installed: requirements.txt pyproject.toml .python-version
	@sh deploy/install.sh requirements.txt
	@touch $@

.venv/installed-dev: requirements-dev.txt pyproject.toml .python-version
	@sh deploy/install.sh requirements-dev.txt
	@touch .venv/installed $@
