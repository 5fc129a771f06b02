#!/usr/bin/env bash
# Holds the libraries and headers in FOLDER to the system's FFTW: the same public names, and the same constants.
#
#   matches_fftw.sh FOLDER
set -euo pipefail
ours=$1 libraries=$(pkg-config --variable=libdir fftw3) headers=$(pkg-config --variable=includedir fftw3)

names=(libfftw3{,f}{,_threads,_omp}.so.3) preprocess=(cc -E "$headers/fftw3.h")
if [[ -e $ours/libfftw3_mpi.so.3 && -e $headers/fftw3-mpi.h ]]; then
    names+=(libfftw3{,f}_mpi.so.3) preprocess=(mpicc -E "$headers/fftw3-mpi.h")
fi

exported() {
    nm --dynamic --defined-only --format=just-symbols "$@" | sort -u
}

# FFTW exports its insides too. What is public is in its header, or is Fortran.
public() {
    comm -12 <(exported "$1") <({
        "${preprocess[@]}" | grep -Eo '\bfftwf?_\w+'
        exported "$1" | grep -E '^[ds]fftw_|_f03$'
    } | sort -u)
}

for library in "${names[@]}"; do
    [[ -n $(public "$libraries/$library") ]]
    diff /dev/null <(comm -23 <(public "$libraries/$library") <(exported "$ours/$library"))
    diff /dev/null <(exported "$ours/$library" | grep -Ev '^([ds]fftw|fftwf?)_')
done

constants() {
    grep -o 'FFTW_.*=[^)]*' "$1/fftw3.f" | tr -d + | sort
}
[[ -n $(constants "$ours/include") ]]
diff /dev/null <(comm -23 <(constants "$ours/include") <(constants "$headers"))
