/* The squared magnitudes of complex numbers, which take half of their room. */
#ifndef BRIM_CPU_KERNELS_POWER_H
#define BRIM_CPU_KERNELS_POWER_H

#include "cpu/kernels/vector.h"

/* With two chunks of 16 bytes, a shuffle of two vectors is cheap only inside those. One more then exchanges the middle
 * quarters of the result. */
#define QUARTER_PARTS ((PARTS + 3) / 4)
#define IS_MIDDLE(i) ((i) / QUARTER_PARTS % 3 != 0)
#define POWER_ORDER(i) (VECTOR_BYTES == 32 && IS_MIDDLE(i) ? (i) ^ (3 * QUARTER_PARTS) : (i))
#define SQUARED_REALS(i) (2 * POWER_ORDER(i))
#define SQUARED_IMAGINARIES(i) (2 * POWER_ORDER(i) + 1)

/* Those of `a` in the first half, and those of `b` in the second. */
INLINE vector powers(vector a, vector b)
{
    const vector re = SHUFFLE(a, b, SQUARED_REALS);
    const vector im = SHUFFLE(a, b, SQUARED_IMAGINARIES);
    const vector sums = re * re + im * im;

    return SHUFFLE(sums, sums, POWER_ORDER);
}

INLINE void store_half(char *to, vector x, int index)
{
    typedef real half_vector __attribute__((vector_size(VECTOR_BYTES / 2), aligned(REAL_BYTES), may_alias));
    const union {
        vector whole;
        half_vector halves[2];
    } parts = {x};

    *(half_vector *)to = parts.halves[index];
}

INLINE void store_powers(char *of_a, vector a, char *of_b, vector b)
{
    const vector both = powers(a, b);

    store_half(of_a, both, 0);
    store_half(of_b, both, 1);
}

#endif
