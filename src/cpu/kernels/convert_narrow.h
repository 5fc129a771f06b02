/* Loads and stores patches of any scalars. Halves and bfloat16s go by way of floats, a piece of a row at a time. */
#ifndef BRIM_CPU_KERNELS_CONVERT_NARROW_H
#define BRIM_CPU_KERNELS_CONVERT_NARROW_H

#include "cpu/kernels/convert.h"
#include "cpu/kernels/narrow.h"

enum { NARROW_BYTES = sizeof(uint16_t), PIECE_NUMBERS = 256 };

INLINE bool is_narrow(scalar_type type)
{
    return REAL_BYTES == sizeof(float) && (type == SCALAR_HALF || type == SCALAR_BFLOAT16);
}

INLINE bool has_adjacent_scalars(const patch *p, int parts)
{
    return p->stride == (ptrdiff_t)parts * NARROW_BYTES && (parts == 1 || p->imaginary == NARROW_BYTES);
}

INLINE uint16_t *scalar_of(const patch *p, ptrdiff_t index, int parts)
{
    return (uint16_t *)(p->data + index / parts * p->stride + index % parts * p->imaginary);
}

/* Numbers from `first` on of one row. */
INLINE patch piece_of(const patch *p, ptrdiff_t row, ptrdiff_t first, ptrdiff_t staged_bytes)
{
    return (patch){.data = p->data + row * p->pitch + first * p->stride,
                   .stride = p->stride,
                   .imaginary = p->imaginary,
                   .count = p->count - first < PIECE_NUMBERS ? p->count - first : PIECE_NUMBERS,
                   .rows = 1,
                   .staging = p->staging + row * p->staging_pitch + first * staged_bytes};
}

/* The same piece, with `floats` for its data. */
INLINE patch as_floats(patch piece, real *floats, int parts)
{
    piece.data = (char *)floats;
    piece.stride = (ptrdiff_t)parts * REAL_BYTES;
    piece.imaginary = REAL_BYTES;
    return piece;
}

INLINE void widen_piece(const patch *piece, scalar_type type, int parts, real *to)
{
    const bool adjacent = has_adjacent_scalars(piece, parts);
    uint16_t gathered[2 * PIECE_NUMBERS];

    for (ptrdiff_t j = 0; !adjacent && j < piece->count; j++)
        for (int part = 0; part < parts; part++)
            gathered[j * parts + part] = *scalar_of(piece, j * parts + part, parts);
    widen(type, adjacent ? (const uint16_t *)piece->data : gathered, to, piece->count * parts);
}

INLINE void load_narrow(const patch p, const load_conversion *how, int parts)
{
    const ptrdiff_t staged_bytes = how->real ? REAL_BYTES : COMPLEX_BYTES;
    const bool only_widens =
        !how->window && how->weight[0] == 1 && how->weight[1] == 1 && (ptrdiff_t)parts * REAL_BYTES == staged_bytes;
    real floats[2 * PIECE_NUMBERS];

    for (ptrdiff_t row = 0; row < p.rows; row++) {
        for (ptrdiff_t first = 0; first < p.count; first += PIECE_NUMBERS) {
            const patch piece = piece_of(&p, row, first, staged_bytes);

            widen_piece(&piece, how->type, parts, only_widens ? (real *)piece.staging : floats);
            if (only_widens)
                continue;

            const patch widened = as_floats(piece, floats, parts);
            load_conversion rest = *how;

            rest.type = SCALAR_REAL;
            rest.window = how->window ? how->window + row * how->window_pitch + first * how->window_stride : NULL;
            load_patch(&widened, &rest);
        }
    }
}

static void load_any_patch(const patch *p, const load_conversion *how)
{
    if (!is_narrow(how->type) || how->parts == 0)
        load_patch(p, how);
    else if (how->parts == 1)
        load_narrow(*p, how, 1);
    else
        load_narrow(*p, how, 2);
}

INLINE void narrow_piece(const patch *piece, scalar_type type, int parts, const real *from)
{
    const bool adjacent = has_adjacent_scalars(piece, parts);
    uint16_t narrowed[2 * PIECE_NUMBERS];

    narrow(type, from, adjacent ? (uint16_t *)piece->data : narrowed, piece->count * parts);
    for (ptrdiff_t j = 0; !adjacent && j < piece->count; j++)
        for (int part = 0; part < parts; part++)
            *scalar_of(piece, j * parts + part, parts) = narrowed[j * parts + part];
}

INLINE void store_narrow(const patch p, store_conversion how, int parts)
{
    const bool only_narrows = how.form == FORM_COMPLEX || how.form == FORM_REAL;
    real floats[PIECE_NUMBERS];

    for (ptrdiff_t row = 0; row < p.rows; row++) {
        for (ptrdiff_t first = 0; first < p.count; first += PIECE_NUMBERS) {
            const patch piece = piece_of(&p, row, first, how.form == FORM_REAL ? REAL_BYTES : COMPLEX_BYTES);
            const patch formed = as_floats(piece, floats, parts);

            if (!only_narrows)
                store_patch(&formed, how);
            narrow_piece(&piece, how.type, parts, only_narrows ? (const real *)piece.staging : floats);
        }
    }
}

static void store_any_patch(const patch *p, store_conversion how)
{
    if (!is_narrow(how.type))
        store_patch(p, how);
    else if (how.form == FORM_COMPLEX)
        store_narrow(*p, how, 2);
    else
        store_narrow(*p, how, 1);
}

#endif
