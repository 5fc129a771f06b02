/* The public functions of the MPI library. Like the main library's, each source is compiled for each precision. */
#ifndef FFTW_MPI_INTERFACE_H
#define FFTW_MPI_INTERFACE_H

#include "precision.h"

#pragma GCC visibility push(default)
#include "fftw3-mpi.h"
#pragma GCC visibility pop

#endif
