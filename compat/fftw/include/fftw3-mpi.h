/* FFTW 3's MPI interface, as its manual (https://fftw.org/doc/) describes it, for building against Brimstone's
 * libraries: -lfftw3_mpi -lfftw3 for double, and -lfftw3f_mpi -lfftw3f for float. */
#ifndef FFTW3_MPI_H
#define FFTW3_MPI_H

#include "fftw3.h"

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FFTW_MPI_DEFAULT_BLOCK (0)

#define FFTW_MPI_SCRAMBLED_IN (134217728U)
#define FFTW_MPI_SCRAMBLED_OUT (268435456U)
#define FFTW_MPI_TRANSPOSED_IN (536870912U)
#define FFTW_MPI_TRANSPOSED_OUT (1073741824U)

/* The Fortran interface, fftw3-mpi.f03, and the functions that it calls are made from this text. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define BRIM_FFTW_DECLARE_MPI(X, R)                                                                                    \
    void X##mpi_init(void);                                                                                            \
    void X##mpi_cleanup(void);                                                                                         \
    void X##mpi_gather_wisdom(MPI_Comm comm);                                                                          \
    void X##mpi_broadcast_wisdom(MPI_Comm comm);                                                                       \
                                                                                                                       \
    ptrdiff_t X##mpi_local_size_1d(ptrdiff_t n0, MPI_Comm comm, int sign, unsigned flags, ptrdiff_t *local_ni,         \
        ptrdiff_t *local_i_start, ptrdiff_t *local_no, ptrdiff_t *local_o_start);                                      \
    ptrdiff_t X##mpi_local_size_many_1d(ptrdiff_t n0, ptrdiff_t howmany, MPI_Comm comm, int sign, unsigned flags,      \
        ptrdiff_t *local_ni, ptrdiff_t *local_i_start, ptrdiff_t *local_no, ptrdiff_t *local_o_start);                 \
    ptrdiff_t X##mpi_local_size_2d(ptrdiff_t n0, ptrdiff_t n1, MPI_Comm comm, ptrdiff_t *local_n0,                     \
        ptrdiff_t *local_0_start);                                                                                     \
    ptrdiff_t X##mpi_local_size_3d(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, MPI_Comm comm, ptrdiff_t *local_n0,       \
        ptrdiff_t *local_0_start);                                                                                     \
    ptrdiff_t X##mpi_local_size(int rnk, const ptrdiff_t *n, MPI_Comm comm, ptrdiff_t *local_n0,                       \
        ptrdiff_t *local_0_start);                                                                                     \
    ptrdiff_t X##mpi_local_size_many(int rnk, const ptrdiff_t *n, ptrdiff_t howmany, ptrdiff_t block0, MPI_Comm comm,  \
        ptrdiff_t *local_n0, ptrdiff_t *local_0_start);                                                                \
    ptrdiff_t X##mpi_local_size_2d_transposed(ptrdiff_t n0, ptrdiff_t n1, MPI_Comm comm, ptrdiff_t *local_n0,          \
        ptrdiff_t *local_0_start, ptrdiff_t *local_n1, ptrdiff_t *local_1_start);                                      \
    ptrdiff_t X##mpi_local_size_3d_transposed(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, MPI_Comm comm,                 \
        ptrdiff_t *local_n0, ptrdiff_t *local_0_start, ptrdiff_t *local_n1, ptrdiff_t *local_1_start);                 \
    ptrdiff_t X##mpi_local_size_transposed(int rnk, const ptrdiff_t *n, MPI_Comm comm, ptrdiff_t *local_n0,            \
        ptrdiff_t *local_0_start, ptrdiff_t *local_n1, ptrdiff_t *local_1_start);                                      \
    ptrdiff_t X##mpi_local_size_many_transposed(int rnk, const ptrdiff_t *n, ptrdiff_t howmany, ptrdiff_t block0,      \
        ptrdiff_t block1, MPI_Comm comm, ptrdiff_t *local_n0, ptrdiff_t *local_0_start, ptrdiff_t *local_n1,           \
        ptrdiff_t *local_1_start);                                                                                     \
                                                                                                                       \
    X##plan X##mpi_plan_dft_1d(ptrdiff_t n0, X##complex *in, X##complex *out, MPI_Comm comm, int sign,                 \
        unsigned flags);                                                                                               \
    X##plan X##mpi_plan_dft_2d(ptrdiff_t n0, ptrdiff_t n1, X##complex *in, X##complex *out, MPI_Comm comm, int sign,   \
        unsigned flags);                                                                                               \
    X##plan X##mpi_plan_dft_3d(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, X##complex *in, X##complex *out,              \
        MPI_Comm comm, int sign, unsigned flags);                                                                      \
    X##plan X##mpi_plan_dft(int rnk, const ptrdiff_t *n, X##complex *in, X##complex *out, MPI_Comm comm, int sign,     \
        unsigned flags);                                                                                               \
    X##plan X##mpi_plan_many_dft(int rnk, const ptrdiff_t *n, ptrdiff_t howmany, ptrdiff_t block, ptrdiff_t tblock,    \
        X##complex *in, X##complex *out, MPI_Comm comm, int sign, unsigned flags);                                     \
                                                                                                                       \
    X##plan X##mpi_plan_dft_r2c_2d(ptrdiff_t n0, ptrdiff_t n1, R *in, X##complex *out, MPI_Comm comm, unsigned flags); \
    X##plan X##mpi_plan_dft_r2c_3d(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, R *in, X##complex *out, MPI_Comm comm,    \
        unsigned flags);                                                                                               \
    X##plan X##mpi_plan_dft_r2c(int rnk, const ptrdiff_t *n, R *in, X##complex *out, MPI_Comm comm, unsigned flags);   \
    X##plan X##mpi_plan_many_dft_r2c(int rnk, const ptrdiff_t *n, ptrdiff_t howmany, ptrdiff_t iblock,                 \
        ptrdiff_t oblock, R *in, X##complex *out, MPI_Comm comm, unsigned flags);                                      \
                                                                                                                       \
    X##plan X##mpi_plan_dft_c2r_2d(ptrdiff_t n0, ptrdiff_t n1, X##complex *in, R *out, MPI_Comm comm, unsigned flags); \
    X##plan X##mpi_plan_dft_c2r_3d(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, X##complex *in, R *out, MPI_Comm comm,    \
        unsigned flags);                                                                                               \
    X##plan X##mpi_plan_dft_c2r(int rnk, const ptrdiff_t *n, X##complex *in, R *out, MPI_Comm comm, unsigned flags);   \
    X##plan X##mpi_plan_many_dft_c2r(int rnk, const ptrdiff_t *n, ptrdiff_t howmany, ptrdiff_t iblock,                 \
        ptrdiff_t oblock, X##complex *in, R *out, MPI_Comm comm, unsigned flags);                                      \
                                                                                                                       \
    X##plan X##mpi_plan_r2r_2d(ptrdiff_t n0, ptrdiff_t n1, R *in, R *out, MPI_Comm comm, X##r2r_kind kind0,            \
        X##r2r_kind kind1, unsigned flags);                                                                            \
    X##plan X##mpi_plan_r2r_3d(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, R *in, R *out, MPI_Comm comm,                 \
        X##r2r_kind kind0, X##r2r_kind kind1, X##r2r_kind kind2, unsigned flags);                                      \
    X##plan X##mpi_plan_r2r(int rnk, const ptrdiff_t *n, R *in, R *out, MPI_Comm comm, const X##r2r_kind *kind,        \
        unsigned flags);                                                                                               \
    X##plan X##mpi_plan_many_r2r(int rnk, const ptrdiff_t *n, ptrdiff_t howmany, ptrdiff_t iblock, ptrdiff_t oblock,   \
        R *in, R *out, MPI_Comm comm, const X##r2r_kind *kind, unsigned flags);                                        \
                                                                                                                       \
    X##plan X##mpi_plan_transpose(ptrdiff_t n0, ptrdiff_t n1, R *in, R *out, MPI_Comm comm, unsigned flags);           \
    X##plan X##mpi_plan_many_transpose(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t howmany, ptrdiff_t block0,                \
        ptrdiff_t block1, R *in, R *out, MPI_Comm comm, unsigned flags);                                               \
                                                                                                                       \
    void X##mpi_execute_dft(X##plan p, X##complex *in, X##complex *out);                                               \
    void X##mpi_execute_dft_r2c(X##plan p, R *in, X##complex *out);                                                    \
    void X##mpi_execute_dft_c2r(X##plan p, X##complex *in, R *out);                                                    \
    void X##mpi_execute_r2r(X##plan p, R *in, R *out);
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

BRIM_FFTW_DECLARE_MPI(fftw_, double)
BRIM_FFTW_DECLARE_MPI(fftwf_, float)
BRIM_FFTW_DECLARE_MPI(fftwl_, long double)

#ifdef __cplusplus
}
#endif

#endif
