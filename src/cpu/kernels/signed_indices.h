/* Which indices count as negative, so that pairs of them have conjugate twiddles. Kernels and tables agree on this. */
#ifndef BRIM_CPU_KERNELS_SIGNED_INDICES_H
#define BRIM_CPU_KERNELS_SIGNED_INDICES_H

#include <stddef.h>

/* Outputs k and -k come from the same two sums, and take 7 operations rather than 9 if their twiddles are conjugates.
 * So a pass that transposes counts its bins as negative from about the middle on, where a vector of the next starts.
 * That one then finds each of those lanes' bins in the row before. Returns `radix` if there is no such place. */
static inline ptrdiff_t first_negative_bin(ptrdiff_t radix, ptrdiff_t lanes)
{
    const ptrdiff_t first = (radix + lanes) / (2 * lanes) * lanes;

    return first > 0 && first + lanes <= radix ? first : radix;
}

/* Bins 1 to this share their twiddles with the last ones, which a table leaves out. */
static inline ptrdiff_t conjugate_pairs(ptrdiff_t radix, ptrdiff_t first_negative)
{
    return first_negative - 1 < radix - first_negative ? first_negative - 1 : radix - first_negative;
}

/* A stage with twiddles numbers its inputs from minus this, so that j and -j have conjugate ones. */
static inline ptrdiff_t negative_inputs(ptrdiff_t radix)
{
    return (radix - 1) / 2;
}

#endif
