#!/usr/bin/env bash
# Runs FFTW's own verifier on Brimstone's FFTW libraries, in each precision, on one thread and then on three. It draws
# COUNT sizes, which make about ten problems each. A failure prints the problem, which `bench --verify PROBLEM` repeats.
#
#   tools/verify_fftw.sh BUILD_FOLDER COUNT [SEED]
set -euo pipefail
libraries=$(realpath "$1/lib/brimstone/fftw") count=$2 seed=${3:-1}
verifier=$("$(dirname "$0")/build_fftw.sh" verifier)
report=$(mktemp)
trap 'rm -f "$report"' EXIT

for program in bench benchf; do
    for threads in 1 3; do
        : >"$report"
        LD_LIBRARY_PATH=$libraries BRIMSTONE_REPORT=$report perl -e 'srand shift; my $script = shift; do $script; die $@ if $@' \
            "$seed$threads" "$verifier/check.pl" --random --count="$count" --nthreads=$threads "$verifier/$program"
        # The verifier would as gladly check the system's FFTW.
        if ! grep -q ^served "$report"; then
            echo "Brimstone did not serve $program" >&2
            exit 1
        fi
        echo "$program passed with $threads thread(s): $(grep -c ^served "$report") plans"
    done
done
