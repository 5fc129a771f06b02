#!/usr/bin/env bash
# Installs the committed tree in every documented way, outside the checkout, and runs a transform through each.
# The Python tests run on the wheel. Only the baseline CPU kernels are built, to keep it quick.
# usage: packaging/check.sh [c] [python]     (default: both)
set -euo pipefail

root=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
commit=$(git -C "$root" rev-parse HEAD)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git clone -q "$root" source
git -C source checkout -q "$commit"
consumer=$work/source/packaging/consumer
mpirun=$work/source/tools/mpirun.sh
baseline=-DBRIMSTONE_ISAS=baseline
export CMAKE_GENERATOR=Ninja

# Runs a function, and shows its output only if it fails.
step() {
    local started=$SECONDS
    set +e
    (set -e; "$1") >log 2>&1
    local status=$?
    set -e
    if ((status != 0)); then
        cat log
        echo "FAILED: $1"
        exit 1
    fi
    echo "ok: $1 ($((SECONDS - started)) s)"
}

run_pkg_config_users() {
    local lib=$1/lib
    export PKG_CONFIG_PATH=$lib/pkgconfig:$lib/brimstone/fftw/pkgconfig
    for name in brimstone asdsip fftw3f; do
        # shellcheck disable=SC2046
        cc "$consumer/${name}_user.c" $(pkg-config --cflags --libs $name) -Wl,-rpath,"$lib" -o user
        ./user
    done
    # shellcheck disable=SC2046
    mpicc "$consumer/brimstone_mpi_user.c" $(pkg-config --cflags --libs brimstone_mpi) -Wl,-rpath,"$lib" -o user
    "$mpirun" 2 ./user
    mpif90 "$work/source/compat/fftw/tests/test_fortran_mpi.f90" -I"$lib/brimstone/fftw/include" -lfftw3_mpi -lfftw3 -o user
    "$mpirun" 2 "$1/bin/brimstone" run --report ./user 2>&1 | grep 'FFTW-MPI: served'
}

run_preloads() {
    "$1/bin/brimstone" run cat /proc/self/maps >maps
    for library in libbrimstone.so brimstone/fftw/libfftw3.so.3 brimstone/cufft/libcufft.so.{11,12}; do
        grep -F "$1/lib/$library" maps
    done
}

run_cmake_users() {
    cmake -S "$consumer" -B "$@"
    cmake --build "$1"
    (cd "$1" && ctest --output-on-failure --no-tests=error)
}

library_needs_only_a_c_compiler() {
    mkdir nothing
    CXX=false cmake -S source -B build $baseline -DCMAKE_FIND_ROOT_PATH="$work/nothing" \
        -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}=ONLY -DCMAKE_DISABLE_FIND_PACKAGE_{PkgConfig,MPI}=ON
    cmake --build build
}

install_can_be_moved() {
    cmake -B build -S source -U 'CMAKE_FIND_ROOT_PATH*' -U 'CMAKE_DISABLE_FIND_*'
    cmake --build build
    cmake --install build --prefix "$work/staging"
    mv staging prefix
    prefix/bin/brimstone plan "r2c 64x64 b2"
    run_preloads "$work/prefix"
}

only_documented_symbols_are_exported() {
    declared() { grep -rhoP "^$1 .*?\K\w+(?=\()" "$2" | sort; }
    exported() { nm --defined-only --extern-only "$@" | awk 'NF == 3 { print $3 }' | sort; }
    declared BRIM_API prefix/include/brimstone.h >brimstone.names
    declared ASDSIP_API prefix/include/asdsip >asdsip.names
    for name in brimstone asdsip; do
        diff $name.names <(exported --dynamic prefix/lib/lib$name.so)
        diff $name.names <(exported prefix/lib/lib$name.a)
        readelf --dynamic prefix/lib/lib$name.so | grep "soname: \[lib$name\.so\.[0-9]*\]"
    done
    diff <(declared BRIM_API prefix/include/brimstone_mpi.h) <(exported --dynamic prefix/lib/libbrimstone_mpi.so)
    diff /dev/null <(ldd prefix/lib/libbrimstone.so prefix/lib/brimstone/fftw/libfftw3.so | grep libmpi)
}

pkg_config_finds_it() {
    run_pkg_config_users "$work/prefix"
}

find_package_finds_it() {
    run_cmake_users found -DCMAKE_PREFIX_PATH="$work/prefix"
}

deb_holds_it() {
    cpack --config build/CPackConfig.cmake -B deb
    dpkg-deb --field deb/brimstone_*.deb Depends | grep libc6
    dpkg-deb --extract deb/brimstone_*.deb unpacked
    unpacked/usr/bin/brimstone devices
    run_preloads "$work/unpacked/usr"
    run_pkg_config_users "$work/unpacked/usr"
}

fetch_content_builds_it() {
    run_cmake_users fetched $baseline -DBRIMSTONE_URL="file://$work/source" -DBRIMSTONE_TAG="$commit"
}

wheel_builds_from_the_sdist() {
    python3 -m venv venv
    venv/bin/pip install build
    CMAKE_ARGS=$baseline venv/bin/python -m build --outdir dist source
    venv/bin/pip install "$(echo dist/brimstone-*.whl)[test,mpi]"
}

python_tests_pass_on_the_wheel() {
    venv/bin/python -m pytest -q source/python/tests
    "$mpirun" 2 venv/bin/python -m mpi4py source/python/tests/mpi_ranks.py
}

pip_installs_from_a_git_url() {
    venv/bin/pip uninstall --yes brimstone
    CMAKE_ARGS=$baseline venv/bin/pip install "git+file://$work/source@$commit"
    venv/bin/python -c 'import brimstone; assert list(brimstone.fft.rfft([1, 1, 1, 1])) == [4, 0, 0]'
}

check_c() {
    step library_needs_only_a_c_compiler
    step install_can_be_moved
    step only_documented_symbols_are_exported
    step pkg_config_finds_it
    step find_package_finds_it
    step deb_holds_it
    step fetch_content_builds_it
}

check_python() {
    step wheel_builds_from_the_sdist
    step python_tests_pass_on_the_wheel
    step pip_installs_from_a_git_url
}

(($#)) || set -- c python
for part in "$@"; do
    "check_$part"
done
