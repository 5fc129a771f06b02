/* Between adjacent reals and adjacent halves or bfloat16s, rounding to nearest even. */
#ifndef BRIM_CPU_KERNELS_NARROW_H
#define BRIM_CPU_KERNELS_NARROW_H

#include "core/problem.h"
#include "cpu/isa/half.h"
#include "cpu/kernels/vector.h"

#include <string.h>

enum {
    FLOAT_INFINITY = 0x7f800000,
    HALF_INFINITY = 0x7c00,
    HALF_SHIFT = 13,                /* a float has this many more bits of mantissa */
    HALF_REBIAS = (127 - 15) << 23, /* and its exponent has this much more bias */
    HALF_LEAST_NORMAL = 0x400,
    BFLOAT16_SHIFT = 16,
};

typedef union float_bits {
    float value;
    uint32_t bits;
} float_bits;

INLINE uint32_t rounded_shift(uint32_t bits, int shift)
{
    return (bits + (1U << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift;
}

INLINE uint32_t either(bool condition, uint32_t if_true, uint32_t if_false)
{
    return (if_true & -(uint32_t)condition) | (if_false & ~-(uint32_t)condition);
}

INLINE float from_half(uint32_t half)
{
    const int32_t size = (int32_t)(half & 0x7fff);
    const uint32_t normal = ((uint32_t)size << HALF_SHIFT) + HALF_REBIAS;
    const float_bits subnormal = {(float)size * 0x1p-24F};
    const uint32_t bits =
        either(size < HALF_LEAST_NORMAL, subnormal.bits, normal | either(size >= HALF_INFINITY, FLOAT_INFINITY, 0));

    return (float_bits){.bits = bits | (half & 0x8000) << 16}.value;
}

/* Adding 1/2 rounds to the spacing of subnormal halves. */
INLINE uint16_t to_half(float x)
{
    const uint32_t bits = (float_bits){x}.bits;
    const int32_t size = (int32_t)(bits & INT32_MAX);
    const uint32_t subnormal = (float_bits){__builtin_fabsf(x) + 0.5F}.bits - (float_bits){0.5F}.bits;
    const uint32_t normal = rounded_shift((uint32_t)size - HALF_REBIAS, HALF_SHIFT);
    const uint32_t finite = either(size < HALF_REBIAS + (HALF_LEAST_NORMAL << HALF_SHIFT), subnormal, normal);
    const uint32_t beyond = either(size > FLOAT_INFINITY, HALF_INFINITY | HALF_LEAST_NORMAL / 2, HALF_INFINITY);

    return (uint16_t)(either(size < HALF_REBIAS + (HALF_INFINITY << HALF_SHIFT), finite, beyond) |
                      (bits >> 16 & 0x8000));
}

/* Rounding could turn a NaN into another number, so it is cut short and made quiet. */
INLINE uint16_t to_bfloat16(float x)
{
    const uint32_t bits = (float_bits){x}.bits;

    return (uint16_t)either((int32_t)(bits & INT32_MAX) > FLOAT_INFINITY, bits >> BFLOAT16_SHIFT | 0x40,
                            rounded_shift(bits, BFLOAT16_SHIFT));
}

INLINE void widen(scalar_type type, const uint16_t *restrict from, real *restrict to, ptrdiff_t count)
{
    if (type == SCALAR_BFLOAT16) {
        for (ptrdiff_t j = 0; j < count; j++)
            to[j] = (float_bits){.bits = (uint32_t)from[j] << BFLOAT16_SHIFT}.value;
        return;
    }
#ifdef CONVERTS_HALVES
    if (count >= PARTS) {
        for (ptrdiff_t j = 0; j < count - PARTS; j += PARTS)
            store_vector((char *)(to + j), load_halves(from + j));
        store_vector((char *)(to + count - PARTS), load_halves(from + count - PARTS));
        return;
    }
#endif
    for (ptrdiff_t j = 0; j < count; j++)
        to[j] = from_half(from[j]);
}

INLINE void narrow(scalar_type type, const real *restrict from, uint16_t *restrict to, ptrdiff_t count)
{
    if (type == SCALAR_BFLOAT16) {
        for (ptrdiff_t j = 0; j < count; j++)
            to[j] = to_bfloat16((float)from[j]);
        return;
    }
#ifdef CONVERTS_HALVES
    if (count >= PARTS) {
        for (ptrdiff_t j = 0; j < count - PARTS; j += PARTS)
            store_halves(to + j, load_vector((const char *)(from + j)));
        store_halves(to + count - PARTS, load_vector((const char *)(from + count - PARTS)));
        return;
    }
#endif
    for (ptrdiff_t j = 0; j < count; j++)
        to[j] = to_half((float)from[j]);
}

#endif
