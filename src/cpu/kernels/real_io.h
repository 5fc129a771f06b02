/* How a straight-line real transform reads and writes its reals and bins, and applies the scale and the sign. */
#ifndef BRIM_CPU_KERNELS_REAL_IO_H
#define BRIM_CPU_KERNELS_REAL_IO_H

/* `io_type` has arrays `in` and `out`, a `scale` and a `signed_scale`, all of `value`: a real, or a vector of them.
 * A C2R's scale goes on its inputs, so that the sign can conjugate them. */
#define DEFINE_REAL_IO(r2c, c2r, io_type, value)                                                    \
    INLINE value r2c##_input(const io_type *io, ptrdiff_t j)                                        \
    {                                                                                               \
        return io->in[j];                                                                           \
    }                                                                                               \
                                                                                                    \
    INLINE void r2c##_output(const io_type *io, ptrdiff_t k, value x)                               \
    {                                                                                               \
        io->out[2 * k] = x * io->scale;                                                             \
        io->out[2 * k + 1] = (value){0};                                                            \
    }                                                                                               \
                                                                                                    \
    INLINE void r2c##_pair(const io_type *io, ptrdiff_t n, ptrdiff_t k, value cosines, value sines) \
    {                                                                                               \
        (void)n;                                                                                    \
        io->out[2 * k] = cosines * io->scale;                                                       \
        io->out[2 * k + 1] = sines * io->signed_scale;                                              \
    }                                                                                               \
                                                                                                    \
    INLINE value c2r##_input(const io_type *io, ptrdiff_t part)                                     \
    {                                                                                               \
        return io->in[part] * (part % 2 ? io->signed_scale : io->scale);                            \
    }                                                                                               \
                                                                                                    \
    INLINE void c2r##_output(const io_type *io, ptrdiff_t j, value x)                               \
    {                                                                                               \
        io->out[j] = x;                                                                             \
    }

#endif
