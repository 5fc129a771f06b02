/* From a caller's numbers to packed ones. Adjacent scalars go a vector at a time, of which the last steps back. */
#ifndef BRIM_CPU_KERNELS_LOAD_H
#define BRIM_CPU_KERNELS_LOAD_H

#include "cpu/kernels/bundles.h"
#include "cpu/kernels/factors.h"
#include "cpu/kernels/narrow.h"

#include <string.h>

#define SCALAR_REAL (REAL_BYTES == 4 ? SCALAR_FLOAT : SCALAR_DOUBLE)

typedef real whole_number __attribute__((vector_size(2 * REAL_BYTES), aligned(REAL_BYTES), may_alias));
typedef double double_vector __attribute__((vector_size(8 * PARTS)));
typedef int32_t unaligned_int32_vector __attribute__((vector_size(4 * PARTS), aligned(4), may_alias));

#define INT8_AT(i) ((const int8_t *)from)[i]
#define UINT8_AT(i) ((const uint8_t *)from)[i]
#define UINT16_AT(i) ((const uint16_t *)from)[i]
#define AS_REALS(integer_at) reals_of((int32_vector){EACH_PART(integer_at)})

INLINE vector read_vector(const char *from, scalar_type type, double zero)
{
    switch (type) {
    case SCALAR_INT8:
        return AS_REALS(INT8_AT) - (real)zero;
    case SCALAR_UINT8:
        return AS_REALS(UINT8_AT) - (real)zero;
    case SCALAR_INT16:
        return load_int16(from) - (real)zero;
    case SCALAR_UINT16:
        return AS_REALS(UINT16_AT) - (real)zero;
    case SCALAR_INT32:
        return __builtin_convertvector(
            __builtin_convertvector(*(const unaligned_int32_vector *)from, double_vector) - zero, vector);
    case SCALAR_HALF:
    case SCALAR_BFLOAT16:
        return widened(type, *(const narrow_vector *)from);
    default:
        return load_vector(from);
    }
}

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
    case SCALAR_HALF:
    case SCALAR_BFLOAT16:
        return widened(type, (narrow_vector){*(const uint16_t *)from})[0];
    default:
        return *(const real *)from;
    }
}

INLINE void load_scalars(const patch *p, scalar_type type, double zero, ptrdiff_t first, const char *window,
                         factor_layout layout)
{
    const vector x = read_vector(p->data + first * (ptrdiff_t)scalar_bytes(type), type, zero);

    store_vector(p->staging + first * REAL_BYTES, times_row(x, window, first * REAL_BYTES, layout));
}

/* The scalars lie as they will in the staging. A real factor along the rows is applied on the way. */
INLINE void load_adjacent(patch p, load_conversion how, scalar_type type, const patch_factor *f, factor_layout layout)
{
    const ptrdiff_t last = p.count * how.parts - PARTS;
    const char *window = layout == FACTOR_NONE ? NULL : f->data;

    for (; p.rows > 0; p.rows--, p.data += p.pitch, p.staging += p.staging_pitch) {
#pragma GCC unroll 2
        for (ptrdiff_t j = 0; j < last; j += PARTS)
            load_scalars(&p, type, how.zero, j, window, layout);
        load_scalars(&p, type, how.zero, last, window, layout);
        window = layout == FACTOR_NONE ? NULL : window + f->pitch;
    }
}

/* The numbers are adjacent, but run backwards. The parts of each may do so too, as pairs of reals do. */
INLINE void load_backwards(patch p, int parts, bool whole_numbers)
{
    const ptrdiff_t last = p.count * parts * REAL_BYTES - VECTOR_BYTES;

    for (; p.rows > 0; p.rows--, p.data += p.pitch, p.staging += p.staging_pitch) {
        for (ptrdiff_t next = 0; next < last + VECTOR_BYTES; next += VECTOR_BYTES) {
            const ptrdiff_t at = next < last ? next : last;
            vector x;

            if (whole_numbers)
                x = reversed(load_vector(p.data - at + COMPLEX_BYTES - VECTOR_BYTES));
            else
                load_bundles(p.data - at, -1, &x);
            store_vector(p.staging + at, x);
        }
    }
}

/* The real parts are adjacent, and so are the imaginary ones if there are any. */
INLINE void load_split(patch p, const load_conversion how, scalar_type type)
{
    const ptrdiff_t last = p.count - PARTS;

    for (ptrdiff_t row = 0; row < p.rows; row++, p.data += p.pitch, p.staging += p.staging_pitch) {
        for (ptrdiff_t next = 0; next < p.count; next += PARTS) {
            const ptrdiff_t j = next < last ? next : last;
            const char *from = p.data + j * (ptrdiff_t)scalar_bytes(type);
            const vector x[] = {read_vector(from, type, how.zero),
                                how.parts == 2 ? read_vector(from + p.imaginary, type, how.zero) : splat(0)};

            store_bundles(p.staging + j * COMPLEX_BYTES, 2, x);
        }
    }
}

/* A number's second part may be missing, lie anywhere, or follow the first; or the staging has none. */
typedef enum second_part { PART_ZERO, PART_APART, PART_NEXT, PART_NONE } second_part;

INLINE void load_number_at(const char *from, real *to, ptrdiff_t imaginary, double zero, scalar_type type,
                           second_part second)
{
    if (second == PART_NEXT) {
        memcpy(to, from, COMPLEX_BYTES);
        return;
    }

    const real first = read_number(from, type, zero);

    if (second == PART_NONE)
        *to = first;
    else
        *(whole_number *)to =
            (whole_number){first, second == PART_APART ? read_number(from + imaginary, type, zero) : 0};
}

/* Four numbers at a time, or the loop would take longer than they do. */
INLINE void load_scattered(patch p, double zero, scalar_type type, second_part second)
{
    const ptrdiff_t parts = second == PART_NONE ? 1 : 2;

    for (; p.rows > 0; p.rows--, p.data += p.pitch, p.staging += p.staging_pitch) {
        const char *from = p.data;
        real *to = (real *)p.staging;
        ptrdiff_t left = p.count;

        for (; type == SCALAR_REAL && left >= 4; left -= 4, to += 4 * parts, from = opaque(from + 4 * p.stride)) {
            UNROLLED
            for (ptrdiff_t j = 0; j < 4; j++)
                load_number_at(from + j * p.stride, to + j * parts, p.imaginary, zero, type, second);
        }
        for (; left > 0; left--, to += parts, from = opaque(from + p.stride))
            load_number_at(from, to, p.imaginary, zero, type, second);
    }
}

/* Whether whole vectors of the caller's scalars can be read. */
INLINE bool fills_vectors(const patch *p, load_conversion how, bool reals, scalar_type type)
{
    return how.parts == (reals ? 1 : 2) && has_adjacent_scalars(p, how.parts, (ptrdiff_t)scalar_bytes(type)) &&
           p->count * how.parts >= PARTS;
}

/* Returns how many of the factors along the rows it has applied. */
INLINE int load_type(const patch *p, load_conversion how, const patch_factors *by, scalar_type type)
{
    if (type != SCALAR_REAL && fills_vectors(p, how, by->reals, type)) {
        const factor_layout layout = layout_along(by->along_count > 0 ? by->along : NULL, by->reals, REAL_BYTES);

        if (layout == FACTOR_PARTS)
            load_adjacent(*p, how, type, by->along, FACTOR_PARTS);
        else if (layout == FACTOR_DOUBLED)
            load_adjacent(*p, how, type, by->along, FACTOR_DOUBLED);
        else
            load_adjacent(*p, how, type, NULL, FACTOR_NONE);
        return layout == FACTOR_PARTS || layout == FACTOR_DOUBLED;
    }

    const bool backwards = type == SCALAR_REAL && how.parts == (by->reals ? 1 : 2) &&
                           p->stride == (ptrdiff_t)-how.parts * REAL_BYTES && p->count * how.parts >= PARTS;

    if (backwards && (by->reals || p->imaginary == -REAL_BYTES))
        load_backwards(*p, how.parts, false);
    else if (backwards && p->imaginary == REAL_BYTES)
        load_backwards(*p, 2, true);
    else if (!by->reals && p->stride == (ptrdiff_t)scalar_bytes(type) && p->count >= PARTS)
        load_split(*p, how, type);
    else if (by->reals)
        load_scattered(*p, how.zero, type, PART_NONE);
    else if (how.parts == 1)
        load_scattered(*p, how.zero, type, PART_ZERO);
    else if (type == SCALAR_REAL && p->imaginary == REAL_BYTES)
        load_scattered(*p, how.zero, type, PART_NEXT);
    else
        load_scattered(*p, how.zero, type, PART_APART);
    return 0;
}

/* Functions for each type. Within one, compilers merge the types again, and branch on them for each vector. */
#define DEFINE_CONVERSION(type)                                                                     \
    static int convert_##type(const patch *p, load_conversion how, const patch_factors *by)         \
    {                                                                                               \
        return load_type(p, how, by, type);                                                         \
    }                                                                                               \
    static void convert_row_##type(const char *from, char *to, const void *zero, ptrdiff_t bytes)   \
    {                                                                                               \
        load_adjacent((patch){(char *)from, .count = bytes / REAL_BYTES, .rows = 1, .staging = to}, \
                      (load_conversion){type, 1, *(const double *)zero}, type, NULL, FACTOR_NONE);  \
    }
#define CONVERSION(type) [type] = convert_##type,
#define ROW_CONVERSION(type) [type] = convert_row_##type,

#define EACH_INTEGER_TYPE(f) f(SCALAR_INT8) f(SCALAR_UINT8) f(SCALAR_INT16) f(SCALAR_UINT16) f(SCALAR_INT32)
#if REAL_BYTES == 4
#define EACH_LOADED_TYPE(f) f(SCALAR_FLOAT) EACH_INTEGER_TYPE(f) f(SCALAR_HALF) f(SCALAR_BFLOAT16)
#else
#define EACH_LOADED_TYPE(f) f(SCALAR_DOUBLE) EACH_INTEGER_TYPE(f)
#endif

EACH_LOADED_TYPE(DEFINE_CONVERSION)

static int convert_patch(const patch *p, load_conversion how, const patch_factors *by)
{
    static int (*const conversions[])(const patch *, load_conversion,
                                      const patch_factors *) = {EACH_LOADED_TYPE(CONVERSION)};

    return conversions[how.type > SCALAR_DOUBLE ? how.type : SCALAR_REAL](p, how, by);
}

static void clear_rows(const product_rows *r)
{
    const bool joined = r->to_pitch == r->bytes;

    for (ptrdiff_t row = 0; row < (joined ? 1 : r->rows); row++)
        memset(r->to + row * r->to_pitch, 0, (size_t)(joined ? r->rows * r->bytes : r->bytes));
}

static void load_patch(const patch *p, load_conversion how, const patch_factors *by)
{
    product_rows r = {p->data, p->pitch, p->staging, p->staging_pitch, staged_row_bytes(p, by), .rows = p->rows};

    if (how.parts == 0) {
        clear_rows(&r);
    } else if (how.type > SCALAR_DOUBLE || !fills_vectors(p, how, by->reals, SCALAR_REAL)) {
        use_products(&r);
        multiply_rows(&r, by, convert_patch(p, how, by));
    } else if (has_factors(by)) {
        multiply_rows(&r, by, 0);
    } else {
        multiply_once(&r, NULL, NULL, by->reals);
    }
}

#endif
