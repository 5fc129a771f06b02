#include "problem.h"
#include "status.h"

static void export_box(brim_mpi_box *to, const problem *p, const grid *g, dimensions done, int rank)
{
    const box domain = problem_domain(p, done);
    const box b = grid_box(g, &domain, rank);

    *to = (brim_mpi_box){0};
    for (int i = 0; i < p->fft.rank; i++) {
        to->start[i] = b.start[i + 1];
        to->count[i] = b.count[i + 1];
    }
}

/* A row of the grid splits axis 1 in space and axis 2 in the spectrum, and a column axes 0 and 1. The grid that leaves
 * the fewest ranks idle wins, and then the squarest, with short rows, which may fit one machine. */
static int row_length(const box *spectrum, int ranks)
{
    const int64_t *n = spectrum->count + 1;
    int64_t most_busy = 0;
    int best = 1;

    for (int row = 1; row <= ranks; row++) {
        const int64_t column = ranks / row;
        const int64_t busy = smaller(column, smaller(n[0], n[1])) * smaller(row, smaller(n[1], n[2]));

        if (ranks % row == 0 && (busy > most_busy || (busy == most_busy && row <= column))) {
            most_busy = busy;
            best = row;
        }
    }
    return best;
}

brim_status brim_mpi_suggest(const brim_fft *fft, brim_mpi_split split, int rank, int ranks, brim_mpi_box *space,
                             brim_mpi_box *spectrum)
{
    problem p;

    TRY(problem_read(&p, fft, 0));
    if (p.fft.rank < 2)
        return FAIL(BRIM_ERROR_ARGUMENT, "fft.rank is 1, but a split needs two axes");
    if ((unsigned)split > BRIM_MPI_PENCILS)
        return FAIL(BRIM_ERROR_ARGUMENT, "split is %d, which is no brim_mpi_split", (int)split);
    if (rank < 0 || rank >= ranks)
        return FAIL(BRIM_ERROR_ARGUMENT, "rank is %d, which is not one of %d", rank, ranks);
    if (!space || !spectrum)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s is NULL", space ? "spectrum" : "space");

    const dimensions in_space = p.fft.kind == BRIM_C2R ? p.transformed : 0, in_spectrum = p.transformed ^ in_space;
    const box bins = problem_domain(&p, in_spectrum);
    const bool slabs_suffice = ranks <= smaller(bins.count[1], bins.count[2]);
    const bool pencils = p.fft.rank > 2 && (split == BRIM_MPI_USUAL_SPLIT ? !slabs_suffice : split == BRIM_MPI_PENCILS);
    const int row = pencils ? row_length(&bins, ranks) : 1;

    export_box(space, &p, &(grid){{1, 2}, {ranks / row, row}}, in_space, rank);
    export_box(spectrum, &p, &(grid){{2, 3}, {ranks / row, row}}, in_spectrum, rank);
    return BRIM_OK;
}
