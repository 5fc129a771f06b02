/* FFTW's names for the real-to-real kinds. */
#ifndef BENCH_FFTW_KINDS_H
#define BENCH_FFTW_KINDS_H

#include <brimstone.h>
#include <fftw3.h>

static const fftw_r2r_kind fftw_kinds[] = {
    [BRIM_DCT1] = FFTW_REDFT00, [BRIM_DCT2] = FFTW_REDFT10, [BRIM_DCT3] = FFTW_REDFT01, [BRIM_DCT4] = FFTW_REDFT11,
    [BRIM_DST1] = FFTW_RODFT00, [BRIM_DST2] = FFTW_RODFT10, [BRIM_DST3] = FFTW_RODFT01, [BRIM_DST4] = FFTW_RODFT11,
    [BRIM_R2HC] = FFTW_R2HC,    [BRIM_HC2R] = FFTW_HC2R,    [BRIM_DHT] = FFTW_DHT,
};

#endif
