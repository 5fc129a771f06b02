#!/usr/bin/env bash
# Builds a Fortran MPI program against the libraries and headers in FOLDER, and against the system's FFTW. Both must run
# on ours, the second through the program behind `brimstone run`, though it names the folder of its FFTW.
#
#   mpi_programs_run.sh FOLDER
set -euo pipefail
ours=$1 here=$(dirname "$0")
mpirun=$here/../../../tools/mpirun.sh

mpif90 "$here/test_fortran_mpi.f90" -o on_ours -I"$ours/include" -L"$ours" -Wl,-rpath,"$ours" -lfftw3_mpi -lfftw3
"$mpirun" 2 ./on_ours
mpif90 "$here/test_fortran_mpi.f90" -o on_theirs -I"$(pkg-config --variable=includedir fftw3)" -lfftw3_mpi -lfftw3 \
    -Wl,--disable-new-dtags,-rpath,"$(pkg-config --variable=libdir fftw3)"
"$mpirun" 3 "$ours/../run" --report ./on_theirs 2>report || { cat report && exit 1; }
[[ $(grep -c 'FFTW-MPI: served 2 calls' report) == 3 ]]

# A program without MPI gets none.
diff /dev/null <("$ours/../run" cat /proc/self/maps | grep libmpi)
