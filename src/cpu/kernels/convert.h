/* Between a caller's numbers and packed complex ones. The loops are plain, and each layout that is worth vectors
 * reaches them with constant strides, so that the compiler can use them. */
#ifndef BRIM_CPU_KERNELS_CONVERT_H
#define BRIM_CPU_KERNELS_CONVERT_H

#include "cpu/kernels/decibels.h"
#include "cpu/kernels/vector.h"

#include <string.h>

#define SCALAR_REAL (REAL_BYTES == 4 ? SCALAR_FLOAT : SCALAR_DOUBLE)

INLINE real read_number(const char *from, scalar_type type, double zero)
{
    switch (type) {
    case SCALAR_INT8:
        return (real)(*(const int8_t *)from) - (real)zero;
    case SCALAR_UINT8:
        return (real)(*(const uint8_t *)from) - (real)zero;
    case SCALAR_INT16:
        return (real)(*(const int16_t *)from) - (real)zero;
    case SCALAR_UINT16:
        return (real)(*(const uint16_t *)from) - (real)zero;
    case SCALAR_INT32:
        return (real)((double)*(const int32_t *)from - zero);
    default:
        return *(const real *)from;
    }
}

INLINE void import_row(const char *from, const patch *p, const intake *how, const char *window, real *restrict to)
{
    const real weight[2] = {(real)how->weight[0], (real)how->weight[1]};

    for (ptrdiff_t j = 0; j < p->count; j++) {
        UNROLLED
        for (int part = 0; part < 2; part++) {
            real x = 0;

            if (part < how->parts)
                x = read_number(from + j * p->stride + part * p->imaginary, how->type, how->zero) * weight[part];
            if (window)
                x *= ((const real *)(window + j * how->window_stride))[part];
            to[2 * j + part] = x;
        }
    }
}

INLINE void import_rows(patch p, intake how)
{
    for (ptrdiff_t row = 0; row < p.rows; row++, p.data += p.pitch, p.staging += p.staging_pitch) {
        if (how.window)
            import_row(p.data, &p, &how, how.window + row * how.window_pitch, (real *)p.staging);
        else
            import_row(p.data, &p, &how, NULL, (real *)p.staging);
    }
}

INLINE void import_contiguous(patch p, intake how, int parts, ptrdiff_t stride, ptrdiff_t imaginary)
{
    p.stride = stride;
    p.imaginary = imaginary;
    how.parts = parts;
    how.window_stride = COMPLEX_BYTES;
    import_rows(p, how);
}

INLINE void import_type(patch p, intake how, scalar_type type, ptrdiff_t bytes)
{
    const bool packed_window = !how.window || how.window_stride == COMPLEX_BYTES;
    const bool floating = type == SCALAR_REAL;

    how.type = type;
    if (packed_window && how.parts == 2 && p.stride == 2 * bytes && p.imaginary == bytes)
        import_contiguous(p, how, 2, 2 * bytes, bytes);
    else if (packed_window && how.parts == 1 && p.stride == bytes)
        import_contiguous(p, how, 1, bytes, 0);
    else if (packed_window && floating && how.parts == 2 && p.stride == bytes)
        import_contiguous(p, how, 2, bytes, p.imaginary);
    else if (packed_window && floating && how.parts == 2)
        import_contiguous(p, how, 2, p.stride, p.imaginary);
    else
        import_rows(p, how);
}

static void import_patch(const patch *p, const intake *how)
{
    if (how->parts == 0) {
        for (ptrdiff_t row = 0; row < p->rows; row++)
            memset(p->staging + row * p->staging_pitch, 0, (size_t)(p->count * COMPLEX_BYTES));
        return;
    }
    switch (how->type) {
    case SCALAR_INT8:
        import_type(*p, *how, SCALAR_INT8, sizeof(int8_t));
        break;
    case SCALAR_UINT8:
        import_type(*p, *how, SCALAR_UINT8, sizeof(uint8_t));
        break;
    case SCALAR_INT16:
        import_type(*p, *how, SCALAR_INT16, sizeof(int16_t));
        break;
    case SCALAR_UINT16:
        import_type(*p, *how, SCALAR_UINT16, sizeof(uint16_t));
        break;
    case SCALAR_INT32:
        import_type(*p, *how, SCALAR_INT32, sizeof(int32_t));
        break;
    default:
        import_type(*p, *how, SCALAR_REAL, REAL_BYTES);
        break;
    }
}

INLINE real yield_of(real re, real im, yield what, wide_factor gain)
{
    switch (what) {
    case YIELD_POWER:
        return re * re + im * im;
    case YIELD_DECIBELS:
        return decibels(re, im, gain);
    case YIELD_SUM:
        return re + im;
    case YIELD_DIFFERENCE:
        return re - im;
    default:
        return re;
    }
}

INLINE void export_row(const real *restrict from, ptrdiff_t count, yield what, wide_factor gain, char *to,
                       ptrdiff_t stride, ptrdiff_t imaginary)
{
    for (ptrdiff_t j = 0; j < count; j++) {
        *(real *)(to + j * stride) = yield_of(from[2 * j], from[2 * j + 1], what, gain);
        if (what == YIELD_BOTH)
            *(real *)(to + j * stride + imaginary) = from[2 * j + 1];
    }
}

INLINE void export_rows(patch p, yield what, wide_factor gain, ptrdiff_t stride, ptrdiff_t imaginary)
{
    for (ptrdiff_t row = 0; row < p.rows; row++)
        export_row((const real *)(p.staging + row * p.staging_pitch), p.count, what, gain, p.data + row * p.pitch,
                   stride, imaginary);
}

INLINE void export_yield(patch p, yield what, wide_factor gain)
{
    if (what == YIELD_BOTH && p.stride == COMPLEX_BYTES && p.imaginary == REAL_BYTES)
        export_rows(p, what, gain, COMPLEX_BYTES, REAL_BYTES);
    else if (what == YIELD_BOTH && p.imaginary == REAL_BYTES)
        export_rows(p, what, gain, p.stride, REAL_BYTES);
    else if (p.stride == REAL_BYTES)
        export_rows(p, what, gain, REAL_BYTES, p.imaginary);
    else if (what == YIELD_DIFFERENCE && p.stride == -REAL_BYTES)
        export_rows(p, what, gain, -REAL_BYTES, 0);
    else
        export_rows(p, what, gain, p.stride, p.imaginary);
}

static void export_patch(const patch *p, yield what, wide_factor gain)
{
    switch (what) {
    case YIELD_POWER:
        export_yield(*p, YIELD_POWER, gain);
        break;
    case YIELD_DECIBELS:
        export_yield(*p, YIELD_DECIBELS, gain);
        break;
    case YIELD_SUM:
        export_yield(*p, YIELD_SUM, gain);
        break;
    case YIELD_DIFFERENCE:
        export_yield(*p, YIELD_DIFFERENCE, gain);
        break;
    default:
        export_yield(*p, YIELD_BOTH, gain);
        break;
    }
}

static void shear_patch(const patch *p, double a, double b, double c)
{
    const ptrdiff_t count = p->count;

    for (ptrdiff_t row = 0; row < p->rows; row++) {
        real *x = (real *)(p->staging + row * p->staging_pitch);

        for (ptrdiff_t j = 0; j < count; j++) {
            const real re = (real)a * x[2 * j];
            const real im = x[2 * j + 1];

            x[2 * j] = b != 0 ? re + (real)b * im : re;
            x[2 * j + 1] = (real)c * im;
        }
    }
}

#endif
