/* Each source is compiled twice: into libfftw3f with IN_FLOAT defined, and into libfftw3 without. */
#ifndef FFTW_PRECISION_H
#define FFTW_PRECISION_H

#pragma GCC visibility push(default)
#include "fftw3.h"
#pragma GCC visibility pop

#include <brimstone.h>

#ifdef IN_FLOAT
typedef float real;
#define PRECISION BRIM_FLOAT
#define SUFFIX "f"
#define FFTW(name) fftwf_##name
#define FORTRAN_NAME(name) sfftw_##name
#else
typedef double real;
#define PRECISION BRIM_DOUBLE
#define SUFFIX ""
#define FFTW(name) fftw_##name
#define FORTRAN_NAME(name) dfftw_##name
#endif

typedef FFTW(complex) pair;
typedef FFTW(plan) handle;
typedef FFTW(r2r_kind) r2r_kind;
typedef FFTW(iodim) iodim;
typedef FFTW(iodim64) iodim64;

#define STRING_OF(name) #name
#define SYMBOL_OF(name) STRING_OF(name)

/* Begins a subroutine of the legacy Fortran interface. Compilers add one underscore to its name, or two. */
#define SUBROUTINE(name, ...)                                                                                   \
    BRIM_API void FORTRAN_NAME(name##__)(__VA_ARGS__) __attribute__((alias(SYMBOL_OF(FORTRAN_NAME(name##_))))); \
    BRIM_API void FORTRAN_NAME(name##_)(__VA_ARGS__)

#endif
