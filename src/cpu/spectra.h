/* The fixed operands of Rader's and Bluestein's methods, which make a DFT of awkward length a convolution.
 * Below, F is the unnormalised DFT with sign -1, and B the one with sign +1. Free a spectrum with free(). */
#ifndef BRIM_CPU_SPECTRA_H
#define BRIM_CPU_SPECTRA_H

#include "brimstone.h"
#include "core/roots.h"

struct isa;
struct spectrum_table;

/* prime - 1 values S. With g = primitive_root(prime) and a[q] = x[g^q], the DFT of x with `sign` is
 * X[0] = x[0] + F(a)[0] and X[g^q] = x[0] + F(S * F(a))[q]. Both transforms are forward, so one order serves for
 * input and output. */
brim_status rader_spectrum(int64_t prime, int sign, complex_double **spectrum);

/* `padded` values S, for a smooth padded >= 2n - 2. With c[j] = exp(sign pi i j^2 / n) and x * c padded with zeros, the
 * DFT of x with `sign` is X[k] = c[k] * B(S * F(x * c))[k]. */
brim_status bluestein_spectrum(int64_t n, int64_t padded, int sign, complex_double **spectrum);

/* The same for bins 0 to n/2 alone, which need only padded >= n + n/2. */
brim_status bluestein_half_spectrum(int64_t n, int64_t padded, int sign, complex_double **spectrum);

/* Fills the list of spectra that a new plan has made room for, with the kernels and threads that it may use. */
brim_status fill_spectra(const struct spectrum_table *list, const struct isa *widest, int threads);

#endif
