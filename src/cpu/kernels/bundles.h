/* Between adjacent bundles of one or two reals, such as complex numbers, and a vector for each real of a bundle. */
#ifndef BRIM_CPU_KERNELS_BUNDLES_H
#define BRIM_CPU_KERNELS_BUNDLES_H

#include "cpu/kernels/vector.h"

#define BACKWARDS(i) (PARTS - 1 - (i))
#define EVENS(i) (2 * (i))
#define ODDS(i) (2 * (i) + 1)
#define EVENS_BACKWARDS(i) EVENS(BACKWARDS(i))
#define ODDS_BACKWARDS(i) ODDS(BACKWARDS(i))
#define WOVEN_LOW(i) ((i) / 2 + (i) % 2 * PARTS)
#define WOVEN_HIGH(i) (WOVEN_LOW(i) + LANES)
#define WOVEN_LOW_BACKWARDS(i) (BACKWARDS((i) / 2) + (i) % 2 * PARTS)
#define WOVEN_HIGH_BACKWARDS(i) (WOVEN_LOW_BACKWARDS(i) - LANES)

/* From `at` on, upwards or downwards. The size of `step` is that of a bundle. */
INLINE void load_bundles(const char *at, int step, vector *x)
{
    const char *lowest = step > 0 ? at : at + (ptrdiff_t)step * (VECTOR_BYTES - REAL_BYTES);
    const vector a = load_vector(lowest);

    if (step == 1 || step == -1) {
        x[0] = step > 0 ? a : SHUFFLE(a, a, BACKWARDS);
        return;
    }

    const vector b = load_vector(lowest + VECTOR_BYTES);

    x[0] = step > 0 ? SHUFFLE(a, b, EVENS) : SHUFFLE(a, b, EVENS_BACKWARDS);
    x[1] = step > 0 ? SHUFFLE(a, b, ODDS) : SHUFFLE(a, b, ODDS_BACKWARDS);
}

INLINE void store_bundles(char *at, int step, const vector *x)
{
    char *lowest = step > 0 ? at : at + (ptrdiff_t)step * (VECTOR_BYTES - REAL_BYTES);

    if (step == 1 || step == -1) {
        store_vector(lowest, step > 0 ? x[0] : SHUFFLE(x[0], x[0], BACKWARDS));
        return;
    }
    store_vector(lowest, step > 0 ? SHUFFLE(x[0], x[1], WOVEN_LOW) : SHUFFLE(x[0], x[1], WOVEN_LOW_BACKWARDS));
    store_vector(lowest + VECTOR_BYTES,
                 step > 0 ? SHUFFLE(x[0], x[1], WOVEN_HIGH) : SHUFFLE(x[0], x[1], WOVEN_HIGH_BACKWARDS));
}

#endif
