/* FFTW's guru planners: any strides, and complex arrays that may be split into their two parts. */
#include "handle.h"

typedef struct dimension_list {
    int count;
    const void *dimensions;
    bool is_wide; /* iodim64, not iodim */
} dimension_list;

static iodim64 dimension_at(dimension_list list, int i)
{
    if (list.is_wide)
        return ((const iodim64 *)list.dimensions)[i];

    const iodim d = ((const iodim *)list.dimensions)[i];

    return (iodim64){d.n, d.is, d.os};
}

static handle plan_guru(brim_kind kind, unsigned split, dimension_list axes, dimension_list batch, arrays a, int sign,
                        const r2r_kind *kinds, unsigned flags)
{
    problem p;

    problem_begin(&p, kind, sign, split);
    if (axes.count < 0 || batch.count < 0)
        p.fault = "a negative rank";
    for (int i = 0; i < axes.count; i++)
        problem_add_axis(&p, dimension_at(axes, i), kinds ? &kinds[i] : NULL);
    for (int i = 0; i < batch.count; i++)
        problem_add_batch(&p, dimension_at(batch, i));
    return handle_create(&p, a, flags);
}

/* Each planner comes as guru, with int, and as guru64, with ptrdiff_t. */
#define LIST(...) __VA_ARGS__
#define GURU(name, parameters, kind, split, ...)                                                                  \
    handle FFTW(plan_guru_##name)(int rank, const iodim *dims, int howmany_rank, const iodim *howmany_dims,       \
                                  LIST parameters, unsigned flags)                                                \
    {                                                                                                             \
        return plan_guru(kind, split, (dimension_list){rank, dims, false},                                        \
                         (dimension_list){howmany_rank, howmany_dims, false}, __VA_ARGS__, flags);                \
    }                                                                                                             \
    handle FFTW(plan_guru64_##name)(int rank, const iodim64 *dims, int howmany_rank, const iodim64 *howmany_dims, \
                                    LIST parameters, unsigned flags)                                              \
    {                                                                                                             \
        return plan_guru(kind, split, (dimension_list){rank, dims, true},                                         \
                         (dimension_list){howmany_rank, howmany_dims, true}, __VA_ARGS__, flags);                 \
    }

/* clang-format off */
GURU(dft, (pair *in, pair *out, int sign), BRIM_C2C, 0, (arrays){{in}, {out}}, sign, NULL)
GURU(dft_r2c, (real *in, pair *out), BRIM_R2C, 0, (arrays){{in}, {out}}, 0, NULL)
GURU(dft_c2r, (pair *in, real *out), BRIM_C2R, 0, (arrays){{in}, {out}}, 0, NULL)
GURU(r2r, (real *in, real *out, const r2r_kind *kind), BRIM_R2R, 0, (arrays){{in}, {out}}, 0, kind)
GURU(split_dft, (real *ri, real *ii, real *ro, real *io), BRIM_C2C, BRIM_SPLIT_INPUT | BRIM_SPLIT_OUTPUT,
     (arrays){{ri, ii}, {ro, io}}, FFTW_FORWARD, NULL)
GURU(split_dft_r2c, (real *in, real *ro, real *io), BRIM_R2C, BRIM_SPLIT_OUTPUT, (arrays){{in}, {ro, io}}, 0, NULL)
GURU(split_dft_c2r, (real *ri, real *ii, real *out), BRIM_C2R, BRIM_SPLIT_INPUT, (arrays){{ri, ii}, {out}}, 0, NULL)
/* clang-format on */
