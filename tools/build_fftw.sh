#!/usr/bin/env bash
# Builds FFTW from the distribution's source package, once, in a cache folder, and prints where the result is.
#
#   tools/build_fftw.sh libraries   float and double, with threads and every vector extension of this processor, of
#                                   which Debian's own build lacks AVX2 and AVX-512. Prints the prefix
#   tools/build_fftw.sh verifier    FFTW's test programs `bench`, `benchf`, `mpi-bench` and `mpi-benchf`, and check.pl.
#                                   Prints their folder
#
# FFTW is under the GPL, so none of it enters the source tree.
set -euo pipefail

cache=${XDG_CACHE_HOME:-$HOME/.cache}/brimstone/fftw
source=$cache/source

# apt gets a source list and a state of its own, so the system's are left alone.
fetch_source() (
    [[ -d $source ]] && return
    mkdir -p "$cache/apt/lists/partial"
    cd "$cache/apt"
    # shellcheck disable=SC1091,SC2016 # the system's file; apt's own variables
    apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Component: main' \
        "Release: $(. /etc/os-release && echo "$VERSION_CODENAME")" | sort -u >sources.list
    local apt=(apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::Etc::SourceList="$PWD/sources.list"
        -o Dir::Etc::SourceParts=/dev/null -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD/cache")
    "${apt[@]}" update
    "${apt[@]}" source --download-only fftw3
    rm -rf unpacked
    dpkg-source -q --no-check -x fftw3_*.dsc unpacked
    mv unpacked "$source"
    rm -rf "$cache/apt"
)

# configure_in FOLDER OPTION...: makes the folder afresh, and stays in it.
configure_in() {
    rm -rf "$1"
    mkdir -p "$1"
    cd "$1"
    "$source/configure" --quiet --enable-silent-rules --enable-threads --disable-{fortran,doc,dependency-tracking} "${@:2}"
}

build_libraries() (
    local precision
    for precision in --enable-float --disable-float; do
        configure_in "$cache/build" --prefix="$result" --enable-shared --disable-static "$precision" \
            "${extensions[@]/#/--enable-}"
        make -s -j "$(nproc)"
        make -s install
    done
)

# The programs link the system's FFTW by its usual names, so LD_LIBRARY_PATH chooses what they verify.
build_verifier() (
    mkdir -p "$result"
    cp "$source/tests/check.pl" "$result"
    local suffix
    for suffix in f ""; do
        configure_in "$cache/build" ${suffix:+--enable-float}
        make -s -j "$(nproc)" -C libbench2
        # The program's hook into the planner's insides is for --paranoid alone.
        echo 'void install_hook(void) {} void uninstall_hook(void) {}' >no_hook.c
        local common=(-O2 -DHAVE_CONFIG_H -I. -I"$source" -I"$source/api" "$source/tests/fftw-bench.c" no_hook.c
            libbench2/libbench2.a "-lfftw3${suffix}_threads" "-lfftw3$suffix" -lm)
        cc -o "$result/bench$suffix" "$source/tests/bench.c" "${common[@]}"
        mpicc -o "$result/mpi-bench$suffix" "$source/mpi/mpi-bench.c" "-lfftw3${suffix}_mpi" "${common[@]}"
    done
)

case ${1:-} in
libraries)
    mapfile -t extensions < <(grep -Eowm1 'sse2|avx|avx2|avx512f' /proc/cpuinfo | sed s/512f/512/)
    result=$cache/libraries$(printf -- -%s "$(uname -m)" "${extensions[@]}")
    ;;
verifier) result=$cache/verifiers ;;
*)
    echo "usage: $0 libraries|verifier" >&2
    exit 2
    ;;
esac

if [[ ! -e $result/complete ]]; then
    mkdir -p "$cache"
    exec 9>"$cache/lock"
    flock 9
fi
if [[ ! -e $result/complete ]]; then # another run may have held the lock for this
    echo "Building FFTW's $1 in $result, which takes some minutes" >&2
    fetch_source >&2
    "build_$1" >"$cache/log" 2>&1 &
    wait $! || {
        echo "That failed: see $cache/log" >&2
        exit 1
    }
    rm -rf "$cache/build"
    touch "$result/complete"
fi
echo "$result"
