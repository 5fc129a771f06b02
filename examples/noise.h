/* Receiver noise for the examples' simulated signals: the same on every run. */
#ifndef EXAMPLES_NOISE_H
#define EXAMPLES_NOISE_H

#include <complex.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

/* Adds complex Gaussian noise of the given RMS to a sample, and stores it as a 16-bit converter would. */
static inline void digitise(int16_t iq[2], double complex sample, double noise)
{
    static unsigned short state[3] = {1, 2, 3};
    const double amplitude = noise * sqrt(-log(1 - erand48(state)));

    sample += amplitude * cexp(2 * M_PI * I * erand48(state));
    iq[0] = (int16_t)lround(creal(sample));
    iq[1] = (int16_t)lround(cimag(sample));
}

#endif
