/* The planners of FFTW's legacy Fortran interface. Arguments come by reference, the plan is the first of them, and
 * arrays are column-major, so lists of lengths are reversed. */
#include "precision.h"

#include <sys/param.h>

/* Each fills its first argument, which ROOM_FOR makes on the stack, and returns it. */
#define ROOM_FOR(type, count) ((type *)__builtin_alloca(sizeof(type) * (size_t)MAX(count, 1)))
#define REVERSED(list) reverse(ROOM_FOR(int, *rank), *rank, list)
#define KINDS(list) ((const r2r_kind *)REVERSED(list))
#define IODIMS(count, n, is, os) count, gather(ROOM_FOR(iodim, count), count, n, is, os)

_Static_assert(sizeof(r2r_kind) == sizeof(int), "a list of kinds is one of integers");

static const int *reverse(int *to, int count, const int *from)
{
    for (int i = 0; i < count; i++)
        to[i] = from[count - 1 - i];
    return to;
}

static const iodim *gather(iodim *to, int count, const int *n, const int *is, const int *os)
{
    for (int i = 0; i < count; i++)
        to[i] = (iodim){n[i], is[i], os[i]};
    return to;
}

/* clang-format off */
#define MANY(in_type, out_type) const int *rank, const int *n, const int *howmany, in_type in, const int *inembed, \
    const int *istride, const int *idist, out_type out, const int *onembed, const int *ostride, const int *odist
#define MANY_VALUES *rank, REVERSED(n), *howmany, in, REVERSED(inembed), *istride, *idist, out, REVERSED(onembed), \
    *ostride, *odist
#define GURU const int *rank, const int *n, const int *is, const int *os, const int *howmany_rank, \
    const int *howmany_n, const int *howmany_is, const int *howmany_os
#define GURU_VALUES IODIMS(*rank, n, is, os), IODIMS(*howmany_rank, howmany_n, howmany_is, howmany_os)

#define LIST(...) __VA_ARGS__
#define PLANNER(name, parameters, ...) \
    SUBROUTINE(plan_##name, handle *p, LIST parameters, const unsigned *flags) \
    { \
        *p = FFTW(plan_##name)(__VA_ARGS__, *flags); \
    }

PLANNER(dft_1d, (const int *n, pair *in, pair *out, const int *sign), *n, in, out, *sign)
PLANNER(dft_2d, (const int *nx, const int *ny, pair *in, pair *out, const int *sign), *ny, *nx, in, out, *sign)
PLANNER(dft_3d, (const int *nx, const int *ny, const int *nz, pair *in, pair *out, const int *sign),
        *nz, *ny, *nx, in, out, *sign)
PLANNER(dft, (const int *rank, const int *n, pair *in, pair *out, const int *sign), *rank, REVERSED(n), in, out, *sign)
PLANNER(many_dft, (MANY(pair *, pair *), const int *sign), MANY_VALUES, *sign)
PLANNER(guru_dft, (GURU, pair *in, pair *out, const int *sign), GURU_VALUES, in, out, *sign)
PLANNER(guru_split_dft, (GURU, real *ri, real *ii, real *ro, real *io), GURU_VALUES, ri, ii, ro, io)

PLANNER(dft_r2c_1d, (const int *n, real *in, pair *out), *n, in, out)
PLANNER(dft_r2c_2d, (const int *nx, const int *ny, real *in, pair *out), *ny, *nx, in, out)
PLANNER(dft_r2c_3d, (const int *nx, const int *ny, const int *nz, real *in, pair *out), *nz, *ny, *nx, in, out)
PLANNER(dft_r2c, (const int *rank, const int *n, real *in, pair *out), *rank, REVERSED(n), in, out)
PLANNER(many_dft_r2c, (MANY(real *, pair *)), MANY_VALUES)
PLANNER(guru_dft_r2c, (GURU, real *in, pair *out), GURU_VALUES, in, out)
PLANNER(guru_split_dft_r2c, (GURU, real *in, real *ro, real *io), GURU_VALUES, in, ro, io)

PLANNER(dft_c2r_1d, (const int *n, pair *in, real *out), *n, in, out)
PLANNER(dft_c2r_2d, (const int *nx, const int *ny, pair *in, real *out), *ny, *nx, in, out)
PLANNER(dft_c2r_3d, (const int *nx, const int *ny, const int *nz, pair *in, real *out), *nz, *ny, *nx, in, out)
PLANNER(dft_c2r, (const int *rank, const int *n, pair *in, real *out), *rank, REVERSED(n), in, out)
PLANNER(many_dft_c2r, (MANY(pair *, real *)), MANY_VALUES)
PLANNER(guru_dft_c2r, (GURU, pair *in, real *out), GURU_VALUES, in, out)
PLANNER(guru_split_dft_c2r, (GURU, real *ri, real *ii, real *out), GURU_VALUES, ri, ii, out)

PLANNER(r2r_1d, (const int *n, real *in, real *out, const r2r_kind *kind), *n, in, out, *kind)
PLANNER(r2r_2d, (const int *nx, const int *ny, real *in, real *out, const r2r_kind *kindx, const r2r_kind *kindy),
        *ny, *nx, in, out, *kindy, *kindx)
PLANNER(r2r_3d, (const int *nx, const int *ny, const int *nz, real *in, real *out, const r2r_kind *kindx,
         const r2r_kind *kindy, const r2r_kind *kindz), *nz, *ny, *nx, in, out, *kindz, *kindy, *kindx)
PLANNER(r2r, (const int *rank, const int *n, real *in, real *out, const int *kind),
        *rank, REVERSED(n), in, out, KINDS(kind))
PLANNER(many_r2r, (MANY(real *, real *), const int *kind), MANY_VALUES, KINDS(kind))
PLANNER(guru_r2r, (GURU, real *in, real *out, const int *kind), GURU_VALUES, in, out, KINDS(kind))
/* clang-format on */
