/* How the straight-line code of a tiny transform takes its plan's scale and sign. */
#ifndef BRIM_CPU_KERNELS_TINY_SCALE_H
#define BRIM_CPU_KERNELS_TINY_SCALE_H

#include "core/problem.h"

typedef struct tiny_scale {
    /* In the plan's precision: the scale, and then the factor of the sines, which is negative to change the sign. */
    union {
        float narrow[2];
        double wide[2];
    } factors;
    bool is_needed;
} tiny_scale;

static inline int printed_sign(brim_kind kind)
{
    return kind == BRIM_R2C ? -1 : 1;
}

static inline tiny_scale tiny_scale_of(size_t real_bytes, double scale, double of_sines)
{
    if (real_bytes == sizeof(float))
        return (tiny_scale){{.narrow = {(float)scale, (float)of_sines}}, scale != 1 || of_sines != 1};
    return (tiny_scale){{.wide = {scale, of_sines}}, scale != 1 || of_sines != 1};
}

/* Kernels of several lines are bound by their count of instructions, and multiply the bins only if that is needed. A
 * complex one takes its sign for free as it multiplies the sines by i, so that factor leaves the scale out. */
static inline tiny_scale scale_of_lines(size_t real_bytes, brim_kind kind, int sign, double scale)
{
    tiny_scale s = tiny_scale_of(real_bytes, scale, sign * printed_sign(kind) * (kind == BRIM_C2C ? 1 : scale));

    s.is_needed &= kind != BRIM_C2C || scale != 1;
    return s;
}

/* Among the parts of a real line's bins. */
static inline bool is_zero_part(ptrdiff_t part, ptrdiff_t n)
{
    return part == 1 || part > n;
}

#endif
