/* Every rank gets the indices that FFTW gives it, as programs' files and other libraries depend on them. */
#include "blocks.h"

#include <math.h>

static int ranks_of(MPI_Comm comm)
{
    int ranks = 1;

    MPI_Comm_size(comm, &ranks);
    return ranks;
}

static ptrdiff_t larger(ptrdiff_t a, ptrdiff_t b)
{
    return a > b ? a : b;
}

ptrdiff_t block_size(ptrdiff_t n, ptrdiff_t block, MPI_Comm comm)
{
    return block != FFTW_MPI_DEFAULT_BLOCK ? block : (n - 1) / ranks_of(comm) + 1;
}

range own_block(ptrdiff_t n, ptrdiff_t block, MPI_Comm comm)
{
    int rank = 0;

    MPI_Comm_rank(comm, &rank);
    block = block_size(n, block, comm);
    if (n < 1 || block < 1 || rank > (n - 1) / block)
        return (range){0, 0};
    return (range){rank * block, n - rank * block < block ? n - rank * block : block};
}

/* A forward transform's rows: one for each rank if they divide it into long enough ones, or else as near to a square as
 * it gets. */
static ptrdiff_t forward_rows(ptrdiff_t n, int ranks)
{
    const ptrdiff_t root = (ptrdiff_t)sqrt((double)n);
    ptrdiff_t rows = root;

    if (n % ranks == 0 && ranks <= root)
        return ranks;
    if (n % root == 0)
        return n / root;
    while (n % rows)
        rows--;
    return rows;
}

matrix matrix_for(ptrdiff_t n, ptrdiff_t howmany, MPI_Comm comm, int sign, unsigned flags)
{
    const int ranks = ranks_of(comm);
    const ptrdiff_t rows = n > 0 ? forward_rows(n, ranks) : 1;

    if (rows == 1 || rows == n)
        return (matrix){.in_block = n, .out_block = n};
    if (howmany >= ranks && !(flags & (FFTW_MPI_SCRAMBLED_IN | FFTW_MPI_SCRAMBLED_OUT)))
        return (matrix){.in_block = block_size(n, 0, comm), .out_block = block_size(n, 0, comm)};

    matrix m = {.rows = sign == FFTW_FORWARD ? rows : n / rows};

    m.columns = n / m.rows;

    const ptrdiff_t of_rows = block_size(m.rows, 0, comm) * m.columns,
                    of_columns = block_size(m.columns, 0, comm) * m.rows;

    m.in_block = flags & FFTW_MPI_SCRAMBLED_IN ? of_columns : of_rows;
    m.out_block = flags & FFTW_MPI_SCRAMBLED_OUT ? of_rows : of_columns;
    return m;
}

static ptrdiff_t report_range(range r, ptrdiff_t *count, ptrdiff_t *start)
{
    *start = r.start;
    return *count = r.count;
}

ptrdiff_t FFTW(mpi_local_size_many_1d)(ptrdiff_t n0, ptrdiff_t howmany, MPI_Comm comm, int sign, unsigned flags,
                                       ptrdiff_t *local_ni, ptrdiff_t *local_i_start, ptrdiff_t *local_no,
                                       ptrdiff_t *local_o_start)
{
    const matrix m = matrix_for(n0, howmany, comm, sign, flags);
    ptrdiff_t room = larger(report_range(own_block(n0, m.in_block, comm), local_ni, local_i_start),
                            report_range(own_block(n0, m.out_block, comm), local_no, local_o_start));

    if (m.rows) /* the output also holds a block of columns halfway */
        room = larger(block_size(m.rows, 0, comm) * m.columns, block_size(m.columns, 0, comm) * m.rows);
    return larger(room, 1) * howmany;
}

ptrdiff_t FFTW(mpi_local_size_1d)(ptrdiff_t n0, MPI_Comm comm, int sign, unsigned flags, ptrdiff_t *local_ni,
                                  ptrdiff_t *local_i_start, ptrdiff_t *local_no, ptrdiff_t *local_o_start)
{
    return FFTW(mpi_local_size_many_1d)(n0, 1, comm, sign, flags, local_ni, local_i_start, local_no, local_o_start);
}

ptrdiff_t FFTW(mpi_local_size_many_transposed)(int rnk, const ptrdiff_t *n, ptrdiff_t howmany, ptrdiff_t block0,
                                               ptrdiff_t block1, MPI_Comm comm, ptrdiff_t *local_n0,
                                               ptrdiff_t *local_0_start, ptrdiff_t *local_n1, ptrdiff_t *local_1_start)
{
    if (rnk < 1) {
        report_range((range){0, 1}, local_n0, local_0_start);
        return report_range((range){0, 1}, local_n1, local_1_start) * howmany;
    }

    const ptrdiff_t rows = report_range(own_block(n[0], block0, comm), local_n0, local_0_start);
    const ptrdiff_t columns = report_range(own_block(n[rnk > 1], block1, comm), local_n1, local_1_start);
    ptrdiff_t room = rnk > 1 ? larger(rows * n[1], columns * n[0]) : larger(rows, columns);

    for (int i = 2; i < rnk; i++)
        room *= n[i];
    return larger(room, 1) * howmany;
}

/* With room for the transposed array, since programs that ask only this may still plan with those flags. */
ptrdiff_t FFTW(mpi_local_size_many)(int rnk, const ptrdiff_t *n, ptrdiff_t howmany, ptrdiff_t block0, MPI_Comm comm,
                                    ptrdiff_t *local_n0, ptrdiff_t *local_0_start)
{
    ptrdiff_t local_n1, local_1_start;

    return FFTW(mpi_local_size_many_transposed)(rnk, n, howmany, block0, FFTW_MPI_DEFAULT_BLOCK, comm, local_n0,
                                                local_0_start, &local_n1, &local_1_start);
}

ptrdiff_t FFTW(mpi_local_size_transposed)(int rnk, const ptrdiff_t *n, MPI_Comm comm, ptrdiff_t *local_n0,
                                          ptrdiff_t *local_0_start, ptrdiff_t *local_n1, ptrdiff_t *local_1_start)
{
    return FFTW(mpi_local_size_many_transposed)(rnk, n, 1, FFTW_MPI_DEFAULT_BLOCK, FFTW_MPI_DEFAULT_BLOCK, comm,
                                                local_n0, local_0_start, local_n1, local_1_start);
}

ptrdiff_t FFTW(mpi_local_size_2d_transposed)(ptrdiff_t n0, ptrdiff_t n1, MPI_Comm comm, ptrdiff_t *local_n0,
                                             ptrdiff_t *local_0_start, ptrdiff_t *local_n1, ptrdiff_t *local_1_start)
{
    return FFTW(mpi_local_size_3d_transposed)(n0, n1, 1, comm, local_n0, local_0_start, local_n1, local_1_start);
}

ptrdiff_t FFTW(mpi_local_size_3d_transposed)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, MPI_Comm comm,
                                             ptrdiff_t *local_n0, ptrdiff_t *local_0_start, ptrdiff_t *local_n1,
                                             ptrdiff_t *local_1_start)
{
    return FFTW(mpi_local_size_transposed)(3, (ptrdiff_t[]){n0, n1, n2}, comm, local_n0, local_0_start, local_n1,
                                           local_1_start);
}

ptrdiff_t FFTW(mpi_local_size)(int rnk, const ptrdiff_t *n, MPI_Comm comm, ptrdiff_t *local_n0,
                               ptrdiff_t *local_0_start)
{
    return FFTW(mpi_local_size_many)(rnk, n, 1, FFTW_MPI_DEFAULT_BLOCK, comm, local_n0, local_0_start);
}

ptrdiff_t FFTW(mpi_local_size_2d)(ptrdiff_t n0, ptrdiff_t n1, MPI_Comm comm, ptrdiff_t *local_n0,
                                  ptrdiff_t *local_0_start)
{
    return FFTW(mpi_local_size)(2, (ptrdiff_t[]){n0, n1}, comm, local_n0, local_0_start);
}

ptrdiff_t FFTW(mpi_local_size_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, MPI_Comm comm, ptrdiff_t *local_n0,
                                  ptrdiff_t *local_0_start)
{
    return FFTW(mpi_local_size)(3, (ptrdiff_t[]){n0, n1, n2}, comm, local_n0, local_0_start);
}
