#!/usr/bin/env bash
# Runs FFTW's own verifier on Brimstone's FFTW libraries, in each precision: on one thread, on three, and on 1 to 5 MPI
# ranks. A run draws COUNT sizes, or under MPI a quarter of that, which make up to ten problems each.
# A failure prints the problem, which `bench --verify PROBLEM` repeats.
#
#   tools/verify_fftw.sh BUILD_FOLDER COUNT [SEED]
set -euo pipefail
libraries=$(realpath "$1/lib/brimstone/fftw") count=$2 seed=${3:-1} tools=$(dirname "$0")
verifier=$("$tools/build_fftw.sh" verifier)
report=$(mktemp)
trap 'rm -f "$report"' EXIT

# verify TITLE SEED CHECK_OPTION... COMMAND
verify() {
    : >"$report"
    LD_LIBRARY_PATH=$libraries BRIMSTONE_REPORT=$report perl -e 'srand shift; my $script = shift; do $script; die $@ if $@' \
        "$2" "$verifier/check.pl" --random "${@:3}"
    # The verifier would as gladly check the system's FFTW.
    if ! grep -q ^served "$report"; then
        echo "Brimstone did not serve $1" >&2
        exit 1
    fi
    echo "$1 passed: $(sort -u "$report" | grep -c ^served) plans"
}

for suffix in "" f; do
    for threads in 1 3; do
        verify "bench$suffix with $threads thread(s)" "$seed$threads" --count="$count" --nthreads=$threads \
            "$verifier/bench$suffix"
    done
    for ranks in 1 2 3 4 5; do
        # Each number of ranks shares memory in one precision, and sends messages in the other.
        exchange=
        (((ranks + ${#suffix}) % 2)) || exchange=messages
        BRIMSTONE_MPI_EXCHANGE=$exchange verify "mpi-bench$suffix on $ranks rank(s)" "$seed$ranks${#suffix}" --mpi \
            --count=$((count / 4 + 3)) --maxsize=10000 "$tools/mpirun.sh $ranks $verifier/mpi-bench$suffix"
    done
done
