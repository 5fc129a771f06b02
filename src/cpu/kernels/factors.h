/* Multiplies rows of numbers by factors. A number rounds alike whether it is taken alone or in a vector. */
#ifndef BRIM_CPU_KERNELS_FACTORS_H
#define BRIM_CPU_KERNELS_FACTORS_H

#include "cpu/kernels/prefetch.h"
#include "cpu/kernels/tile_kernels.h"
#include "cpu/kernels/transpose.h"

#include <string.h>

/* Rows of a factor this far apart belong to an array that does not fit the nearer caches. */
enum { FAR_PITCH_BYTES = 16 << 10 };

#define FIRST_HALF_TWICE(i) ((i) / 2)
#define FIRST_PART_TWICE(i) ((i) & ~1)
#define SECOND_PART_TWICE(i) ((i) | 1)
#define PARTS_OF_EACH(i) ((i) % 2 * PARTS + (i))

/* One load, unlike load_multipliers(): factors are seldom aligned, and each load would take two cache lines. */
INLINE multiplier load_factors(const char *from)
{
    const vector x = loaded_once(load_vector(from));

    return (multiplier){SHUFFLE(x, x, FIRST_PART_TWICE), SHUFFLE(x, x, SECOND_PART_TWICE)};
}

/* Reads half a vector. */
INLINE vector load_doubled(const char *from)
{
    const vector x = CHUNKS == 2  ? load_chunks((const char *const[]){from, from})
                     : LANES == 2 ? load_number(from)
                                  : splat(*(const real *)from);

    return SHUFFLE(x, x, FIRST_HALF_TWICE);
}

/* `x` is `offset` bytes into its row, whose factors start at `row`. */
INLINE vector times_row(vector x, const char *row, ptrdiff_t offset, factor_layout layout)
{
    switch (layout) {
    case FACTOR_PARTS:
        return x * load_vector(row + offset);
    case FACTOR_DOUBLED:
        return x * load_doubled(row + (size_t)offset / 2);
    case FACTOR_COMPLEX:
        return product(loaded_once(x), load_factors(row + offset));
    case FACTOR_OF_CONJUGATES:
        return product(x * minus_plus(-1), load_factors(row + offset));
    default:
        return x;
    }
}

/* One element of a factor, in every lane. */
INLINE multiplier load_weight(const char *from, ptrdiff_t second, factor_layout layout)
{
    if (layout == FACTOR_COMPLEX)
        return load_multiplier(from);
    if (layout == FACTOR_NONE)
        return (multiplier){splat(1), splat(0)};

    const vector first = splat(*(const real *)from);
    const vector other = splat(*(const real *)(from + second));

    return (multiplier){SHUFFLE(first, other, PARTS_OF_EACH), splat(0)};
}

INLINE vector times_weight(vector x, multiplier weight, factor_layout layout)
{
    return layout == FACTOR_COMPLEX ? product(x, weight) : layout == FACTOR_NONE ? x : x * weight.re;
}

/* A row's last vector may overlap the one before it, so it is read first. */
INLINE void multiply_vectors(const product_rows *r, factor_layout layout, factor_layout across_layout)
{
    const ptrdiff_t last = r->bytes - VECTOR_BYTES;
    const ptrdiff_t next_tile = layout == FACTOR_NONE || r->along_pitch < FAR_PITCH_BYTES ? 0
                                : layout == FACTOR_DOUBLED                                ? r->bytes / 2
                                                                                          : r->bytes;
    const ptrdiff_t ahead = r->ahead;
    const ptrdiff_t along_ahead = r->along_ahead;
    const char *from = r->from;
    const char *along = r->along;
    const char *across = r->across;
    char *to = r->to;

    for (ptrdiff_t rows = r->rows; rows > 0; rows--, from += r->from_pitch, to += r->to_pitch) {
        const multiplier weight = load_weight(across, r->second, across_layout);
        const vector end = times_row(load_vector(from + last), along, last, layout);
        ptrdiff_t at = 0;

        /* The next tile's factors follow these, in more streams than the hardware would follow. */
        for (ptrdiff_t line = 0; line < next_tile; line += CACHE_LINE_BYTES)
            __builtin_prefetch(along + next_tile + line, 0, 2);
        for (; across_layout == FACTOR_NONE && layout != FACTOR_NONE && ahead != 0 && at < last; at += VECTOR_BYTES) {
            prefetch_line((uintptr_t)from + (uintptr_t)(at + ahead));
            prefetch_line((uintptr_t)along + (uintptr_t)(at + along_ahead) / (layout == FACTOR_DOUBLED ? 2 : 1));
            store_vector(to + at, times_row(load_vector(from + at), along, at, layout));
        }
#pragma GCC unroll 2
        for (; at < last; at += VECTOR_BYTES)
            store_vector(to + at,
                         times_weight(times_row(load_vector(from + at), along, at, layout), weight, across_layout));
        store_vector(to + last, times_weight(end, weight, across_layout));
        if (layout != FACTOR_NONE)
            along += r->along_pitch;
        if (across_layout != FACTOR_NONE)
            across += r->across_pitch;
    }
}

#define DEFINE_PRODUCT(along, across)                        \
    static void by_##along##_##across(const product_rows *r) \
    {                                                        \
        multiply_vectors(r, along, across);                  \
    }
#define DEFINE_ROW_PRODUCT(layout)                                                                             \
    static void row_by_##layout(const char *from, char *to, const void *factors, ptrdiff_t bytes)              \
    {                                                                                                          \
        multiply_vectors(&(product_rows){from, .to = to, .bytes = bytes, .rows = 1, .along = factors}, layout, \
                         FACTOR_NONE);                                                                         \
    }
#define DEFINE_PRODUCTS(layout) \
    DEFINE_ROW_PRODUCT(layout)  \
    DEFINE_PRODUCT(layout, FACTOR_NONE) DEFINE_PRODUCT(layout, FACTOR_PARTS) DEFINE_PRODUCT(layout, FACTOR_COMPLEX)
#define PRODUCTS_WITH(along)                                                             \
    {                                                                                    \
        by_##along##_FACTOR_NONE, by_##along##_FACTOR_PARTS, by_##along##_FACTOR_COMPLEX \
    }
#define PRODUCT_KERNELS                                                                         \
    {                                                                                           \
        PRODUCTS_WITH(FACTOR_NONE), PRODUCTS_WITH(FACTOR_PARTS), PRODUCTS_WITH(FACTOR_COMPLEX), \
            PRODUCTS_WITH(FACTOR_DOUBLED)                                                       \
    }

DEFINE_PRODUCTS(FACTOR_NONE)
DEFINE_PRODUCTS(FACTOR_PARTS)
DEFINE_PRODUCTS(FACTOR_COMPLEX)
DEFINE_PRODUCTS(FACTOR_DOUBLED)
DEFINE_ROW_PRODUCT(FACTOR_OF_CONJUGATES)

INLINE void multiply_each(product_rows r, patch_factor f, factor_layout layout, ptrdiff_t unit)
{
    for (; r.rows > 0; r.rows--, r.from += r.from_pitch, r.to += r.to_pitch, f.data += f.pitch) {
        const char *by = f.data;

        for (ptrdiff_t at = 0; at < r.bytes; at += unit, by = opaque(by + f.stride)) {
            const vector x = unit == REAL_BYTES ? splat(*(const real *)(r.from + at)) : load_number(r.from + at);
            const vector result = times_weight(x, load_weight(by, f.second, layout), layout);

            memcpy(r.to + at, &result, (size_t)unit);
        }
    }
}

static inline void use_products(product_rows *r)
{
    r->from = r->to;
    r->from_pitch = r->to_pitch;
}

/* Rows shorter than a vector, and factors that lie apart. */
static void multiply_numbers(product_rows *r, const patch_factor *f, bool reals)
{
    if (!f)
        return;
    if (f->complex)
        multiply_each(*r, *f, FACTOR_COMPLEX, COMPLEX_BYTES);
    else if (reals)
        multiply_each(*r, *f, FACTOR_PARTS, REAL_BYTES);
    else
        multiply_each(*r, *f, FACTOR_PARTS, COMPLEX_BYTES);
    use_products(r);
}

/* One sweep, with a factor of each sort or NULL. With neither, it copies rows of at least a vector. */
INLINE void multiply_once(product_rows *r, const patch_factor *along, const patch_factor *across, bool reals)
{
    static product_kernel *const products[FACTOR_SCATTERED][FACTOR_DOUBLED] = PRODUCT_KERNELS;
    const factor_layout layout = layout_along(along, reals, REAL_BYTES);

    if (r->bytes < VECTOR_BYTES || layout == FACTOR_SCATTERED) {
        multiply_numbers(r, along, reals);
        multiply_numbers(r, across, reals);
        return;
    }
    if (along) {
        r->along = along->data;
        r->along_pitch = along->pitch;
    }
    if (across) {
        r->across = across->data;
        r->across_pitch = across->pitch;
        r->second = across->second;
    }
    products[layout][layout_across(across)](r);
    use_products(r);
}

/* By all of the factors, except that many of those along the rows. */
INLINE void multiply_rows(product_rows *r, const patch_factors *by, int applied)
{
    for (int i = 0; i + applied < by->along_count || i < by->across_count; i++)
        multiply_once(r, i + applied < by->along_count ? &by->along[i + applied] : NULL,
                      i < by->across_count ? &by->across[i] : NULL, by->reals);
}

INLINE ptrdiff_t staged_row_bytes(const patch *p, const patch_factors *by)
{
    return p->count * (by->reals ? REAL_BYTES : COMPLEX_BYTES);
}

static void multiply_patch(const patch *p, const patch_factors *by)
{
    multiply_rows(
        &(product_rows){p->staging, p->staging_pitch, p->data, p->pitch, staged_row_bytes(p, by), .rows = p->rows}, by,
        0);
}

#endif
