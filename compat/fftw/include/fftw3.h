/* FFTW 3's interface, as its manual (https://fftw.org/doc/) describes it, for building against Brimstone's libraries.
 *
 * fftw_ is double, in -lfftw3, and fftwf_ is float, in -lfftw3f. fftwl_ is long double, which only FFTW's own
 * -lfftw3l has. Any thread may call any function, and planning neither reads nor writes the arrays. */
#ifndef FFTW3_H
#define FFTW3_H

#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FFTW_FORWARD (-1)
#define FFTW_BACKWARD (1)

/* Plans come from rules, so the planner's flags and time limit change next to nothing. */
#define FFTW_MEASURE (0U)
#define FFTW_DESTROY_INPUT (1U)
#define FFTW_UNALIGNED (2U)
#define FFTW_CONSERVE_MEMORY (4U)
#define FFTW_EXHAUSTIVE (8U)
#define FFTW_PRESERVE_INPUT (16U)
#define FFTW_PATIENT (32U)
#define FFTW_ESTIMATE (64U)
#define FFTW_NO_SIMD (131072U)
#define FFTW_WISDOM_ONLY (2097152U)
#define FFTW_NO_TIMELIMIT (-1.0)

enum brim_fftw_r2r_kind {
    FFTW_R2HC = 0,
    FFTW_HC2R = 1,
    FFTW_DHT = 2,
    FFTW_REDFT00 = 3,
    FFTW_REDFT01 = 4,
    FFTW_REDFT10 = 5,
    FFTW_REDFT11 = 6,
    FFTW_RODFT00 = 7,
    FFTW_RODFT01 = 8,
    FFTW_RODFT10 = 9,
    FFTW_RODFT11 = 10
};

/* A length or count, and its strides in the input and the output. */
struct brim_fftw_iodim {
    int n, is, os;
};
struct brim_fftw_iodim64 {
    ptrdiff_t n, is, os;
};

/* C's own complex type for a program that has included <complex.h> first. */
#if defined(_Complex_I) && defined(complex) && defined(I) && !defined(__cplusplus) && !defined(FFTW_NO_Complex)
#define BRIM_FFTW_COMPLEX(R, name) R _Complex name
#else
#define BRIM_FFTW_COMPLEX(R, name) R name[2]
#endif

/* The interface under the prefix X, for the real type R. The Fortran interface, fftw3.f03, is made from this text. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define BRIM_FFTW_DECLARE(X, R)                                                                                        \
    typedef BRIM_FFTW_COMPLEX(R, X##complex);                                                                          \
    typedef struct X##plan_s *X##plan;                                                                                 \
    typedef struct brim_fftw_iodim X##iodim;                                                                           \
    typedef struct brim_fftw_iodim64 X##iodim64;                                                                       \
    typedef enum brim_fftw_r2r_kind X##r2r_kind;                                                                       \
    typedef void (*X##write_char_func)(char c, void *data);                                                            \
    typedef int (*X##read_char_func)(void *data);                                                                      \
    typedef void (*X##parallel_loop_func)(void *(*work)(char *), char *jobs, size_t job_size, int count, void *data);  \
                                                                                                                       \
    X##plan X##plan_dft_1d(int n, X##complex *in, X##complex *out, int sign, unsigned flags);                          \
    X##plan X##plan_dft_2d(int n0, int n1, X##complex *in, X##complex *out, int sign, unsigned flags);                 \
    X##plan X##plan_dft_3d(int n0, int n1, int n2, X##complex *in, X##complex *out, int sign, unsigned flags);         \
    X##plan X##plan_dft(int rank, const int *n, X##complex *in, X##complex *out, int sign, unsigned flags);            \
    X##plan X##plan_many_dft(int rank, const int *n, int howmany, X##complex *in, const int *inembed, int istride,     \
        int idist, X##complex *out, const int *onembed, int ostride, int odist, int sign, unsigned flags);             \
    X##plan X##plan_guru_dft(int rank, const X##iodim *dims, int howmany_rank, const X##iodim *howmany_dims,           \
        X##complex *in, X##complex *out, int sign, unsigned flags);                                                    \
    X##plan X##plan_guru64_dft(int rank, const X##iodim64 *dims, int howmany_rank, const X##iodim64 *howmany_dims,     \
        X##complex *in, X##complex *out, int sign, unsigned flags);                                                    \
    X##plan X##plan_guru_split_dft(int rank, const X##iodim *dims, int howmany_rank, const X##iodim *howmany_dims,     \
        R *ri, R *ii, R *ro, R *io, unsigned flags);                                                                   \
    X##plan X##plan_guru64_split_dft(int rank, const X##iodim64 *dims, int howmany_rank,                               \
        const X##iodim64 *howmany_dims, R *ri, R *ii, R *ro, R *io, unsigned flags);                                   \
                                                                                                                       \
    X##plan X##plan_dft_r2c_1d(int n, R *in, X##complex *out, unsigned flags);                                         \
    X##plan X##plan_dft_r2c_2d(int n0, int n1, R *in, X##complex *out, unsigned flags);                                \
    X##plan X##plan_dft_r2c_3d(int n0, int n1, int n2, R *in, X##complex *out, unsigned flags);                        \
    X##plan X##plan_dft_r2c(int rank, const int *n, R *in, X##complex *out, unsigned flags);                           \
    X##plan X##plan_many_dft_r2c(int rank, const int *n, int howmany, R *in, const int *inembed, int istride,          \
        int idist, X##complex *out, const int *onembed, int ostride, int odist, unsigned flags);                       \
    X##plan X##plan_guru_dft_r2c(int rank, const X##iodim *dims, int howmany_rank, const X##iodim *howmany_dims,       \
        R *in, X##complex *out, unsigned flags);                                                                       \
    X##plan X##plan_guru64_dft_r2c(int rank, const X##iodim64 *dims, int howmany_rank,                                 \
        const X##iodim64 *howmany_dims, R *in, X##complex *out, unsigned flags);                                       \
    X##plan X##plan_guru_split_dft_r2c(int rank, const X##iodim *dims, int howmany_rank,                               \
        const X##iodim *howmany_dims, R *in, R *ro, R *io, unsigned flags);                                            \
    X##plan X##plan_guru64_split_dft_r2c(int rank, const X##iodim64 *dims, int howmany_rank,                           \
        const X##iodim64 *howmany_dims, R *in, R *ro, R *io, unsigned flags);                                          \
                                                                                                                       \
    X##plan X##plan_dft_c2r_1d(int n, X##complex *in, R *out, unsigned flags);                                         \
    X##plan X##plan_dft_c2r_2d(int n0, int n1, X##complex *in, R *out, unsigned flags);                                \
    X##plan X##plan_dft_c2r_3d(int n0, int n1, int n2, X##complex *in, R *out, unsigned flags);                        \
    X##plan X##plan_dft_c2r(int rank, const int *n, X##complex *in, R *out, unsigned flags);                           \
    X##plan X##plan_many_dft_c2r(int rank, const int *n, int howmany, X##complex *in, const int *inembed,              \
        int istride, int idist, R *out, const int *onembed, int ostride, int odist, unsigned flags);                   \
    X##plan X##plan_guru_dft_c2r(int rank, const X##iodim *dims, int howmany_rank, const X##iodim *howmany_dims,       \
        X##complex *in, R *out, unsigned flags);                                                                       \
    X##plan X##plan_guru64_dft_c2r(int rank, const X##iodim64 *dims, int howmany_rank,                                 \
        const X##iodim64 *howmany_dims, X##complex *in, R *out, unsigned flags);                                       \
    X##plan X##plan_guru_split_dft_c2r(int rank, const X##iodim *dims, int howmany_rank,                               \
        const X##iodim *howmany_dims, R *ri, R *ii, R *out, unsigned flags);                                           \
    X##plan X##plan_guru64_split_dft_c2r(int rank, const X##iodim64 *dims, int howmany_rank,                           \
        const X##iodim64 *howmany_dims, R *ri, R *ii, R *out, unsigned flags);                                         \
                                                                                                                       \
    X##plan X##plan_r2r_1d(int n, R *in, R *out, X##r2r_kind kind, unsigned flags);                                    \
    X##plan X##plan_r2r_2d(int n0, int n1, R *in, R *out, X##r2r_kind kind0, X##r2r_kind kind1, unsigned flags);       \
    X##plan X##plan_r2r_3d(int n0, int n1, int n2, R *in, R *out, X##r2r_kind kind0, X##r2r_kind kind1,                \
        X##r2r_kind kind2, unsigned flags);                                                                            \
    X##plan X##plan_r2r(int rank, const int *n, R *in, R *out, const X##r2r_kind *kind, unsigned flags);               \
    X##plan X##plan_many_r2r(int rank, const int *n, int howmany, R *in, const int *inembed, int istride, int idist,   \
        R *out, const int *onembed, int ostride, int odist, const X##r2r_kind *kind, unsigned flags);                  \
    X##plan X##plan_guru_r2r(int rank, const X##iodim *dims, int howmany_rank, const X##iodim *howmany_dims, R *in,    \
        R *out, const X##r2r_kind *kind, unsigned flags);                                                              \
    X##plan X##plan_guru64_r2r(int rank, const X##iodim64 *dims, int howmany_rank, const X##iodim64 *howmany_dims,     \
        R *in, R *out, const X##r2r_kind *kind, unsigned flags);                                                       \
                                                                                                                       \
    void X##execute(const X##plan p);                                                                                  \
    void X##execute_dft(const X##plan p, X##complex *in, X##complex *out);                                             \
    void X##execute_dft_r2c(const X##plan p, R *in, X##complex *out);                                                  \
    void X##execute_dft_c2r(const X##plan p, X##complex *in, R *out);                                                  \
    void X##execute_r2r(const X##plan p, R *in, R *out);                                                               \
    void X##execute_split_dft(const X##plan p, R *ri, R *ii, R *ro, R *io);                                            \
    void X##execute_split_dft_r2c(const X##plan p, R *in, R *ro, R *io);                                               \
    void X##execute_split_dft_c2r(const X##plan p, R *ri, R *ii, R *out);                                              \
    void X##destroy_plan(X##plan p);                                                                                   \
    void X##cleanup(void);                                                                                             \
    void X##set_timelimit(double t);                                                                                   \
                                                                                                                       \
    void X##flops(const X##plan p, double *add, double *mul, double *fmas);                                            \
    double X##cost(const X##plan p);                                                                                   \
    double X##estimate_cost(const X##plan p);                                                                          \
    void X##print_plan(const X##plan p);                                                                               \
    void X##fprint_plan(const X##plan p, FILE *output_file);                                                           \
    char *X##sprint_plan(const X##plan p);                                                                             \
                                                                                                                       \
    int X##init_threads(void);                                                                                         \
    void X##plan_with_nthreads(int nthreads);                                                                          \
    int X##planner_nthreads(void);                                                                                     \
    void X##make_planner_thread_safe(void);                                                                            \
    void X##threads_set_callback(X##parallel_loop_func parallel_loop, void *data);                                     \
    void X##cleanup_threads(void);                                                                                     \
                                                                                                                       \
    int X##import_wisdom(X##read_char_func read_char, void *data);                                                     \
    int X##import_wisdom_from_file(FILE *input_file);                                                                  \
    int X##import_wisdom_from_filename(const char *filename);                                                          \
    int X##import_wisdom_from_string(const char *input_string);                                                        \
    int X##import_system_wisdom(void);                                                                                 \
    void X##export_wisdom(X##write_char_func write_char, void *data);                                                  \
    void X##export_wisdom_to_file(FILE *output_file);                                                                  \
    int X##export_wisdom_to_filename(const char *filename);                                                            \
    char *X##export_wisdom_to_string(void);                                                                            \
    void X##forget_wisdom(void);                                                                                       \
                                                                                                                       \
    void *X##malloc(size_t n);                                                                                         \
    R *X##alloc_real(size_t n);                                                                                        \
    X##complex *X##alloc_complex(size_t n);                                                                            \
    void X##free(void *p);                                                                                             \
    int X##alignment_of(R *p);                                                                                         \
                                                                                                                       \
    extern const char X##version[], X##cc[], X##codelet_optim[];
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

BRIM_FFTW_DECLARE(fftw_, double)
BRIM_FFTW_DECLARE(fftwf_, float)
BRIM_FFTW_DECLARE(fftwl_, long double)

#ifdef __cplusplus
}
#endif

#endif
