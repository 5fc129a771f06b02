/* test_mpi TARGET WORD..., under mpirun. The words are random=COUNT, seed=SEED for one such case, sliced, bricks,
 * failures and huge. */
#include "tests.h"

#include <stdlib.h>
#include <string.h>

world the;

void fail_test(const char *file, int line, const char *condition)
{
    (void)fprintf(stderr, "%s:%d: rank %d of %d expected %s\nin %s\nlatest errors: \"%s\", \"%s\"\n", file, line,
                  the.rank, the.ranks, condition, the.current_case, brim_mpi_last_error(), brim_last_error());
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

static void random_cases_match_one_process(uint64_t first, uint64_t count)
{
    for (uint64_t seed = first; seed < first + count; seed++) {
        (void)snprintf(the.current_case, sizeof the.current_case, "seed=%llu", (unsigned long long)seed);

        const test_case c = random_case(seed);

        try_case(&c);
    }
}

static int64_t bytes_in(const test_case *c, const brim_mpi_box *b)
{
    return b->count[0] * b->count[1] * b->count[2] * 2 * (int64_t)real_bytes(c->fft.precision);
}

/* Arrays that are large enough to go in several rounds, there and back, with the output transposed and not. */
static void large_cases_take_few_reshapes_and_two_arrays(void)
{
    enum { SCRATCH_BYTES = 1 << 19 }; /* for the rank's own transforms, and for uneven parts */
    const bool has_pencils = the.ranks == 4 || the.ranks == 6;

    for (int i = 0; i < (the.target->kind == TARGET_SIMULATOR ? 3 : 6); i++) {
        static const brim_kind kinds[] = {BRIM_R2C, BRIM_C2R, BRIM_C2C};
        const brim_fft fft = {BRIM_FFT_INIT,
                              .kind = kinds[i % 3],
                              .precision = BRIM_DOUBLE,
                              .rank = 3,
                              .n = {15 * the.ranks, 24 * the.ranks, i % 3 == 2 ? 96 : 190},
                              .flags = i % 2 * BRIM_IN_PLACE};
        const bool is_pencils = has_pencils && i >= 3, returns = i == 2;
        test_case c = suggested_case(fft, is_pencils ? BRIM_MPI_PENCILS : BRIM_MPI_SLABS);

        if (returns)
            c.layout.out = c.layout.in;
        c.layout.exchange = i % 4 == 1 ? BRIM_MPI_PINNED : BRIM_MPI_MESSAGES;
        if (the.target->kind == TARGET_GPU || i == 5)
            c.layout.exchange &= BRIM_MPI_PINNED;
        (void)snprintf(the.current_case, sizeof the.current_case, "large case %d", i);

        const brim_mpi_counts counts = try_case(&c);
        const int64_t array_bytes = bytes_in(&c, fft.kind == BRIM_C2R ? &c.layout.in : &c.layout.out);

        EXPECT(counts.reshapes == (the.ranks == 1 ? 0 : is_pencils || returns ? 2 : 1));
        EXPECT(i > 1 || counts.messages >= 2 * (the.ranks - 1));
        EXPECT(counts.workspace_bytes <= 2 * array_bytes + SCRATCH_BYTES);
    }
}

/* Each rank in turn takes half of what is left, along another axis. */
static void bricks_take_three_reshapes(void)
{
    enum { EDGE = 24 };
    test_case c = {{BRIM_FFT_INIT, .rank = 3, .n = {EDGE, EDGE, EDGE}}, {BRIM_MPI_LAYOUT_INIT}};
    brim_mpi_box *b = &c.layout.in;

    *b = (brim_mpi_box){.count = {EDGE, EDGE, EDGE}};
    for (int i = 0; i <= the.rank && i < the.ranks - 1; i++) {
        b->count[i % 3] /= 2;
        b->start[i % 3] += i < the.rank ? b->count[i % 3] : 0;
    }
    c.layout.out = *b;
    (void)snprintf(the.current_case, sizeof the.current_case, "bricks");
    EXPECT(try_case(&c).reshapes == (the.ranks == 1 ? 0 : the.ranks < 4 ? 2 : 3));
}

/* Rank 0 hands a row of more than 2^31 bytes to the last, contiguous and then from every other element. */
static void a_message_may_exceed_an_int(void)
{
    for (int64_t stride = 1; stride <= 2; stride++) {
        const int64_t n = ((int64_t)1 << 29) + 5;
        const brim_fft fft = {BRIM_FFT_INIT, .kind = BRIM_R2R, .n = {n}};
        brim_mpi_layout layout = {BRIM_MPI_LAYOUT_INIT, .skipped_axes = 1, .exchange = BRIM_MPI_MESSAGES};
        const int64_t given = the.rank == 0 ? n : 0, taken = the.rank == the.ranks - 1 ? n : 0;
        uint32_t *in = must_allocate((size_t)(given * stride) + 1, sizeof *in);
        uint32_t *out = must_allocate((size_t)taken + 1, sizeof *out);
        brim_mpi_plan *plan;

        layout.in = (brim_mpi_box){.count = {given}, .stride = {stride}};
        layout.out.count[0] = taken;
        for (int64_t i = 0; i < given; i++)
            in[i * stride] = (uint32_t)i + 1;
        EXPECT_OK(brim_mpi_plan_fft(&plan, MPI_COMM_WORLD, the.cpu, &fft, &layout));
        EXPECT_OK(brim_mpi_execute(plan, in, out, NULL));
        for (int64_t i = 0; i < taken; i++)
            EXPECT(out[i] == (uint32_t)i + 1);
        brim_mpi_plan_destroy(plan);
        free(in);
        free(out);
    }
}

static void run(const char *word)
{
    const char *equals = strchr(word, '=');
    const uint64_t number = equals ? strtoull(equals + 1, NULL, 10) : 0;

    if (strncmp(word, "random=", strlen("random=")) == 0)
        random_cases_match_one_process(target_seed(the.target) + 1000000 * (uint64_t)the.ranks, number);
    else if (strncmp(word, "seed=", strlen("seed=")) == 0)
        random_cases_match_one_process(number, 1);
    else if (strcmp(word, "sliced") == 0)
        large_cases_take_few_reshapes_and_two_arrays();
    else if (strcmp(word, "bricks") == 0)
        bricks_take_three_reshapes();
    else if (strcmp(word, "failures") == 0)
        test_failures();
    else if (strcmp(word, "huge") == 0)
        a_message_may_exceed_an_int();
    else
        EXPECT(!"a known word");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &the.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &the.ranks);
    EXPECT(argc > 2 && (the.target = target_named(argv[1])));

    const int opened = target_open(the.target, &the.device);

    if (opened == EXIT_SKIPPED) {
        (void)printf("skipped: there is no %s\n", argv[1]);
        return MPI_Finalize();
    }
    EXPECT(opened == EXIT_SUCCESS);
    EXPECT_OK(brim_device_open(&the.cpu, "cpu"));
    EXPECT_OK(brim_device_set_threads(the.cpu, 1));
    EXPECT_OK(brim_stream_create(the.device, &the.stream));
    for (int i = 2; i < argc; i++)
        run(argv[i]);
    MPI_Finalize(); /* first, as an MPI that has taken a GPU's memory still uses its context */
    brim_stream_destroy(the.device, the.stream);
    brim_device_close(the.device);
    brim_device_close(the.cpu);
    return EXIT_SUCCESS;
}
