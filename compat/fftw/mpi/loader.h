/* What `brimstone run` preloads under the name of FFTW's MPI library. The library itself would bring MPI into every
 * process, and perhaps not the program's own. This one needs none, and each function loads the real one when called. */
#ifndef FFTW_MPI_LOADER_H
#define FFTW_MPI_LOADER_H

#include "interface.h"

/* Ends the process if there is none. */
void *real_function(const char *name);

#define REAL(function) ((__typeof__(&(function)))real_function(SYMBOL_OF(function)))

#endif
