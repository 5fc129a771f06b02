/* How a butterfly reaches its inputs and outputs. `variant` and `radix` are constants in the straight-line ones. */
#ifndef BRIM_CPU_KERNELS_BUTTERFLY_H
#define BRIM_CPU_KERNELS_BUTTERFLY_H

#include "cpu/kernels/power.h"
#include "cpu/kernels/prefetch.h"
#include "cpu/kernels/signed_indices.h"

typedef struct butterfly_io {
    butterfly_variant variant;
    ptrdiff_t radix;
    const tile_op *op;
    const char *in;
    ptrdiff_t in_stride;
    ptrdiff_t in_wrap; /* from `in` to input 0 */
    char *out;
    ptrdiff_t out_stride;
    ptrdiff_t out_wrap;
    const vector *held; /* the inputs, where they are in registers */
    const char *twiddles;
    const char *by; /* the outputs' multipliers */
    ptrdiff_t by_stride;
    ptrdiff_t by_wrap;
    vector times_i;  /* what makes a swapped number i times the number, or -i in a whole line's forward transform */
    vector *scratch; /* a prime's terms, or the outputs that are yet to be transposed */
    prefetcher *ahead;
    const char *window;
} butterfly_io;

typedef struct vector_pair {
    vector first;
    vector second;
} vector_pair;

typedef void butterfly(const butterfly_io *io);

INLINE bool converts(butterfly_variant variant)
{
    return variant == CONVERTING || variant == CONVERTING_LINE;
}

INLINE bool windows(butterfly_variant variant)
{
    return variant == WINDOWING || variant == WINDOWING_LINE || converts(variant);
}

INLINE bool is_line(butterfly_variant variant)
{
    return variant == WHOLE_LINE || variant == WINDOWING_LINE || variant == CONVERTING_LINE;
}

INLINE bool transposes(butterfly_variant variant)
{
    return variant == TRANSPOSING || variant == TRANSPOSING_SPREAD || variant == WHOLE_LINE || windows(variant);
}

INLINE ptrdiff_t twiddled_pairs(butterfly_variant variant, ptrdiff_t radix)
{
    return transposes(variant) ? conjugate_pairs(radix, first_negative_bin(radix, LANES)) : 0;
}

INLINE bool squares(butterfly_variant variant)
{
    return variant == SQUARING || variant == TWIDDLED_SQUARING;
}

/* Of what a vector is loaded from, and of what it is stored as. */
INLINE ptrdiff_t input_bytes(butterfly_variant variant)
{
    return converts(variant) ? PARTS * sizeof(int16_t) : VECTOR_BYTES;
}

INLINE ptrdiff_t output_bytes(butterfly_variant variant)
{
    return squares(variant) ? VECTOR_BYTES / 2 : VECTOR_BYTES;
}

INLINE bool multiplies(butterfly_variant variant)
{
    return variant == MULTIPLYING || variant == TWIDDLED_MULTIPLYING;
}

/* Inputs a quarter of the radix apart are used together. They share a base, and addressing modes do the rest. */
INLINE char *strided_address(const char *first, ptrdiff_t stride, ptrdiff_t wrap, ptrdiff_t index, ptrdiff_t radix)
{
    const ptrdiff_t quarter = (radix + 3) / 4;

    if (index == 0)
        return (char *)first + wrap;
    if (!__builtin_constant_p(index) || __builtin_constant_p(stride) || quarter == 1)
        return (char *)first + index * stride;
    return (index % quarter ? opaque(first + index % quarter * stride) : (char *)first) +
           index / quarter * (ptrdiff_t)opaque((char *)(quarter * stride));
}

INLINE const char *input_address(const butterfly_io *io, ptrdiff_t index)
{
    return strided_address(io->in, io->in_stride, io->in_wrap, index, io->radix);
}

INLINE char *output_address(const butterfly_io *io, ptrdiff_t index)
{
    return strided_address(io->out, io->out_stride, io->out_wrap, index, io->radix);
}

/* ---- A codelet is printed for each way to load and to store, since branches here would slow the build ---- */

INLINE vector load_plain(const butterfly_io *io, ptrdiff_t index)
{
    return loaded_once(load_vector(input_address(io, index)));
}

/* Input j of either sign. The twiddle of input 0 is real: it is the transform's scale, which the others include. */
INLINE vector load_twiddled(const butterfly_io *io, ptrdiff_t j)
{
    const vector x = load_plain(io, j + negative_inputs(io->radix));
    const multiplier twiddle = load_multiplier(io->twiddles + (j < 0 ? -j : j) * COMPLEX_BYTES);

    return j == 0 ? x * twiddle.re : product(x, (multiplier){twiddle.re, j < 0 ? -twiddle.im : twiddle.im});
}

/* Of inputs j and -j with their twiddles: the sum, and the difference over i. */
INLINE vector_pair load_twiddled_pair(const butterfly_io *io, ptrdiff_t j)
{
    const vector a = load_plain(io, negative_inputs(io->radix) + j);
    const vector b = load_plain(io, negative_inputs(io->radix) - j);
    const multiplier twiddle = load_multiplier(io->twiddles + j * COMPLEX_BYTES);
    const vector sum = a + b;
    const vector difference = swapped(a - b);

    return (vector_pair){multiply_subtract_add(sum, twiddle.re, difference * twiddle.im),
                         multiply_add_subtract(sum, twiddle.im, difference * twiddle.re)};
}

INLINE vector load_held(const butterfly_io *io, ptrdiff_t index)
{
    return io->held[index];
}

INLINE vector load_windowed(const butterfly_io *io, ptrdiff_t index)
{
    return load_vector(input_address(io, index)) * load_vector(io->window + index * VECTOR_BYTES);
}

INLINE vector load_converted(const butterfly_io *io, ptrdiff_t index)
{
    return load_int16(input_address(io, index)) * load_vector(io->window + index * VECTOR_BYTES);
}

INLINE void store_plain(const butterfly_io *io, ptrdiff_t index, vector x)
{
    store_vector(output_address(io, index), x);
}

INLINE void store_multiplied(const butterfly_io *io, ptrdiff_t index, vector x)
{
    store_plain(io, index,
                product(x, load_multipliers(strided_address(io->by, io->by_stride, io->by_wrap, index, io->radix))));
}

INLINE void store_held(const butterfly_io *io, ptrdiff_t index, vector x)
{
    io->scratch[index] = x;
}

INLINE void store_squared(const butterfly_io *io, ptrdiff_t index, vector x)
{
    store_half(output_address(io, index), powers(x, x), 0);
}

INLINE void store_two_squared(const butterfly_io *io, ptrdiff_t index, vector x, ptrdiff_t other_index, vector other)
{
    store_powers(output_address(io, index), x, output_address(io, other_index), other);
}

INLINE ptrdiff_t output_twiddle_bytes(const butterfly_io *io)
{
    return io->variant == TRANSPOSING_SPREAD || is_line(io->variant) ? sizeof(multiplier) : VECTOR_BYTES;
}

INLINE multiplier output_twiddle(const butterfly_io *io, ptrdiff_t k)
{
    const char *at = io->twiddles + k * output_twiddle_bytes(io);

    return output_twiddle_bytes(io) == VECTOR_BYTES ? load_multipliers(at) : *(const multiplier *)at;
}

/* Outputs k and -k: from the sum of the inputs times cosines, and their sum times sines over `weight`. */
INLINE vector_pair paired_outputs(const butterfly_io *io, vector cosines, vector sines, real weight)
{
    const vector turned = swapped(sines);
    const vector factor = io->times_i * splat(weight < 0 ? -weight : weight);
    /* An addition where it will do: on Zen 3, fused operations and stores hold each other up. */
    const vector plus = (weight == 1 || weight == -1) && !is_line(io->variant) ? subtract_add(cosines, turned)
                                                                               : multiply_add(turned, factor, cosines);
    const vector minus = signed_multiply_add(turned, factor, cosines, -1, 1);

    return weight > 0 ? (vector_pair){plus, minus} : (vector_pair){minus, plus};
}

/* The same, with their twiddles if those are conjugates. */
INLINE vector_pair output_pair(const butterfly_io *io, ptrdiff_t k, vector cosines, vector sines, real weight)
{
    if (k > twiddled_pairs(io->variant, io->radix))
        return paired_outputs(io, cosines, sines, weight);

    const multiplier twiddle = output_twiddle(io, k);
    const int sign = weight < 0 ? -1 : 1;
    const vector s = weight == (real)sign ? sines : sines * splat(weight * (real)sign);

    return paired_outputs(io, signed_multiply_add(cosines, twiddle.re, s * twiddle.im, 1, -sign),
                          signed_multiply_add(cosines, twiddle.im, s * twiddle.re, 1, sign), 1);
}

#endif
