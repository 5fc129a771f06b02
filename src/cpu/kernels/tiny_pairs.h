/* The straight-line code of a tiny transform on two lines at once, wherever they lie. It starts sooner than a pass's
 * kernel, and leaves fewer lanes idle on a few lines. It is for a set whose vectors are two chunks of 16 bytes. */
#ifndef BRIM_CPU_KERNELS_TINY_PAIRS_H
#define BRIM_CPU_KERNELS_TINY_PAIRS_H

#include "cpu/kernels/tiny_io.h"
#include "cpu/kernels/transpose.h"

/* A complex number of each line. In a real transform, a `number` holds a real of each instead. */
typedef real pair __attribute__((vector_size(4 * REAL_BYTES)));

/* For each element of a complex transform, and for each real or part of a bin otherwise. */
typedef struct pairs_io {
    pair *complex_in;
    pair *complex_out;
    number *in;
    number *out;
    const tiny_scale *scale;
    real sign; /* of a complex transform */
} pairs_io;

typedef void pairs_transform(pairs_io io);

INLINE pair c2c_pairs_input(const pairs_io *io, ptrdiff_t j)
{
    return io->complex_in[j];
}

INLINE void c2c_pairs_output(const pairs_io *io, ptrdiff_t k, pair x)
{
    io->complex_out[k] = x;
}

INLINE void c2c_pairs_pair(const pairs_io *io, ptrdiff_t n, ptrdiff_t k, pair cosines, pair sines)
{
    const pair times_i = (pair){-1, 1, -1, 1} * io->sign;
    const pair swapped_sines = {sines[1], sines[0], sines[3], sines[2]};

    io->complex_out[k] = cosines + swapped_sines * times_i;
    io->complex_out[n - k] = cosines - swapped_sines * times_i;
}

INLINE void scale_pairs(const pairs_io *io, ptrdiff_t n)
{
    UNROLLED
    for (ptrdiff_t k = 0; k < n; k++)
        io->complex_out[k] *= scale_factor(io->scale, 0);
}

INLINE number r2c_pairs_input(const pairs_io *io, ptrdiff_t j)
{
    return io->in[j];
}

INLINE void r2c_pairs_pair(const pairs_io *io, ptrdiff_t n, ptrdiff_t k, number cosines, number sines)
{
    (void)n;
    io->out[2 * k] = cosines;
    io->out[2 * k + 1] = sines;
}

INLINE void r2c_pairs_output(const pairs_io *io, ptrdiff_t k, number x)
{
    r2c_pairs_pair(io, 0, k, x, (number){0});
}

INLINE number c2r_pairs_input(const pairs_io *io, ptrdiff_t part)
{
    return io->in[part];
}

INLINE void c2r_pairs_output(const pairs_io *io, ptrdiff_t j, number x)
{
    io->out[j] = x;
}

INLINE void scale_bins(const pairs_io *io, number *parts, ptrdiff_t n)
{
    UNROLLED
    for (ptrdiff_t j = 0; j <= n; j++)
        if (!is_zero_part(j, n))
            parts[j] *= scale_factor(io->scale, j % 2);
}

#if REAL_BYTES == 4
typedef int32_t number_indices __attribute__((vector_size(sizeof(number))));

INLINE pair load_pair(const char *first, ptrdiff_t pitch)
{
    double numbers[2];

    memcpy(&numbers[0], first, COMPLEX_BYTES);
    memcpy(&numbers[1], first + pitch, COMPLEX_BYTES);
    return (pair)(number_bits){numbers[0], numbers[1]};
}

INLINE void store_pair(char *first, ptrdiff_t pitch, pair x)
{
    const double second = ((number_bits)x)[1];

    store_complex(first, x);
    memcpy(first + pitch, &second, COMPLEX_BYTES);
}

/* The idle parts of the results repeat others. */
INLINE void load_parts(number *parts, const char *first, ptrdiff_t pitch)
{
    const number a = load_complex(first);
    const number b = load_complex(first + pitch);

    parts[0] = PICK(number_indices, a, b, 0, 4, 1, 5);
    parts[1] = PICK(number_indices, parts[0], parts[0], 2, 3, 2, 3);
}

INLINE void store_parts(char *first, ptrdiff_t pitch, const number *parts)
{
    store_pair(first, pitch, PICK(number_indices, parts[0], parts[1], 0, 4, 1, 5));
}
#else
INLINE pair load_pair(const char *first, ptrdiff_t pitch)
{
    return load_chunks((const char *const[]){first, first + pitch});
}

INLINE void store_pair(char *first, ptrdiff_t pitch, pair x)
{
    store_chunk(first, x, 0);
    store_chunk(first + pitch, x, 1);
}

INLINE void load_parts(number *parts, const char *first, ptrdiff_t pitch)
{
    const number a = load_complex(first);
    const number b = load_complex(first + pitch);

    parts[0] = (number){a[0], b[0]};
    parts[1] = (number){a[1], b[1]};
}

INLINE void store_parts(char *first, ptrdiff_t pitch, const number *parts)
{
    store_complex(first, (number){parts[0][0], parts[1][0]});
    store_complex(first + pitch, (number){parts[0][1], parts[1][1]});
}
#endif

/* A real transform's lines are packed, so two reals move as one bin does. Their last may be left over. */
INLINE void load_packed_lines(number *x, const char *first, ptrdiff_t pitch, ptrdiff_t reals)
{
    UNROLLED
    for (ptrdiff_t j = 0; j + 1 < reals; j += 2)
        load_parts(x + j, first + j * REAL_BYTES, pitch);
    if (reals % 2)
        x[reals - 1] = (number){((const real *)first)[reals - 1], ((const real *)(first + pitch))[reals - 1]};
}

INLINE void store_packed_lines(char *first, ptrdiff_t pitch, const number *x, ptrdiff_t reals)
{
    UNROLLED
    for (ptrdiff_t j = 0; j + 1 < reals; j += 2)
        store_parts(first + j * REAL_BYTES, pitch, x + j);
    if (reals % 2) {
        ((real *)first)[reals - 1] = x[reals - 1][0];
        ((real *)(first + pitch))[reals - 1] = x[reals - 1][1];
    }
}

INLINE void load_strided_lines(pair *x, const char *at, ptrdiff_t pitch, ptrdiff_t stride, ptrdiff_t n)
{
    UNROLLED
    for (ptrdiff_t j = 0; j < n; j++) {
        at = j == 0 ? at : opaque(at + stride);
        x[j] = load_pair(at, pitch);
    }
}

INLINE void store_strided_lines(char *at, ptrdiff_t pitch, ptrdiff_t stride, const pair *x, ptrdiff_t n)
{
    UNROLLED
    for (ptrdiff_t k = 0; k < n; k++) {
        at = k == 0 ? at : opaque(at + stride);
        store_pair(at, pitch, x[k]);
    }
}

/* A last line that is left over is its own partner. */
INLINE void each_pair(const device_plan *base, const char *from, char *to, pairs_transform *transform, brim_kind kind,
                      ptrdiff_t n)
{
    const tiny_lines *lines = (const tiny_lines *)base;
    const tiny_scale *scale = &lines->line.scale;
    const ptrdiff_t bin_reals = n / 2 * 2 + 2;
    pair complex_in[LONGEST_PAIRED_LINE], complex_out[LONGEST_PAIRED_LINE];
    number in[LONGEST_PAIRED_LINE + 2], out[LONGEST_PAIRED_LINE + 2];
    const pairs_io io = {complex_in, complex_out, in, out, scale, scale_factor(scale, 1)};

    for (ptrdiff_t left = lines->count;; left -= 2) {
        const ptrdiff_t partner = -(ptrdiff_t)(left > 1);
        const ptrdiff_t in_pitch = lines->in_pitch & partner;

        if (kind == BRIM_C2C)
            load_strided_lines(complex_in, from, in_pitch, lines->in_stride, n);
        else
            load_packed_lines(in, from, in_pitch, kind == BRIM_R2C ? n : bin_reals);
        if (kind == BRIM_C2R && __builtin_expect(scale->is_needed, 0))
            scale_bins(&io, in, n);
        transform(io);
        if (kind == BRIM_C2C && __builtin_expect(scale->is_needed, 0))
            scale_pairs(&io, n);
        if (kind == BRIM_R2C && __builtin_expect(scale->is_needed, 0))
            scale_bins(&io, out, n);

        const ptrdiff_t out_pitch = lines->out_pitch & partner;

        if (kind == BRIM_C2C)
            store_strided_lines(to, out_pitch, lines->out_stride, complex_out, n);
        else
            store_packed_lines(to, out_pitch, out, kind == BRIM_C2R ? n : bin_reals);
        if (left <= 2)
            return;
        from += 2 * in_pitch;
        to += 2 * out_pitch;
    }
}

#define PAIRS_KERNEL(name, transform, kind, n)                                  \
    static brim_status name(const device_plan *plan, const void *in, void *out) \
    {                                                                           \
        each_pair(plan, in, out, transform, kind, n);                           \
        return BRIM_OK;                                                         \
    }

#endif
