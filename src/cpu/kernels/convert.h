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

INLINE void load_row(const char *from, const patch *p, const load_conversion *how, const char *window,
                     real *restrict to)
{
    const real weight[2] = {(real)how->weight[0], (real)how->weight[1]};
    const int staged_parts = how->real ? 1 : 2;

    for (ptrdiff_t j = 0; j < p->count; j++) {
        UNROLLED
        for (int part = 0; part < staged_parts; part++) {
            real x = 0;

            if (part < how->parts)
                x = read_number(from + j * p->stride + part * p->imaginary, how->type, how->zero) * weight[part];
            if (window)
                x *= ((const real *)(window + j * how->window_stride))[part];
            to[staged_parts * j + part] = x;
        }
    }
}

INLINE void load_rows(patch p, load_conversion how)
{
    for (ptrdiff_t row = 0; row < p.rows; row++, p.data += p.pitch, p.staging += p.staging_pitch) {
        if (how.window)
            load_row(p.data, &p, &how, how.window + row * how.window_pitch, (real *)p.staging);
        else
            load_row(p.data, &p, &how, NULL, (real *)p.staging);
    }
}

INLINE void load_contiguous(patch p, load_conversion how, int parts, ptrdiff_t stride, ptrdiff_t imaginary)
{
    p.stride = stride;
    p.imaginary = imaginary;
    how.parts = parts;
    how.window_stride = how.real ? REAL_BYTES : COMPLEX_BYTES;
    load_rows(p, how);
}

INLINE void load_type(patch p, load_conversion how, scalar_type type, ptrdiff_t bytes)
{
    const bool packed_window = !how.window || how.window_stride == (how.real ? REAL_BYTES : COMPLEX_BYTES);
    const bool floating = type == SCALAR_REAL;

    how.type = type;
    if (how.real && packed_window && p.stride == bytes)
        load_contiguous(p, how, 1, bytes, 0);
    else if (how.real)
        load_rows(p, how);
    else if (packed_window && how.parts == 2 && p.stride == 2 * bytes && p.imaginary == bytes)
        load_contiguous(p, how, 2, 2 * bytes, bytes);
    else if (packed_window && how.parts == 1 && p.stride == bytes)
        load_contiguous(p, how, 1, bytes, 0);
    else if (packed_window && floating && how.parts == 2 && p.stride == bytes)
        load_contiguous(p, how, 2, bytes, p.imaginary);
    else if (packed_window && floating && how.parts == 2)
        load_contiguous(p, how, 2, p.stride, p.imaginary);
    else
        load_rows(p, how);
}

static void load_patch(const patch *p, const load_conversion *how)
{
    if (how->parts == 0) {
        for (ptrdiff_t row = 0; row < p->rows; row++)
            memset(p->staging + row * p->staging_pitch, 0,
                   (size_t)(p->count * (how->real ? REAL_BYTES : COMPLEX_BYTES)));
        return;
    }
    switch (how->type) {
    case SCALAR_INT8:
        load_type(*p, *how, SCALAR_INT8, sizeof(int8_t));
        break;
    case SCALAR_UINT8:
        load_type(*p, *how, SCALAR_UINT8, sizeof(uint8_t));
        break;
    case SCALAR_INT16:
        load_type(*p, *how, SCALAR_INT16, sizeof(int16_t));
        break;
    case SCALAR_UINT16:
        load_type(*p, *how, SCALAR_UINT16, sizeof(uint16_t));
        break;
    case SCALAR_INT32:
        load_type(*p, *how, SCALAR_INT32, sizeof(int32_t));
        break;
    default:
        load_type(*p, *how, SCALAR_REAL, REAL_BYTES);
        break;
    }
}

INLINE real output_of(real re, real im, store_conversion how)
{
    switch (how.form) {
    case FORM_POWER:
        return re * re + im * im;
    case FORM_DECIBELS:
        return decibels(re, im, how.gain);
    case FORM_SUM:
        return re + im;
    case FORM_DIFFERENCE:
        return re - im;
    default:
        return re;
    }
}

INLINE void store_row(const real *restrict from, ptrdiff_t count, store_conversion how, char *to, ptrdiff_t stride,
                      ptrdiff_t imaginary)
{
    for (ptrdiff_t j = 0; j < count; j++) {
        *(real *)(to + j * stride) = how.form == FORM_REAL ? from[j] : output_of(from[2 * j], from[2 * j + 1], how);
        if (how.form == FORM_COMPLEX)
            *(real *)(to + j * stride + imaginary) = from[2 * j + 1];
    }
}

INLINE void store_rows(patch p, store_conversion how, ptrdiff_t stride, ptrdiff_t imaginary)
{
    for (ptrdiff_t row = 0; row < p.rows; row++)
        store_row((const real *)(p.staging + row * p.staging_pitch), p.count, how, p.data + row * p.pitch, stride,
                  imaginary);
}

INLINE void store_form(patch p, store_conversion how, output_form form)
{
    how.form = form;
    if (how.form == FORM_COMPLEX && p.stride == COMPLEX_BYTES && p.imaginary == REAL_BYTES)
        store_rows(p, how, COMPLEX_BYTES, REAL_BYTES);
    else if (how.form == FORM_COMPLEX && p.imaginary == REAL_BYTES)
        store_rows(p, how, p.stride, REAL_BYTES);
    else if (p.stride == REAL_BYTES)
        store_rows(p, how, REAL_BYTES, p.imaginary);
    else if (how.form == FORM_DIFFERENCE && p.stride == -REAL_BYTES)
        store_rows(p, how, -REAL_BYTES, 0);
    else
        store_rows(p, how, p.stride, p.imaginary);
}

static void store_patch(const patch *p, store_conversion how)
{
    switch (how.form) {
    case FORM_POWER:
        store_form(*p, how, FORM_POWER);
        break;
    case FORM_DECIBELS:
        store_form(*p, how, FORM_DECIBELS);
        break;
    case FORM_SUM:
        store_form(*p, how, FORM_SUM);
        break;
    case FORM_DIFFERENCE:
        store_form(*p, how, FORM_DIFFERENCE);
        break;
    case FORM_REAL:
        store_form(*p, how, FORM_REAL);
        break;
    default:
        store_form(*p, how, FORM_COMPLEX);
        break;
    }
}

static void mix_parts(const patch *p, double a, double b, double c)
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
