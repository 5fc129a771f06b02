#!/usr/bin/env bash
# Plans a case of each kernel family for a simulated GPU, and has ptxas assemble what the driver would have got.
#
#   assemble_ptx.sh CHECK TARGET ARCHITECTURE
set -euo pipefail
check=$1 target=$2 architecture=$3
PATH=$PATH:/usr/local/cuda/bin

if [[ $(ptxas --help 2>/dev/null) != *"'$architecture'"* ]]; then
    echo "no ptxas for $architecture"
    exit 77
fi
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
BRIMSTONE_SIMULATOR_PTX=$folder "$check" -q -p "$target" - <"$(dirname "$0")/kernel_families.txt"
for kernel in "$folder/$architecture"_*.ptx; do
    ptxas --opt-level 0 --warning-as-error --gpu-name "$architecture" --output-file /dev/null "$kernel"
done
