/* From packed numbers to a caller's. */
#ifndef BRIM_CPU_KERNELS_STORE_H
#define BRIM_CPU_KERNELS_STORE_H

#include "core/integers.h"
#include "cpu/kernels/bundles.h"
#include "cpu/kernels/decibels.h"
#include "cpu/kernels/narrow.h"
#include "cpu/kernels/power.h"

#include <string.h>

INLINE void store_scalars(const patch *p, scalar_type type, ptrdiff_t first)
{
    const vector x = load_vector(p->staging + first * REAL_BYTES);

    if (is_narrow(type))
        *(narrow_vector *)(p->data + first * NARROW_BYTES) = narrowed(type, x);
    else
        store_vector(p->data + first * REAL_BYTES, x);
}

/* Where the caller's scalars are adjacent, a vector at a time, of which the last steps back. */
INLINE void store_adjacent(patch p, ptrdiff_t scalars, scalar_type type)
{
    for (; p.rows > 0; p.rows--, p.data += p.pitch, p.staging += p.staging_pitch) {
#pragma GCC unroll 2
        for (ptrdiff_t j = 0; j < scalars - PARTS; j += PARTS)
            store_scalars(&p, type, j);
        store_scalars(&p, type, scalars - PARTS);
    }
}

INLINE void store_split(patch p)
{
    for (ptrdiff_t row = 0; row < p.rows; row++, p.data += p.pitch, p.staging += p.staging_pitch) {
        for (ptrdiff_t next = 0; next < p.count; next += PARTS) {
            const ptrdiff_t j = next < p.count - PARTS ? next : p.count - PARTS;
            vector x[2];

            load_bundles(p.staging + j * COMPLEX_BYTES, 2, x);
            store_vector(p.data + j * REAL_BYTES, x[0]);
            store_vector(p.data + j * REAL_BYTES + p.imaginary, x[1]);
        }
    }
}

INLINE void store_backwards(patch p)
{
    const ptrdiff_t bytes = p.count * COMPLEX_BYTES;

    for (; p.rows > 0; p.rows--, p.data += p.pitch, p.staging += p.staging_pitch) {
        for (ptrdiff_t next = 0; next < bytes; next += VECTOR_BYTES) {
            const ptrdiff_t at = run_start(next, VECTOR_BYTES, bytes);

            store_vector(p.data - at + COMPLEX_BYTES - VECTOR_BYTES, reversed(load_vector(p.staging + at)));
        }
    }
}

INLINE void write_number(char *to, real x, scalar_type type)
{
    if (is_narrow(type))
        *(uint16_t *)to = narrowed(type, splat(x))[0];
    else
        *(real *)to = x;
}

INLINE void store_number_at(char *to, const real *from, int parts, ptrdiff_t imaginary, scalar_type type)
{
    if (!is_narrow(type) && parts == 2 && imaginary == REAL_BYTES) {
        memcpy(to, from, COMPLEX_BYTES);
        return;
    }
    write_number(to, from[0], type);
    if (parts == 2)
        write_number(to + imaginary, from[1], type);
}

/* Four numbers at a time, or the loop would take longer than they do. */
INLINE void store_scattered(patch p, int parts, ptrdiff_t imaginary, scalar_type type)
{
    for (; p.rows > 0; p.rows--, p.data += p.pitch, p.staging += p.staging_pitch) {
        const real *from = (const real *)p.staging;
        char *to = p.data;
        ptrdiff_t left = p.count;

        for (; !is_narrow(type) && left >= 4; left -= 4, from += (ptrdiff_t)4 * parts, to = opaque(to + 4 * p.stride)) {
            UNROLLED
            for (ptrdiff_t j = 0; j < 4; j++)
                store_number_at(to + j * p.stride, from + j * parts, parts, imaginary, type);
        }
        for (; left > 0; left--, from += parts, to = opaque(to + p.stride))
            store_number_at(to, from, parts, imaginary, type);
    }
}

INLINE void store_type(const patch *p, int parts, scalar_type type)
{
    if (has_adjacent_scalars(p, parts, is_narrow(type) ? NARROW_BYTES : REAL_BYTES) && p->count * parts >= PARTS)
        store_adjacent(*p, p->count * parts, type);
    else if (!is_narrow(type) && parts == 2 && p->stride == REAL_BYTES && p->count >= PARTS)
        store_split(*p);
    else if (!is_narrow(type) && parts == 2 && p->stride == -COMPLEX_BYTES && p->imaginary == REAL_BYTES &&
             p->count >= LANES)
        store_backwards(*p);
    else if (parts == 1)
        store_scattered(*p, 1, 0, type);
    else if (!is_narrow(type) && p->imaginary == REAL_BYTES)
        store_scattered(*p, 2, REAL_BYTES, type);
    else
        store_scattered(*p, 2, p->imaginary, type);
}

/* The staged numbers as they are, which have one part or two. */
static void store_parts(const patch *p, int parts, scalar_type type)
{
    if (!is_narrow(type))
        store_type(p, parts, SCALAR_FLOAT);
    else if (type == SCALAR_HALF)
        store_type(p, parts, SCALAR_HALF);
    else
        store_type(p, parts, SCALAR_BFLOAT16);
}

/* The loop is plain, so that the compiler can use vectors. */
INLINE void decibel_row(const real *restrict from, ptrdiff_t count, wide_real gain, real *to)
{
    for (ptrdiff_t j = 0; j < count; j++)
        to[j] = decibels(from[2 * j], from[2 * j + 1], gain);
}

INLINE void square_vectors(const char *from, char *to)
{
    store_vector(to, powers(load_vector(from), load_vector(from + VECTOR_BYTES)));
}

/* The last vector steps back, where the compiler's own loop would finish a number at a time. */
static inline void row_power(const char *from, char *to, const void *factors, ptrdiff_t bytes)
{
    const ptrdiff_t last = bytes / 2 - VECTOR_BYTES;

    (void)factors;
#pragma GCC unroll 2
    for (ptrdiff_t at = 0; at < last; at += VECTOR_BYTES)
        square_vectors(from + 2 * at, to + at);
    square_vectors(from + 2 * last, to + last);
}

/* Of each staged number: its power if it `squares`, or else re + sign * im. The reals are `step` apart, 1 or -1. */
INLINE void reduce_vectors(patch p, bool squares, real sign, int step)
{
    for (; p.rows > 0; p.rows--, p.data += p.pitch, p.staging += p.staging_pitch) {
        for (ptrdiff_t next = 0; next < p.count; next += PARTS) {
            const ptrdiff_t j = run_start(next, PARTS, p.count);
            const char *from = p.staging + j * COMPLEX_BYTES;
            vector x[2];

            load_bundles(from, 2, x);
            x[0] = squares ? powers(load_vector(from), load_vector(from + VECTOR_BYTES)) : x[0] + x[1] * sign;
            store_bundles(p.data + j * step * REAL_BYTES, step, x);
        }
    }
}

INLINE void reduce_rows(patch p, bool squares, real sign)
{
    if (p.count >= PARTS && p.stride == REAL_BYTES && squares) {
        for (ptrdiff_t row = 0; row < p.rows; row++)
            row_power(p.staging + row * p.staging_pitch, p.data + row * p.pitch, NULL, p.count * COMPLEX_BYTES);
        return;
    }
    if (p.count >= PARTS && p.stride == REAL_BYTES) {
        reduce_vectors(p, squares, sign, 1);
        return;
    }
    if (p.count >= PARTS && p.stride == -REAL_BYTES) {
        reduce_vectors(p, squares, sign, -1);
        return;
    }
    for (; p.rows > 0; p.rows--, p.data += p.pitch, p.staging += p.staging_pitch) {
        char *to = p.data;

        for (const real *x = (const real *)p.staging, *end = x + 2 * p.count; x < end;
             x += 2, to = opaque(to + p.stride))
            *(real *)to = squares ? x[0] * x[0] + x[1] * x[1] : x[0] + x[1] * sign;
    }
}

/* A real for each staged complex number. Decibels must be adjacent. */
__attribute__((noinline)) static void store_reduced(const patch *p, store_conversion how)
{
    if (how.form == FORM_DECIBELS)
        for (ptrdiff_t row = 0; row < p->rows; row++)
            decibel_row((const real *)(p->staging + row * p->staging_pitch), p->count, how.gain,
                        (real *)(p->data + row * p->pitch));
    else if (how.form == FORM_POWER)
        reduce_rows(*p, true, 0);
    else
        reduce_rows(*p, false, how.form == FORM_SUM ? 1 : -1);
}

enum { REDUCED_PIECE = 256 };

/* How many rows a piece takes as one. The compiler's loop would finish each short one a number at a time. */
static inline ptrdiff_t rows_in_piece(const patch *p)
{
    return p->count <= REDUCED_PIECE / 4 && p->staging_pitch == p->count * COMPLEX_BYTES ? REDUCED_PIECE / p->count : 1;
}

/* Any other layout or type, by way of adjacent reals. */
static void store_reduced_pieces(const patch *p, store_conversion how)
{
    const ptrdiff_t most_rows = rows_in_piece(p);
    real reals[REDUCED_PIECE];

    for (ptrdiff_t row = 0; row < p->rows; row += most_rows) {
        for (ptrdiff_t first = 0; first < p->count; first += REDUCED_PIECE) {
            const ptrdiff_t rows = min64(most_rows, p->rows - row);
            const ptrdiff_t count = min64(REDUCED_PIECE, p->count - first);

            store_reduced(&(patch){(char *)reals, REAL_BYTES, .count = rows * count, .rows = 1,
                                   .staging = p->staging + row * p->staging_pitch + first * COMPLEX_BYTES},
                          how);
            store_parts(&(patch){p->data + row * p->pitch + first * p->stride, p->stride, .pitch = p->pitch,
                                 .count = count, .rows = rows, .staging = (char *)reals,
                                 .staging_pitch = count * REAL_BYTES},
                        1, how.type);
        }
    }
}

static void store_patch(const patch *p, store_conversion how)
{
    if (how.form == FORM_COMPLEX || how.form == FORM_REAL)
        store_parts(p, how.form == FORM_REAL ? 1 : 2, how.type);
    else if (is_narrow(how.type) ||
             (how.form == FORM_DECIBELS && (p->stride != REAL_BYTES || (p->rows > 1 && rows_in_piece(p) > 1))))
        store_reduced_pieces(p, how);
    else
        store_reduced(p, how);
}

typedef enum mixture { MIX_CONJUGATE, MIX_SUM, MIX_DIFFERENCE } mixture;

INLINE vector mixed(vector x, mixture how)
{
    if (how == MIX_CONJUGATE)
        return x * minus_plus(-1);
    return SHUFFLE(how == MIX_SUM ? x + swapped(x) : x - swapped(x), splat(0), FIRST_PARTS);
}

/* A row's last vector may overlap the one before it, so it is read first. */
INLINE void mix_rows(patch p, mixture how)
{
    const ptrdiff_t last = (p.count - LANES) * COMPLEX_BYTES;

    for (; last >= 0 && p.rows > 0; p.rows--, p.staging += p.staging_pitch) {
        const vector end = mixed(load_vector(p.staging + last), how);

        for (ptrdiff_t at = 0; at < last; at += VECTOR_BYTES)
            store_vector(p.staging + at, mixed(load_vector(p.staging + at), how));
        store_vector(p.staging + last, end);
    }
    for (; p.rows > 0; p.rows--, p.staging += p.staging_pitch) {
        for (char *at = p.staging; at < p.staging + p.count * COMPLEX_BYTES; at += COMPLEX_BYTES) {
            const vector x = mixed(load_number(at), how);

            memcpy(at, &x, COMPLEX_BYTES);
        }
    }
}

static void conjugate_staged(const patch *p)
{
    mix_rows(*p, MIX_CONJUGATE);
}

static void make_hartley(const patch *p, bool conjugates)
{
    if (conjugates)
        mix_rows(*p, MIX_SUM);
    else
        mix_rows(*p, MIX_DIFFERENCE);
}

static void add_staged(const patch *p, ptrdiff_t distance)
{
    const ptrdiff_t parts = 2 * p->count;

    for (ptrdiff_t row = 0; row < p->rows; row++) {
        real *x = (real *)(p->staging + row * p->staging_pitch);
        const real *other = (const real *)(p->staging + row * p->staging_pitch + distance);

        for (ptrdiff_t j = 0; j < parts; j++)
            x[j] += other[j];
    }
}

#endif
