/* How the straight-line tiny transforms reach their arrays, and apply the plan's scale and sign. */
#ifndef BRIM_CPU_KERNELS_TINY_IO_H
#define BRIM_CPU_KERNELS_TINY_IO_H

#include ISA_HEADER
#include "cpu/kernels/tiny.h"

#include <string.h>

/* Of the sets without rows, a spare one has only the short lines, and a wider one those that need its registers. */
#define HAS_CODELET(kind, n) (WITH_ROWS || (VECTOR_BYTES > 32) == ((n) > 9))

/* One complex number. Compilers do less for vectors of 8 bytes, so a float one has two idle parts after it. */
typedef real number __attribute__((vector_size(16)));
typedef double number_bits __attribute__((vector_size(16)));

typedef struct tiny_io {
    const real *in;
    real *out;
    real scale;
    real signed_scale;
} tiny_io;

INLINE real scale_factor(const tiny_scale *scale, int index)
{
    return scale->factors.BY_PRECISION(narrow, wide)[index];
}

INLINE tiny_io tiny_io_of(const device_plan *plan, const void *in, void *out)
{
    const tiny_scale *scale = &((const tiny_plan *)plan)->scale;

    return (tiny_io){in, out, scale_factor(scale, 0), scale_factor(scale, 1)};
}

INLINE number load_complex(const void *at)
{
    double parts[2] = {0, 0};

    memcpy(parts, at, 2 * sizeof(real));
    return (number)(number_bits){parts[0], parts[1]};
}

INLINE void store_complex(void *at, number x)
{
    memcpy(at, &x, 2 * sizeof(real));
}

INLINE number c2c_input(const tiny_io *io, ptrdiff_t j)
{
    return load_complex(io->in + 2 * j);
}

INLINE void store_number(const tiny_io *io, ptrdiff_t k, number x)
{
    store_complex(io->out + 2 * k, x);
}

INLINE void c2c_output(const tiny_io *io, ptrdiff_t k, number x)
{
    store_number(io, k, x * io->scale);
}

INLINE void c2c_pair(const tiny_io *io, ptrdiff_t n, ptrdiff_t k, number cosines, number sines)
{
    const number times_i = {-io->signed_scale, io->signed_scale};
    const number swapped =
        BY_PRECISION(((number){sines[1], sines[0], sines[3], sines[2]}), ((number){sines[1], sines[0]}));
    const number scaled = cosines * io->scale;

    store_number(io, k, scaled + swapped * times_i);
    store_number(io, n - k, scaled - swapped * times_i);
}

INLINE real r2c_input(const tiny_io *io, ptrdiff_t j)
{
    return io->in[j];
}

INLINE void r2c_output(const tiny_io *io, ptrdiff_t k, real x)
{
    io->out[2 * k] = x * io->scale;
    io->out[2 * k + 1] = 0;
}

INLINE void r2c_pair(const tiny_io *io, ptrdiff_t n, ptrdiff_t k, real cosines, real sines)
{
    (void)n;
    io->out[2 * k] = cosines * io->scale;
    io->out[2 * k + 1] = sines * io->signed_scale;
}

/* The scale goes on the inputs, so that its sign can conjugate them. */
INLINE real c2r_input(const tiny_io *io, ptrdiff_t part)
{
    return io->in[part] * (part % 2 ? io->signed_scale : io->scale);
}

INLINE void c2r_output(const tiny_io *io, ptrdiff_t j, real x)
{
    io->out[j] = x;
}

#endif
