#include "distributed.h"

static slabs slabs_for(ptrdiff_t block, bool is_transposed)
{
    return (slabs){.axis = is_transposed, .block = block, .is_transposed = is_transposed};
}

/* Cooley and Tukey on a matrix: transforms down the columns, twiddles, transforms along the rows, and a transpose. */
static handle plan_six_steps(const request *q, matrix m, unsigned flags)
{
    const slabs columns = {.axis = 1};
    request down = *q;

    down.rank = 2;
    down.n = (ptrdiff_t[]){m.rows, m.columns};

    request along = down;

    down.skipped_axes = 1U << 1;
    down.from = slabs_for(FFTW_MPI_DEFAULT_BLOCK, flags & FFTW_MPI_SCRAMBLED_IN);
    down.to = along.from = columns;
    along.skipped_axes = 1U << 0;
    along.to = slabs_for(FFTW_MPI_DEFAULT_BLOCK, !(flags & FFTW_MPI_SCRAMBLED_OUT));
    along.in = along.out;
    return distributed_create(&down, twiddles_create(m, own_block(m.columns, 0, q->comm), q->howmany, q->sign), &along);
}

static handle plan_complex_1d(request *q, unsigned flags)
{
    const matrix m = matrix_for(q->n[0], q->howmany, q->comm, q->sign, flags);

    q->from.block = q->from.block == FFTW_MPI_DEFAULT_BLOCK ? m.in_block : q->from.block;
    q->to.block = q->to.block == FFTW_MPI_DEFAULT_BLOCK ? m.out_block : q->to.block;
    if (m.rows && q->from.block == m.in_block && q->to.block == m.out_block)
        return plan_six_steps(q, m, flags);
    if (m.rows && (flags & (FFTW_MPI_SCRAMBLED_IN | FFTW_MPI_SCRAMBLED_OUT)))
        return distributed_refuse("a scrambled transform with blocks of its own");
    return distributed_create(q, NULL, NULL); /* the ranks share out the tuples */
}

static handle plan_many(request q, ptrdiff_t in_block, ptrdiff_t out_block, unsigned flags)
{
    q.from = slabs_for(in_block, q.rank > 1 && (flags & FFTW_MPI_TRANSPOSED_IN));
    q.to = slabs_for(out_block, q.rank > 1 && (flags & FFTW_MPI_TRANSPOSED_OUT));
    return q.rank == 1 && q.kind == BRIM_C2C ? plan_complex_1d(&q, flags) : distributed_create(&q, NULL, NULL);
}

/* The arguments that every advanced planner has. */
#define REQUEST(...)                                                                             \
    (request)                                                                                    \
    {                                                                                            \
        .rank = rnk, .n = n, .howmany = howmany, .in = in, .out = out, .comm = comm, __VA_ARGS__ \
    }

handle FFTW(mpi_plan_many_dft)(int rnk, const ptrdiff_t *n, ptrdiff_t howmany, ptrdiff_t block, ptrdiff_t tblock,
                               pair *in, pair *out, MPI_Comm comm, int sign, unsigned flags)
{
    return plan_many(REQUEST(.kind = BRIM_C2C, .sign = sign), block, tblock, flags);
}

handle FFTW(mpi_plan_dft)(int rnk, const ptrdiff_t *n, pair *in, pair *out, MPI_Comm comm, int sign, unsigned flags)
{
    return FFTW(mpi_plan_many_dft)(rnk, n, 1, 0, 0, in, out, comm, sign, flags);
}

handle FFTW(mpi_plan_dft_1d)(ptrdiff_t n0, pair *in, pair *out, MPI_Comm comm, int sign, unsigned flags)
{
    return FFTW(mpi_plan_dft)(1, &n0, in, out, comm, sign, flags);
}

handle FFTW(mpi_plan_dft_2d)(ptrdiff_t n0, ptrdiff_t n1, pair *in, pair *out, MPI_Comm comm, int sign, unsigned flags)
{
    return FFTW(mpi_plan_dft)(2, (ptrdiff_t[]){n0, n1}, in, out, comm, sign, flags);
}

handle FFTW(mpi_plan_dft_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, pair *in, pair *out, MPI_Comm comm, int sign,
                             unsigned flags)
{
    return FFTW(mpi_plan_dft)(3, (ptrdiff_t[]){n0, n1, n2}, in, out, comm, sign, flags);
}

handle FFTW(mpi_plan_many_dft_r2c)(int rnk, const ptrdiff_t *n, ptrdiff_t howmany, ptrdiff_t iblock, ptrdiff_t oblock,
                                   real *in, pair *out, MPI_Comm comm, unsigned flags)
{
    return plan_many(REQUEST(.kind = BRIM_R2C), iblock, oblock, flags);
}

handle FFTW(mpi_plan_dft_r2c)(int rnk, const ptrdiff_t *n, real *in, pair *out, MPI_Comm comm, unsigned flags)
{
    return FFTW(mpi_plan_many_dft_r2c)(rnk, n, 1, 0, 0, in, out, comm, flags);
}

handle FFTW(mpi_plan_dft_r2c_2d)(ptrdiff_t n0, ptrdiff_t n1, real *in, pair *out, MPI_Comm comm, unsigned flags)
{
    return FFTW(mpi_plan_dft_r2c)(2, (ptrdiff_t[]){n0, n1}, in, out, comm, flags);
}

handle FFTW(mpi_plan_dft_r2c_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, real *in, pair *out, MPI_Comm comm,
                                 unsigned flags)
{
    return FFTW(mpi_plan_dft_r2c)(3, (ptrdiff_t[]){n0, n1, n2}, in, out, comm, flags);
}

handle FFTW(mpi_plan_many_dft_c2r)(int rnk, const ptrdiff_t *n, ptrdiff_t howmany, ptrdiff_t iblock, ptrdiff_t oblock,
                                   pair *in, real *out, MPI_Comm comm, unsigned flags)
{
    return plan_many(REQUEST(.kind = BRIM_C2R), iblock, oblock, flags);
}

handle FFTW(mpi_plan_dft_c2r)(int rnk, const ptrdiff_t *n, pair *in, real *out, MPI_Comm comm, unsigned flags)
{
    return FFTW(mpi_plan_many_dft_c2r)(rnk, n, 1, 0, 0, in, out, comm, flags);
}

handle FFTW(mpi_plan_dft_c2r_2d)(ptrdiff_t n0, ptrdiff_t n1, pair *in, real *out, MPI_Comm comm, unsigned flags)
{
    return FFTW(mpi_plan_dft_c2r)(2, (ptrdiff_t[]){n0, n1}, in, out, comm, flags);
}

handle FFTW(mpi_plan_dft_c2r_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, pair *in, real *out, MPI_Comm comm,
                                 unsigned flags)
{
    return FFTW(mpi_plan_dft_c2r)(3, (ptrdiff_t[]){n0, n1, n2}, in, out, comm, flags);
}

handle FFTW(mpi_plan_many_r2r)(int rnk, const ptrdiff_t *n, ptrdiff_t howmany, ptrdiff_t iblock, ptrdiff_t oblock,
                               real *in, real *out, MPI_Comm comm, const r2r_kind *kind, unsigned flags)
{
    return plan_many(REQUEST(.kind = BRIM_R2R, .kinds = kind), iblock, oblock, flags);
}

handle FFTW(mpi_plan_r2r)(int rnk, const ptrdiff_t *n, real *in, real *out, MPI_Comm comm, const r2r_kind *kind,
                          unsigned flags)
{
    return FFTW(mpi_plan_many_r2r)(rnk, n, 1, 0, 0, in, out, comm, kind, flags);
}

handle FFTW(mpi_plan_r2r_2d)(ptrdiff_t n0, ptrdiff_t n1, real *in, real *out, MPI_Comm comm, r2r_kind kind0,
                             r2r_kind kind1, unsigned flags)
{
    return FFTW(mpi_plan_r2r)(2, (ptrdiff_t[]){n0, n1}, in, out, comm, (r2r_kind[]){kind0, kind1}, flags);
}

handle FFTW(mpi_plan_r2r_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, real *in, real *out, MPI_Comm comm,
                             r2r_kind kind0, r2r_kind kind1, r2r_kind kind2, unsigned flags)
{
    return FFTW(mpi_plan_r2r)(3, (ptrdiff_t[]){n0, n1, n2}, in, out, comm, (r2r_kind[]){kind0, kind1, kind2}, flags);
}

/* Here the flags change only the order in each rank's memory. */
handle FFTW(mpi_plan_many_transpose)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t howmany, ptrdiff_t block0, ptrdiff_t block1,
                                     real *in, real *out, MPI_Comm comm, unsigned flags)
{
    const ptrdiff_t n[] = {n0, n1};
    const int rnk = 2;
    const slabs from = {0, block0, flags & FFTW_MPI_TRANSPOSED_IN},
                to = {1, block1, !(flags & FFTW_MPI_TRANSPOSED_OUT)};

    return distributed_create(&REQUEST(.kind = BRIM_R2R, .skipped_axes = 3, .from = from, .to = to), NULL, NULL);
}

handle FFTW(mpi_plan_transpose)(ptrdiff_t n0, ptrdiff_t n1, real *in, real *out, MPI_Comm comm, unsigned flags)
{
    return FFTW(mpi_plan_many_transpose)(n0, n1, 1, 0, 0, in, out, comm, flags);
}
