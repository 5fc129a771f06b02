/* From a caller's numbers to packed ones. Adjacent scalars go a vector at a time, of which the last steps back. */
#ifndef BRIM_CPU_KERNELS_LOAD_H
#define BRIM_CPU_KERNELS_LOAD_H

#include "cpu/kernels/bundles.h"
#include "cpu/kernels/narrow.h"
#include "cpu/kernels/tile_kernels.h"

#include <string.h>

#define SCALAR_REAL (REAL_BYTES == 4 ? SCALAR_FLOAT : SCALAR_DOUBLE)
#define PART_OF_PAIR(i) pair[(i) % 2]

typedef real whole_number __attribute__((vector_size(2 * REAL_BYTES), aligned(REAL_BYTES), may_alias));
typedef double double_vector __attribute__((vector_size(8 * PARTS)));
typedef int32_t unaligned_int32_vector __attribute__((vector_size(4 * PARTS), aligned(4), may_alias));

#define INT8_AT(i) ((const int8_t *)from)[i]
#define UINT8_AT(i) ((const uint8_t *)from)[i]
#define INT16_AT(i) ((const int16_t *)from)[i]
#define UINT16_AT(i) ((const uint16_t *)from)[i]
#define AS_REALS(integer_at) __builtin_convertvector(((int32_vector){EACH_PART(integer_at)}), vector)

INLINE vector read_vector(const char *from, scalar_type type, double zero)
{
    switch (type) {
    case SCALAR_INT8:
        return AS_REALS(INT8_AT) - (real)zero;
    case SCALAR_UINT8:
        return AS_REALS(UINT8_AT) - (real)zero;
    case SCALAR_INT16:
        return AS_REALS(INT16_AT) - (real)zero;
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

INLINE int staged_parts(const load_conversion *how)
{
    return how->real ? 1 : 2;
}

/* A missing imaginary part is zero, whatever the weights. */
INLINE vector weights_of(const load_conversion *how)
{
    const real pair[] = {(real)how->weight[0], how->parts < staged_parts(how) ? 1 : (real)how->weight[!how->real]};

    return (vector){EACH_PART(PART_OF_PAIR)};
}

INLINE bool has_adjacent_weights(const load_conversion *how)
{
    return !how->window || how->window_stride == (ptrdiff_t)staged_parts(how) * REAL_BYTES;
}

INLINE void load_scalars(const patch *p, const load_conversion *how, scalar_type type, vector weights, ptrdiff_t first,
                         bool windowed)
{
    const vector x = read_vector(p->data + first * (ptrdiff_t)scalar_bytes(type), type, how->zero) * weights;

    store_vector(p->staging + first * REAL_BYTES, windowed ? x * load_vector(how->window + first * REAL_BYTES) : x);
}

/* The scalars lie as they will in the staging, and so does the window. */
INLINE void load_adjacent(patch p, load_conversion how, scalar_type type, bool windowed)
{
    const ptrdiff_t last = p.count * staged_parts(&how) - PARTS;
    const vector weights = weights_of(&how);

    for (; p.rows > 0; p.rows--, p.data += p.pitch, p.staging += p.staging_pitch) {
#pragma GCC unroll 2
        for (ptrdiff_t j = 0; j < last; j += PARTS)
            load_scalars(&p, &how, type, weights, j, windowed);
        load_scalars(&p, &how, type, weights, last, windowed);
        how.window = windowed ? how.window + how.window_pitch : NULL;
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

/* The weights and the window, on numbers that are already staged. */
static void weigh_staging(const patch *p, const load_conversion *how)
{
    const ptrdiff_t parts = staged_parts(how);
    const vector weights = weights_of(how);

    for (ptrdiff_t row = 0; row < p->rows; row++) {
        real *x = (real *)(p->staging + row * p->staging_pitch);
        const char *window = how->window ? how->window + row * how->window_pitch : NULL;
        ptrdiff_t j = 0;

        for (; has_adjacent_weights(how) && j + PARTS <= p->count * parts; j += PARTS)
            store_vector((char *)(x + j), load_vector((char *)(x + j)) * weights *
                                              (window ? load_vector(window + j * REAL_BYTES) : splat(1)));
        for (; j < p->count * parts; j++) {
            const ptrdiff_t number = how->real ? j : j / 2;

            x[j] = x[j] * weights[j % 2] *
                   (window ? ((const real *)(window + number * how->window_stride))[j - number * parts] : 1);
        }
    }
}

INLINE void load_type(const patch *p, const load_conversion *how, scalar_type type)
{
    const ptrdiff_t bytes = (ptrdiff_t)scalar_bytes(type);

    if (how->parts == staged_parts(how) && has_adjacent_scalars(p, how->parts, bytes) &&
        p->count * how->parts >= PARTS && has_adjacent_weights(how)) {
        if (how->window)
            load_adjacent(*p, *how, type, true);
        else
            load_adjacent(*p, *how, type, false);
        return;
    }
    if (!how->real && p->stride == bytes && p->count >= PARTS)
        load_split(*p, *how, type);
    else if (how->real)
        load_scattered(*p, how->zero, type, PART_NONE);
    else if (how->parts == 1)
        load_scattered(*p, how->zero, type, PART_ZERO);
    else if (type == SCALAR_REAL && p->imaginary == REAL_BYTES)
        load_scattered(*p, how->zero, type, PART_NEXT);
    else
        load_scattered(*p, how->zero, type, PART_APART);
    if (how->window || how->weight[0] != 1 || how->weight[1] != 1)
        weigh_staging(p, how);
}

static void load_patch(const patch *p, const load_conversion *how)
{
    for (ptrdiff_t row = 0; how->parts == 0 && row < p->rows; row++)
        memset(p->staging + row * p->staging_pitch, 0, (size_t)(p->count * staged_parts(how) * REAL_BYTES));
    if (how->parts == 0)
        return;
    if (how->type <= SCALAR_DOUBLE) {
        load_type(p, how, SCALAR_REAL);
        return;
    }
    UNROLLED
    for (scalar_type type = SCALAR_INT8; type <= BY_PRECISION(SCALAR_BFLOAT16, SCALAR_INT32); type++)
        if (type == how->type)
            load_type(p, how, type);
}

#endif
