# The everyday commands, on top of CMake. Each installs what it lacks first, through tools/setup.sh.
#
#   make             the libraries, the command and the examples, in build/
#   make demo        transforms a picture that it draws, or INPUT=photo.png, into build/spectrum.png
#   make test        the tests that every change must pass
#   make test-full   those, the long sweeps and the largest sizes
#   make fuzz        feeds each file reader FUZZ_RUNS mutated inputs, under sanitizers
#   make verify-fftw   FFTW's own verifier on our FFTW libraries, for VERIFY_COUNT random sizes
#   make bench       speed beside the peers: DEVICE=cpu|cuda [CASES=file] [BENCH_FLAGS="--threads 1"]
#   make bench-steps the CPU's fused steps beside bare transforms, plain loops and FFTW
#   make bench-streaming   the pipeline on a GPU and the CPU, beside a cuFFT loop and a bare copy
#   make bench-mpi   3D round trips beside FFTW-MPI, with a rank on each core
#   make lint        formatting, clang-tidy, the order of includes, ruff, mypy and shellcheck
#   make format      rewrites the sources in the project's format
#   make clean

BUILD ?= build
JOBS ?= $(shell nproc)
# More options for CMake, such as -DBRIMSTONE_WERROR=ON
CMAKE_FLAGS ?=
FUZZ_RUNS ?= 50000
VERIFY_COUNT ?= 20

export VENV ?= $(abspath $(BUILD))/venv
CONFIGURE = cmake -G Ninja --log-level=WARNING --no-warn-unused-cli -DPython_EXECUTABLE=$(VENV)/bin/python $(CMAKE_FLAGS)
COMPILE = cmake --build $(BUILD) -j $(JOBS)
CTEST = cd $(BUILD) && ctest -j $(JOBS) --output-on-failure

.PHONY: all demo fuzz test-programs test test-full verify-fftw bench bench-steps bench-streaming bench-mpi lint format clean

all:
	@tools/setup.sh build
	$(CONFIGURE) -B $(BUILD)
	$(COMPILE)

demo: all
	@$(BUILD)/cli/brimstone_demo $(BUILD)/spectrum.png $(if $(INPUT),"$(INPUT)")

fuzz:
	@tools/setup.sh build test fuzz
	CC=clang $(CONFIGURE) -B $(BUILD)/fuzz -DBRIMSTONE_FUZZ=ON -DBRIMSTONE_ISAS=baseline -DCMAKE_BUILD_TYPE=RelWithDebInfo
	cmake --build $(BUILD)/fuzz -j $(JOBS) --target fuzzers
	$(VENV)/bin/python -B tests/cli/run_fuzzers.py $(BUILD)/fuzz/cli/fuzz $(FUZZ_RUNS)

test-programs:
	@tools/setup.sh build test
	$(CONFIGURE) -B $(BUILD) -DBRIMSTONE_TESTS=ON -DBRIMSTONE_BENCH=ON -DBRIMSTONE_PYTHON=ON
	$(COMPILE)

test: test-programs
	$(CTEST)

test-full: test-programs
	@tools/setup.sh torch
	$(CTEST) -C Full

verify-fftw:
	@tools/setup.sh build fftw_source
	$(CONFIGURE) -B $(BUILD)
	$(COMPILE) --target fftw_libraries
	tools/verify_fftw.sh $(BUILD) $(VERIFY_COUNT)

DEVICE ?= cpu
CASES ?= bench/$(firstword $(subst :, ,$(DEVICE))).txt
MKL = $(if $(MKLROOT),,$(if $(filter x86_64,$(shell uname -m)),mkl))

ON_CPU = $(filter cpu,$(DEVICE))

# Only the results go to standard output. A peer that cannot be installed is left out, and the system's FFTW stands in
# for one that cannot be built.
bench:
	-@tools/setup.sh bench $(if $(ON_CPU),fftw_source openblas ducc $(MKL)) >&2
	@MKLROOT=$(or $(MKLROOT),$(VENV)) $(CONFIGURE) -B $(BUILD) -DBRIMSTONE_BENCH=ON \
		$(if $(ON_CPU),-DBRIMSTONE_FFTW_PREFIX="$$(tools/build_fftw.sh libraries)") >&2
	@$(COMPILE) --target brimstone-bench >&2
	@$(BUILD)/bench/brimstone-bench --device $(DEVICE) --cases $(CASES) $(BENCH_FLAGS)

bench-steps:
	@tools/setup.sh bench fftw_source >&2
	@$(CONFIGURE) -B $(BUILD) -DBRIMSTONE_BENCH=ON -DBRIMSTONE_FFTW_PREFIX="$$(tools/build_fftw.sh libraries)" >&2
	@$(COMPILE) --target brimstone-bench-steps >&2
	@$(BUILD)/bench/steps/brimstone-bench-steps < bench/steps.txt

# It needs the CUDA toolkit, for cuFFT.
bench-streaming:
	@tools/setup.sh bench >&2
	@$(CONFIGURE) -B $(BUILD) -DBRIMSTONE_BENCH=ON >&2
	@$(COMPILE) --target brimstone-bench-streaming >&2
	@$(BUILD)/bench/streaming/brimstone-bench-streaming $(if $(filter cuda%,$(DEVICE)),$(DEVICE),cuda)

MPI_SIZES ?= 128 192 256 384

# FFTW takes minutes to plan these the first time, and keeps its wisdom in the build folder.
bench-mpi:
	@tools/setup.sh bench fftw_source >&2
	@$(CONFIGURE) -B $(BUILD) -DBRIMSTONE_BENCH=ON -DBRIMSTONE_FFTW_PREFIX="$$(tools/build_fftw.sh libraries)" >&2
	@$(COMPILE) --target brimstone-bench-mpi >&2
	@OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpiexec $(MPI_FLAGS) $(BUILD)/mpi/bench/brimstone-bench-mpi \
		--wisdom $(BUILD)/wisdom $(BENCH_FLAGS) $(foreach n,$(MPI_SIZES),$(foreach kind,r2c c2c,"$(kind) $(n)x$(n)x$(n) f64"))

lint:
	@tools/setup.sh build test lint
	$(CONFIGURE) -B $(BUILD)/lint -DBRIMSTONE_TESTS=ON -DBRIMSTONE_BENCH=ON -DBRIMSTONE_PYTHON=ON -DBRIMSTONE_FUZZ=ON
	tools/lint.sh $(BUILD)/lint $(JOBS)

format:
	@tools/setup.sh lint
	git ls-files '*.[ch]' '*.cpp' '*.hpp' | xargs clang-format -i
	$(VENV)/bin/ruff format

clean:
	rm -rf $(BUILD)
