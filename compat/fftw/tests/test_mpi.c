/* Under mpirun. The oracle is the system's FFTW-MPI in long double, which shares the process. */
#include "mpi/interface.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBERS = 1 << 14, CASES = 150 };

static char current_case[256];
static int pretended_rank, pretended_ranks;
static uint64_t seed;

#define WORLD MPI_COMM_WORLD
#define EXPECT(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))

_Noreturn static void fail(int line, const char *condition)
{
    (void)fprintf(stderr, "line %d: expected %s in %s\n", line, condition, current_case);
    MPI_Abort(WORLD, EXIT_FAILURE);
    abort();
}

/* Both libraries see these, so one process can ask for the local sizes of any rank of any number. */
BRIM_API int MPI_Comm_size(MPI_Comm comm, int *size)
{
    return (*size = pretended_ranks) ? MPI_SUCCESS : PMPI_Comm_size(comm, size);
}

BRIM_API int MPI_Comm_rank(MPI_Comm comm, int *rank)
{
    *rank = pretended_rank;
    return pretended_ranks ? MPI_SUCCESS : PMPI_Comm_rank(comm, rank);
}

static int draw(int least, int most)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return least + (int)((seed >> 33) % (uint64_t)(most - least + 1));
}

typedef struct problem {
    brim_kind kind;
    bool is_transpose, is_in_place;
    int rank, sign;
    ptrdiff_t n[4], stored[4], howmany, blocks[2]; /* `stored` has the complex array's lengths */
    r2r_kind kinds[4];
    unsigned flags;
} problem;

static problem draw_problem(int ranks)
{
    static const int longest[] = {0, 1000, 24, 9, 5};
    problem p = {.kind = (brim_kind)draw(BRIM_C2C, BRIM_R2R), .is_in_place = draw(0, 1), .sign = 2 * draw(0, 1) - 1};

    p.is_transpose = p.kind == BRIM_R2R && draw(0, 2) == 0;
    p.rank = p.is_transpose ? 2 : p.kind == BRIM_C2C && draw(0, 1) ? 1 : draw(2, 4);
    p.howmany = draw(0, 1) ? 1 : draw(2, 6);
    p.flags = (unsigned)draw(0, 3) * (p.rank == 1 ? FFTW_MPI_SCRAMBLED_IN : FFTW_MPI_TRANSPOSED_IN);
    for (int i = 0; i < p.rank; i++) {
        p.stored[i] = p.n[i] = draw(2, longest[p.rank]);
        p.kinds[i] = (r2r_kind)draw(FFTW_R2HC, FFTW_RODFT11);
    }
    if (p.kind == BRIM_R2C || p.kind == BRIM_C2R)
        p.stored[p.rank - 1] = p.n[p.rank - 1] / 2 + 1;
    for (int side = 0; side < 2 && p.rank > 1; side++) {
        const bool on_second_axis = p.is_transpose ? side == 1 : 0 != (p.flags & FFTW_MPI_TRANSPOSED_IN << side);

        p.blocks[side] = draw(0, 2) ? FFTW_MPI_DEFAULT_BLOCK : (p.stored[on_second_axis] - 1) / ranks + draw(1, 3);
        /* Told to keep an axis whole, FFTW reports all of it on every rank, with room for less. */
        if (p.blocks[side] >= (side && p.stored[1] < p.stored[0] ? p.stored[1] : p.stored[0]) ||
            p.blocks[side] >= p.stored[on_second_axis])
            p.blocks[side] = FFTW_MPI_DEFAULT_BLOCK;
    }
    /* With unequal blocks, FFTW's C2R leaves rows untransformed. */
    if (p.kind == BRIM_C2R && !p.flags)
        p.blocks[0] = p.blocks[1];
    (void)snprintf(current_case, sizeof current_case,
                   "kind %d, transpose %d, %tdx%tdx%tdx%td by %td, sign %d, flags %#x, blocks %td and %td, %d ranks",
                   p.kind, p.is_transpose, p.n[0], p.n[1], p.n[2], p.n[3], p.howmany, p.sign, p.flags, p.blocks[0],
                   p.blocks[1], ranks);
    return p;
}

#define LOCAL_SIZE(X, p, s)                                                                                           \
    ((p).rank == 1                                                                                                    \
         ? X(mpi_local_size_many_1d)((p).n[0], (p).howmany, WORLD, (p).sign, (p).flags, s, (s) + 1, (s) + 2, (s) + 3) \
         : X(mpi_local_size_many_transposed)((p).rank, (p).stored, (p).howmany, (p).blocks[0], (p).blocks[1], WORLD,  \
                                             s, (s) + 1, (s) + 2, (s) + 3))
#define ORACLE(name) fftwl_##name

static void ranks_get_the_same_indices(void)
{
    for (int i = 0; i < 100 * CASES; i++) {
        pretended_ranks = draw(1, 24);
        pretended_rank = draw(0, pretended_ranks - 1);

        const problem p = draw_problem(pretended_ranks);
        ptrdiff_t ours[4], theirs[4];
        const ptrdiff_t room = LOCAL_SIZE(FFTW, p, ours), their_room = LOCAL_SIZE(ORACLE, p, theirs);

        EXPECT(memcmp(ours, theirs, sizeof ours) == 0);
        EXPECT(room > 0 && (room <= their_room || (p.rank == 1 && p.flags)));
    }
    pretended_ranks = 0;
}

#define PLAN(X, p, in, out)                                                                                            \
    ((p).is_transpose ? X(mpi_plan_many_transpose)((p).n[0], (p).n[1], COMMON(p, in, out), (p).flags | FFTW_ESTIMATE)  \
     : (p).kind == BRIM_C2C                                                                                            \
         ? X(mpi_plan_many_dft)((p).rank, (p).n, COMMON(p, in, out), (p).sign, (p).flags | FFTW_ESTIMATE)              \
     : (p).kind == BRIM_R2C ? X(mpi_plan_many_dft_r2c)((p).rank, (p).n, COMMON(p, in, out), (p).flags | FFTW_ESTIMATE) \
     : (p).kind == BRIM_C2R                                                                                            \
         ? X(mpi_plan_many_dft_c2r)((p).rank, (p).n, COMMON(p, in, out), (p).flags | FFTW_ESTIMATE)                    \
         : X(mpi_plan_many_r2r)((p).rank, (p).n, COMMON(p, in, out), (p).kinds, (p).flags | FFTW_ESTIMATE))
#define COMMON(p, in, out) (p).howmany, (p).blocks[0], (p).blocks[1], (void *)(in), (void *)(out), WORLD

/* Numbers in this rank's output, padding included. */
static ptrdiff_t output_numbers(const problem *p)
{
    const int axis = p->is_transpose || (p->flags & FFTW_MPI_TRANSPOSED_OUT);
    ptrdiff_t sizes[4], numbers = p->howmany * (p->kind == BRIM_R2R ? 1 : 2);

    if (p->rank == 1)
        (void)LOCAL_SIZE(FFTW, *p, sizes);
    else
        FFTW(mpi_local_size_many)(1, &p->stored[axis], 1, p->blocks[1], WORLD, &sizes[2], &sizes[3]);
    for (int i = 0; i < p->rank; i++)
        numbers *= i == axis ? sizes[2] : p->stored[i];
    return numbers;
}

static void expect_same_output(const problem *p, const real *ours, const long double *theirs)
{
    const ptrdiff_t last = p->rank - 1, numbers = output_numbers(p);
    double sums[2] = {0, 0};

    for (ptrdiff_t i = 0; i < numbers; i++) {
        if (p->kind != BRIM_C2R || i / p->howmany % (2 * p->stored[last]) < p->n[last]) {
            sums[0] += (double)((ours[i] - theirs[i]) * (ours[i] - theirs[i]));
            sums[1] += (double)(theirs[i] * theirs[i]);
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, WORLD);
    EXPECT(sqrt(sums[0] / sums[1]) <= (PRECISION == BRIM_FLOAT ? 8e-7 : 2e-15));
}

static void plans_give_the_same_arrays(int rank, int ranks)
{
    static real ours[2][NUMBERS];
    static long double theirs[2][NUMBERS];
    int compared = 0;

    for (int i = 0; i < CASES; i++) {
        const problem p = draw_problem(ranks);
        const int out = !p.is_in_place;
        const bool has_new_arrays = draw(0, 2) == 0; /* which are placed the other way */
        handle plan = PLAN(FFTW, p, ours[0], ours[has_new_arrays ? !out : out]);
        fftwl_plan oracle = PLAN(ORACLE, p, theirs[0], theirs[out]);

        EXPECT(plan || !oracle);
        for (int j = 0; j < NUMBERS && oracle; j++)
            theirs[0][j] = ours[0][j] = (real)((j * 7919L + rank) * j % 1009) / 1009 - (real)0.5;
        if (oracle) {
            if (has_new_arrays)
                FFTW(mpi_execute_r2r)(plan, ours[0], ours[out]);
            else
                FFTW(execute)(plan);
            fftwl_execute(oracle);
            expect_same_output(&p, ours[out], theirs[out]);
            compared++;
        }
        FFTW(destroy_plan)(plan);
        fftwl_destroy_plan(oracle);
    }
    EXPECT(compared > CASES / 2);
}

static void impossible_plans_are_refused_on_every_rank(int rank, int ranks)
{
    static pair x[64];
    const ptrdiff_t n[] = {4 * ranks, 2};

    (void)snprintf(current_case, sizeof current_case, "refusals");
    EXPECT(!FFTW(mpi_plan_many_dft)(2, n, 1, 3, 0, x, x, WORLD, FFTW_FORWARD, 0));
    EXPECT(!FFTW(mpi_plan_many_dft)(2, n, rank == 0 ? -1 : 1, 0, 0, x, x, WORLD, FFTW_FORWARD, 0));
    EXPECT(!FFTW(mpi_plan_dft_2d)(4, 0, x, x, WORLD, FFTW_FORWARD, 0));
    EXPECT(!FFTW(mpi_plan_dft_1d)(-4, x, x, WORLD, FFTW_FORWARD, 0));
    EXPECT(!FFTW(mpi_plan_dft_r2c)(1, n, *x, x, WORLD, 0));
    EXPECT(!FFTW(mpi_plan_r2r_2d)(4, 1, *x, *x, WORLD, FFTW_DHT, FFTW_REDFT00, 0));
}

static void wisdom_reaches_every_rank(int rank, int ranks)
{
    char text[128];

    (void)snprintf(text, sizeof text, "(fftw-3.3.10 fftw" SUFFIX "_wisdom #x1 (entry %d))", rank);
    EXPECT(FFTW(import_wisdom_from_string)(text));
    FFTW(mpi_gather_wisdom)(WORLD);
    FFTW(mpi_broadcast_wisdom)(WORLD);

    char *all = FFTW(export_wisdom_to_string)();

    for (int other = 0; other < ranks; other++) {
        (void)snprintf(text, sizeof text, "(entry %d)", other);
        EXPECT(strstr(all, text));
    }
    free(all);
}

int main(int argc, char **argv)
{
    int rank, ranks;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    FFTW(mpi_init)();
    fftwl_mpi_init();
    seed = (uint64_t)ranks;
    ranks_get_the_same_indices();
    plans_give_the_same_arrays(rank, ranks);
    impossible_plans_are_refused_on_every_rank(rank, ranks);
    wisdom_reaches_every_rank(rank, ranks);
    FFTW(mpi_cleanup)();
    return MPI_Finalize();
}
