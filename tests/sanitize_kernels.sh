#!/usr/bin/env bash
# Runs a case of each kernel family on a real GPU under one of compute-sanitizer's tools.
#
#   sanitize_kernels.sh CHECK SUITE memcheck|racecheck
set -euo pipefail
check=$1 suite=$2 tool=$3
PATH=$PATH:/usr/local/cuda/bin

"$check" -q -p cuda 'c2c 2' # without a GPU, its status is that of a skipped test
if ! command -v compute-sanitizer >/dev/null; then
    echo "no compute-sanitizer"
    exit 77
fi
sanitizer=(compute-sanitizer --tool "$tool" --error-exitcode 1)
sed '/^#/d; s/$/ tight/' "$(dirname "$0")/kernel_families.txt" | "${sanitizer[@]}" "$check" -q cuda -
"${sanitizer[@]}" "$suite" --quick cuda scaling
