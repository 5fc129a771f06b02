/* FFTW's real-to-real kinds, by their number. */
#ifndef FFTW_R2R_KINDS_H
#define FFTW_R2R_KINDS_H

#include "precision.h"

#include <math.h>

static const struct {
    brim_r2r ours;
    double lone_factor; /* what a transform of one point multiplies it by */
} r2r_kinds[] = {
    [FFTW_R2HC] = {BRIM_R2HC, 1},          [FFTW_HC2R] = {BRIM_HC2R, 1},          [FFTW_DHT] = {BRIM_DHT, 1},
    [FFTW_REDFT00] = {BRIM_DCT1, 0},       [FFTW_REDFT10] = {BRIM_DCT2, 2},       [FFTW_REDFT01] = {BRIM_DCT3, 1},
    [FFTW_REDFT11] = {BRIM_DCT4, M_SQRT2}, [FFTW_RODFT00] = {BRIM_DST1, 2},       [FFTW_RODFT10] = {BRIM_DST2, 2},
    [FFTW_RODFT01] = {BRIM_DST3, 1},       [FFTW_RODFT11] = {BRIM_DST4, M_SQRT2},
};

#endif
