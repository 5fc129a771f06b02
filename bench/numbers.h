/* Arrays of any of the floating-point types that a case can have. */
#ifndef BENCH_NUMBERS_H
#define BENCH_NUMBERS_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

typedef enum number_type { NUMBER_FLOAT, NUMBER_DOUBLE, NUMBER_HALF, NUMBER_BFLOAT16 } number_type;

typedef union float_bits {
    uint32_t bits;
    float value;
} float_bits;

/* A half's exponent and fraction, moved to the top of a float's fraction, are a float that is 2^-112 of its value. */
enum { HALF_SIGN = 0x8000, HALF_EXPONENT = 0x7c00, HALF_SHIFT = 13, BFLOAT16_SHIFT = 16 };
#define HALF_RATIO 0x1p112

static inline size_t number_size(number_type type)
{
    return type == NUMBER_DOUBLE ? sizeof(double) : type == NUMBER_FLOAT ? sizeof(float) : sizeof(uint16_t);
}

static inline double widen_number(number_type type, uint16_t bits)
{
    if (type == NUMBER_BFLOAT16)
        return (float_bits){(uint32_t)bits << BFLOAT16_SHIFT}.value;
    if ((bits & HALF_EXPONENT) == HALF_EXPONENT)
        return NAN; /* or infinite, which is as wrong */
    return (float_bits){(uint32_t)(bits & ~HALF_SIGN) << HALF_SHIFT}.value *
           (bits & HALF_SIGN ? -HALF_RATIO : HALF_RATIO);
}

/* Rounds to the nearest, with ties away from zero. `x` is within the type's range. */
static inline uint16_t narrow_number(number_type type, double x)
{
    const int shift = type == NUMBER_HALF ? HALF_SHIFT : BFLOAT16_SHIFT;
    const float_bits magnitude = {.value = (float)(fabs(x) / (type == NUMBER_HALF ? HALF_RATIO : 1))};
    return (uint16_t)((magnitude.bits + (1U << (shift - 1))) >> shift | (x < 0 ? HALF_SIGN : 0));
}

static inline double number_at(const void *array, number_type type, int64_t index)
{
    if (type == NUMBER_DOUBLE)
        return ((const double *)array)[index];
    return type == NUMBER_FLOAT ? ((const float *)array)[index] : widen_number(type, ((const uint16_t *)array)[index]);
}

static inline void set_number(void *array, number_type type, int64_t index, double x)
{
    if (type == NUMBER_DOUBLE)
        ((double *)array)[index] = x;
    else if (type == NUMBER_FLOAT)
        ((float *)array)[index] = (float)x;
    else
        ((uint16_t *)array)[index] = narrow_number(type, x);
}

static inline double round_number(number_type type, double x)
{
    return type == NUMBER_DOUBLE ? x : type == NUMBER_FLOAT ? (float)x : widen_number(type, narrow_number(type, x));
}

#endif
