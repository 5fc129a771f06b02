/* Between a caller's numbers and packed complex ones. The loops are plain, and each layout that is worth vectors
 * reaches them with constant strides, so that the compiler can use them. */
#ifndef BRIM_CPU_KERNELS_CONVERT_H
#define BRIM_CPU_KERNELS_CONVERT_H

#include "cpu/kernels/vector.h"

#include <math.h>
#include <string.h>

INLINE real read_number(const char *from, brim_input type, double zero)
{
    switch (type) {
    case BRIM_INPUT_INT8:
        return (real)(*(const int8_t *)from) - (real)zero;
    case BRIM_INPUT_UINT8:
        return (real)(*(const uint8_t *)from) - (real)zero;
    case BRIM_INPUT_INT16:
        return (real)(*(const int16_t *)from) - (real)zero;
    case BRIM_INPUT_UINT16:
        return (real)(*(const uint16_t *)from) - (real)zero;
    case BRIM_INPUT_INT32:
        return (real)((double)*(const int32_t *)from - zero);
    default:
        return *(const real *)from;
    }
}

INLINE void import_numbers(strand from, intake how, real *restrict to)
{
    const real weight[2] = {(real)how.weight[0], (real)how.weight[1]};

    for (ptrdiff_t j = 0; j < from.count; j++) {
        UNROLLED
        for (int part = 0; part < 2; part++) {
            real x = 0;

            if (part < how.parts)
                x = read_number(from.data + j * from.stride + part * from.imaginary, how.type, how.zero) * weight[part];
            if (how.window)
                x *= ((const real *)(how.window + j * how.window_stride))[part];
            to[2 * j + part] = x;
        }
    }
}

INLINE void import_contiguous(strand from, intake how, real *to, int parts, ptrdiff_t stride, ptrdiff_t imaginary)
{
    from.stride = stride;
    from.imaginary = imaginary;
    how.parts = parts;
    how.window_stride = COMPLEX_BYTES;
    if (how.window) {
        import_numbers(from, how, to);
    } else {
        how.window = NULL;
        import_numbers(from, how, to);
    }
}

INLINE void import_type(strand from, intake how, real *to, brim_input type, ptrdiff_t bytes)
{
    const bool packed_window = !how.window || how.window_stride == COMPLEX_BYTES;

    how.type = type;
    if (packed_window && how.parts == 2 && from.stride == 2 * bytes && from.imaginary == bytes)
        import_contiguous(from, how, to, 2, 2 * bytes, bytes);
    else if (packed_window && how.parts == 1 && from.stride == bytes)
        import_contiguous(from, how, to, 1, bytes, 0);
    else if (packed_window && type == BRIM_INPUT_FLOATING && from.stride == bytes)
        import_contiguous(from, how, to, 2, bytes, from.imaginary);
    else
        import_numbers(from, how, to);
}

static void import_strand(const strand *from, const intake *how, char *to)
{
    if (how->parts == 0) {
        memset(to, 0, (size_t)(from->count * COMPLEX_BYTES));
        return;
    }
    switch (how->type) {
    case BRIM_INPUT_INT8:
        import_type(*from, *how, (real *)to, BRIM_INPUT_INT8, sizeof(int8_t));
        break;
    case BRIM_INPUT_UINT8:
        import_type(*from, *how, (real *)to, BRIM_INPUT_UINT8, sizeof(uint8_t));
        break;
    case BRIM_INPUT_INT16:
        import_type(*from, *how, (real *)to, BRIM_INPUT_INT16, sizeof(int16_t));
        break;
    case BRIM_INPUT_UINT16:
        import_type(*from, *how, (real *)to, BRIM_INPUT_UINT16, sizeof(uint16_t));
        break;
    case BRIM_INPUT_INT32:
        import_type(*from, *how, (real *)to, BRIM_INPUT_INT32, sizeof(int32_t));
        break;
    default:
        import_type(*from, *how, (real *)to, BRIM_INPUT_FLOATING, REAL_BYTES);
        break;
    }
}

INLINE real yield_of(real re, real im, yield what)
{
    switch (what) {
    case YIELD_POWER:
        return re * re + im * im;
    case YIELD_DECIBELS:
        return 10 * BY_PRECISION(log10f, log10)(re * re + im * im);
    case YIELD_SUM:
        return re + im;
    case YIELD_DIFFERENCE:
        return re - im;
    default:
        return re;
    }
}

INLINE void export_numbers(const real *restrict from, yield what, strand to, ptrdiff_t stride, ptrdiff_t imaginary)
{
    for (ptrdiff_t j = 0; j < to.count; j++) {
        *(real *)(to.data + j * stride) = yield_of(from[2 * j], from[2 * j + 1], what);
        if (what == YIELD_BOTH)
            *(real *)(to.data + j * stride + imaginary) = from[2 * j + 1];
    }
}

INLINE void export_yield(const real *from, yield what, strand to)
{
    if (what == YIELD_BOTH && to.stride == COMPLEX_BYTES && to.imaginary == REAL_BYTES)
        export_numbers(from, what, to, COMPLEX_BYTES, REAL_BYTES);
    else if (to.stride == REAL_BYTES)
        export_numbers(from, what, to, REAL_BYTES, to.imaginary);
    else if (what == YIELD_DIFFERENCE && to.stride == -REAL_BYTES)
        export_numbers(from, what, to, -REAL_BYTES, 0);
    else
        export_numbers(from, what, to, to.stride, to.imaginary);
}

static void export_strand(const char *from, yield what, const strand *to)
{
    switch (what) {
    case YIELD_POWER:
        export_yield((const real *)from, YIELD_POWER, *to);
        break;
    case YIELD_DECIBELS:
        export_yield((const real *)from, YIELD_DECIBELS, *to);
        break;
    case YIELD_SUM:
        export_yield((const real *)from, YIELD_SUM, *to);
        break;
    case YIELD_DIFFERENCE:
        export_yield((const real *)from, YIELD_DIFFERENCE, *to);
        break;
    default:
        export_yield((const real *)from, YIELD_BOTH, *to);
        break;
    }
}

static void shear_numbers(char *numbers, ptrdiff_t count, int b, int c)
{
    real *x = (real *)numbers;

    for (ptrdiff_t j = 0; j < count; j++) {
        const real im = x[2 * j + 1];

        x[2 * j] += b ? (real)b * im : 0;
        x[2 * j + 1] = (real)c * im;
    }
}

#endif
