/* FFTW's basic and advanced planners: row-major arrays, each perhaps a corner of a larger one. */
#include "handle.h"

typedef struct embedding {
    void *array;
    const int *lengths; /* of the larger array, or NULL */
    int stride, distance;
} embedding;

/* `row` stands in for the last length of an array that is not embedded. Nonsense wraps round, to be refused later. */
static ptrdiff_t stride_of(embedding e, int rank, const int *n, int64_t row, int axis)
{
    uint64_t stride = (uint64_t)e.stride;

    for (int i = axis + 1; i < rank; i++)
        stride *= (uint64_t)(e.lengths ? e.lengths[i] : i == rank - 1 ? row : n[i]);
    return (ptrdiff_t)stride;
}

static handle plan_many(brim_kind kind, int rank, const int *n, int howmany, embedding in, embedding out, int sign,
                        const r2r_kind *kinds, unsigned flags)
{
    const int64_t last = rank > 0 ? n[rank - 1] : 1;
    const int64_t bins = last / 2 + 1;
    const int64_t reals = in.array == out.array ? 2 * bins : last;
    const int64_t in_row = kind == BRIM_R2C ? reals : kind == BRIM_C2R ? bins : last;
    const int64_t out_row = kind == BRIM_C2R ? reals : kind == BRIM_R2C ? bins : last;
    problem p;

    problem_begin(&p, kind, sign, 0);
    if (rank < 0)
        p.fault = "a negative rank";
    for (int i = 0; i < rank; i++)
        problem_add_axis(&p, (iodim64){n[i], stride_of(in, rank, n, in_row, i), stride_of(out, rank, n, out_row, i)},
                         kinds ? &kinds[i] : NULL);
    problem_add_batch(&p, (iodim64){howmany, in.distance, out.distance});
    return handle_create(&p, (arrays){{in.array}, {out.array}}, flags);
}

handle FFTW(plan_many_dft)(int rank, const int *n, int howmany, pair *in, const int *inembed, int istride, int idist,
                           pair *out, const int *onembed, int ostride, int odist, int sign, unsigned flags)
{
    return plan_many(BRIM_C2C, rank, n, howmany, (embedding){in, inembed, istride, idist},
                     (embedding){out, onembed, ostride, odist}, sign, NULL, flags);
}

handle FFTW(plan_dft)(int rank, const int *n, pair *in, pair *out, int sign, unsigned flags)
{
    return FFTW(plan_many_dft)(rank, n, 1, in, NULL, 1, 0, out, NULL, 1, 0, sign, flags);
}

handle FFTW(plan_dft_1d)(int n, pair *in, pair *out, int sign, unsigned flags)
{
    return FFTW(plan_dft)(1, &n, in, out, sign, flags);
}

handle FFTW(plan_dft_2d)(int n0, int n1, pair *in, pair *out, int sign, unsigned flags)
{
    return FFTW(plan_dft)(2, (int[]){n0, n1}, in, out, sign, flags);
}

handle FFTW(plan_dft_3d)(int n0, int n1, int n2, pair *in, pair *out, int sign, unsigned flags)
{
    return FFTW(plan_dft)(3, (int[]){n0, n1, n2}, in, out, sign, flags);
}

handle FFTW(plan_many_dft_r2c)(int rank, const int *n, int howmany, real *in, const int *inembed, int istride,
                               int idist, pair *out, const int *onembed, int ostride, int odist, unsigned flags)
{
    return plan_many(BRIM_R2C, rank, n, howmany, (embedding){in, inembed, istride, idist},
                     (embedding){out, onembed, ostride, odist}, 0, NULL, flags);
}

handle FFTW(plan_dft_r2c)(int rank, const int *n, real *in, pair *out, unsigned flags)
{
    return FFTW(plan_many_dft_r2c)(rank, n, 1, in, NULL, 1, 0, out, NULL, 1, 0, flags);
}

handle FFTW(plan_dft_r2c_1d)(int n, real *in, pair *out, unsigned flags)
{
    return FFTW(plan_dft_r2c)(1, &n, in, out, flags);
}

handle FFTW(plan_dft_r2c_2d)(int n0, int n1, real *in, pair *out, unsigned flags)
{
    return FFTW(plan_dft_r2c)(2, (int[]){n0, n1}, in, out, flags);
}

handle FFTW(plan_dft_r2c_3d)(int n0, int n1, int n2, real *in, pair *out, unsigned flags)
{
    return FFTW(plan_dft_r2c)(3, (int[]){n0, n1, n2}, in, out, flags);
}

handle FFTW(plan_many_dft_c2r)(int rank, const int *n, int howmany, pair *in, const int *inembed, int istride,
                               int idist, real *out, const int *onembed, int ostride, int odist, unsigned flags)
{
    return plan_many(BRIM_C2R, rank, n, howmany, (embedding){in, inembed, istride, idist},
                     (embedding){out, onembed, ostride, odist}, 0, NULL, flags);
}

handle FFTW(plan_dft_c2r)(int rank, const int *n, pair *in, real *out, unsigned flags)
{
    return FFTW(plan_many_dft_c2r)(rank, n, 1, in, NULL, 1, 0, out, NULL, 1, 0, flags);
}

handle FFTW(plan_dft_c2r_1d)(int n, pair *in, real *out, unsigned flags)
{
    return FFTW(plan_dft_c2r)(1, &n, in, out, flags);
}

handle FFTW(plan_dft_c2r_2d)(int n0, int n1, pair *in, real *out, unsigned flags)
{
    return FFTW(plan_dft_c2r)(2, (int[]){n0, n1}, in, out, flags);
}

handle FFTW(plan_dft_c2r_3d)(int n0, int n1, int n2, pair *in, real *out, unsigned flags)
{
    return FFTW(plan_dft_c2r)(3, (int[]){n0, n1, n2}, in, out, flags);
}

handle FFTW(plan_many_r2r)(int rank, const int *n, int howmany, real *in, const int *inembed, int istride, int idist,
                           real *out, const int *onembed, int ostride, int odist, const r2r_kind *kind, unsigned flags)
{
    return plan_many(BRIM_R2R, rank, n, howmany, (embedding){in, inembed, istride, idist},
                     (embedding){out, onembed, ostride, odist}, 0, kind, flags);
}

handle FFTW(plan_r2r)(int rank, const int *n, real *in, real *out, const r2r_kind *kind, unsigned flags)
{
    return FFTW(plan_many_r2r)(rank, n, 1, in, NULL, 1, 0, out, NULL, 1, 0, kind, flags);
}

handle FFTW(plan_r2r_1d)(int n, real *in, real *out, r2r_kind kind, unsigned flags)
{
    return FFTW(plan_r2r)(1, &n, in, out, &kind, flags);
}

handle FFTW(plan_r2r_2d)(int n0, int n1, real *in, real *out, r2r_kind kind0, r2r_kind kind1, unsigned flags)
{
    return FFTW(plan_r2r)(2, (int[]){n0, n1}, in, out, (r2r_kind[]){kind0, kind1}, flags);
}

handle FFTW(plan_r2r_3d)(int n0, int n1, int n2, real *in, real *out, r2r_kind kind0, r2r_kind kind1, r2r_kind kind2,
                         unsigned flags)
{
    return FFTW(plan_r2r)(3, (int[]){n0, n1, n2}, in, out, (r2r_kind[]){kind0, kind1, kind2}, flags);
}
