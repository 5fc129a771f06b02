/* The one thing that a library shares with its _threads and _omp companions. */
#ifndef FFTW_THREAD_COUNT_H
#define FFTW_THREAD_COUNT_H

#include "precision.h"

#include <stdatomic.h>

/* How many threads new plans may use. */
BRIM_API extern atomic_int FFTW(brimstone_threads);

#endif
