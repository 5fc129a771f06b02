#!/usr/bin/env bash
# Has ptxas assemble what the driver would have got: a case of each kernel family, some random problems, and the kernels
# that belong to no plan.
#
#   assemble_ptx.sh CHECK SUITE TARGET ARCHITECTURE
set -euo pipefail
check=$1 suite=$2 target=$3 architecture=$4
PATH=$PATH:/usr/local/cuda/bin

if [[ $(ptxas --help 2>/dev/null) != *"'$architecture'"* ]]; then
    echo "no ptxas for $architecture"
    [[ ${BRIMSTONE_NEED_PTXAS:-} ]] && exit 1
    exit 77
fi
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
mkdir "$folder"/{families,random,scaling,folds,shifts,stft}
BRIMSTONE_SIMULATOR_PTX=$folder/families "$check" -q -p "$target" - <"$(dirname "$0")/kernel_families.txt"
BRIMSTONE_SIMULATOR_PTX=$folder/random "$check" -q -p -s "$target" random 20 "${architecture#sm_}"
BRIMSTONE_SIMULATOR_PTX=$folder/scaling "$suite" --quick "$target" scaling
BRIMSTONE_SIMULATOR_PTX=$folder/folds "$suite" --only 'a_fold_neither*' "$target" pipeline
BRIMSTONE_SIMULATOR_PTX=$folder/shifts "$suite" --only 'a_band*' "$target" filtering
BRIMSTONE_SIMULATOR_PTX=$folder/stft "$suite" --quick --only 'random*' "$target" stft istft
if [[ $(ptxas --version) == *"release 12."* ]]; then # it lacks only the directives that spare a function its saves
    sed -i 's/^\.version 9\.0/.version 7.8/; s/ \.abi_preserve .*//' "$folder"/*/*.ptx
fi
for kernels in "$folder"/*; do
    for kernel in "$kernels/$architecture"_*.ptx; do
        ptxas --opt-level 0 --warning-as-error --gpu-name "$architecture" --output-file /dev/null "$kernel"
    done
done
