#!/usr/bin/env bash
# Holds the libraries and headers in FOLDER to the system's FFTW: the same public names, and the same constants.
#
#   matches_fftw.sh FOLDER
set -euo pipefail
ours=$1 libraries=$(pkg-config --variable=libdir fftw3) headers=$(pkg-config --variable=includedir fftw3)

exported() {
    nm --dynamic --defined-only --format=just-symbols "$@" | sort -u
}

# FFTW exports its insides too. What is public is in its header, or is Fortran.
public() {
    comm -12 <(exported "$1") <({
        cc -E "$headers/fftw3.h" | grep -Eo '\bfftwf?_\w+'
        exported "$1" | grep '^[ds]fftw_'
    } | sort -u)
}

for library in libfftw3{,f}{,_threads,_omp}.so.3; do
    [[ -n $(public "$libraries/$library") ]]
    diff /dev/null <(comm -23 <(public "$libraries/$library") <(exported "$ours/$library"))
    diff /dev/null <(exported "$ours/$library" | grep -Ev '^([ds]fftw|fftwf?)_')
done

constants() {
    grep -o 'FFTW_.*=[^)]*' "$1/fftw3.f" | tr -d + | sort
}
[[ -n $(constants "$ours/include") ]]
diff /dev/null <(comm -23 <(constants "$ours/include") <(constants "$headers"))
