/* Whatever goes wrong on one rank, all get its status and its message, and can go on. */
#include "tests.h"

#include <errno.h>
#include <string.h>

/* The linker routes these calls here. The allocation of that number from now fails, once. */
static int64_t countdown;
static bool has_no_shared_memory;

static bool fails_now(void)
{
    return countdown > 0 && --countdown == 0;
}

void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
brim_status __real_brim_alloc(brim_device *device, void **memory, size_t bytes);
brim_status __real_brim_alloc_host(brim_device *device, void **memory, size_t bytes);
int __real_memfd_create(const char *name, unsigned flags);

void *__wrap_malloc(size_t bytes)
{
    return fails_now() ? NULL : __real_malloc(bytes);
}

void *__wrap_calloc(size_t count, size_t bytes)
{
    return fails_now() ? NULL : __real_calloc(count, bytes);
}

brim_status __wrap_brim_alloc(brim_device *device, void **memory, size_t bytes)
{
    return fails_now() ? BRIM_ERROR_MEMORY : __real_brim_alloc(device, memory, bytes);
}

brim_status __wrap_brim_alloc_host(brim_device *device, void **memory, size_t bytes)
{
    return fails_now() ? BRIM_ERROR_MEMORY : __real_brim_alloc_host(device, memory, bytes);
}

int __wrap_memfd_create(const char *name, unsigned flags)
{
    errno = ENOSYS;
    return has_no_shared_memory ? -1 : __real_memfd_create(name, flags);
}

static test_case sound_case(void)
{
    return suggested_case((brim_fft){BRIM_FFT_INIT, .rank = 3, .n = {2 * the.ranks, 2 * the.ranks, 3}}, BRIM_MPI_SLABS);
}

static bool is_last(void)
{
    return the.rank == the.ranks - 1;
}

static void expect_last_rank_blamed(const char *words)
{
    char rank[32];

    (void)snprintf(rank, sizeof rank, "rank %d: ", the.ranks - 1);
    EXPECT(strncmp(brim_mpi_last_error(), rank, strlen(rank)) == 0 && strstr(brim_mpi_last_error(), words));
}

/* Only the last rank plans `flawed`. */
static void expect_refusal(const test_case *flawed, brim_status status, const char *words)
{
    const test_case c = is_last() ? *flawed : sound_case();
    brim_mpi_plan *plan = (brim_mpi_plan *)&the;

    (void)snprintf(the.current_case, sizeof the.current_case, "the refusal \"%s\"", words);
    EXPECT(brim_mpi_plan_fft(&plan, MPI_COMM_WORLD, the.device, &c.fft, &c.layout) == status && !plan);
    expect_last_rank_blamed(words);
}

#define REFUSED(change, status, words)     \
    do {                                   \
        test_case c = sound_case();        \
        (change);                          \
        expect_refusal(&c, status, words); \
    } while (0)

static void one_rank_s_mistake_is_everyone_s(void)
{
    REFUSED(c.layout.in.count[2]--, BRIM_ERROR_ARGUMENT, "the input boxes leave a gap");
    REFUSED(c.layout.out.count[1]--, BRIM_ERROR_ARGUMENT, "the output boxes leave a gap");
    REFUSED(c.layout.in.count[0]++, BRIM_ERROR_ARGUMENT, "the input box has 3 indices");
    REFUSED(c.layout.out.start[2] = -1, BRIM_ERROR_ARGUMENT, "from -1 along axis 2");
    REFUSED(c.layout.out.stride[2] = 1, BRIM_ERROR_ARGUMENT, "coincide");
    REFUSED(c.layout.in.stride[0] = INT64_MIN, BRIM_ERROR_LIMIT, "stride");
    REFUSED(c.layout.size = 0, BRIM_ERROR_ARGUMENT, "layout.size is 0");
    REFUSED(c.fft.n[1] = 0, BRIM_ERROR_ARGUMENT, "fft.n[1] is 0");
    REFUSED(c.fft.n[1] = INT64_MAX, BRIM_ERROR_LIMIT, "2^48");
    REFUSED(c.fft.flags = BRIM_SPLIT_INPUT, BRIM_ERROR_ARGUMENT, "fft.flags");
    if (the.ranks == 1)
        return;
    REFUSED(c.layout.in.start[0]--, BRIM_ERROR_ARGUMENT, "the input box overlaps that of rank");
    REFUSED(c.layout.out.start[1] = 0, BRIM_ERROR_ARGUMENT, "the output box overlaps that of rank 0");
    REFUSED(c.fft.n[2] = 4, BRIM_ERROR_ARGUMENT, "fft.n[2] is 4, but 3 on rank 0");
    REFUSED(c.fft.precision = BRIM_DOUBLE, BRIM_ERROR_ARGUMENT, "fft.precision");
    REFUSED(c.fft.direction = BRIM_INVERSE, BRIM_ERROR_ARGUMENT, "fft.direction");
    REFUSED(c.fft.batch = 2, BRIM_ERROR_ARGUMENT, "fft.batch");
    REFUSED(c.layout.skipped_axes = 4, BRIM_ERROR_ARGUMENT, "layout.skipped_axes is 4");
}

/* An earlier plan shares the workspace, and must survive. */
static void any_allocation_may_fail(brim_mpi_exchange exchange, bool has_earlier_plan)
{
    const test_case small = sound_case();
    test_case c = small;
    brim_mpi_plan *earlier = NULL, *plan = NULL;
    int failures = 0;

    (void)snprintf(the.current_case, sizeof the.current_case, "failing allocations");
    if (has_earlier_plan)
        EXPECT_OK(brim_mpi_plan_fft(&earlier, MPI_COMM_WORLD, the.device, &small.fft, &small.layout));
    c.fft.batch = 2;
    c.layout.exchange = exchange;
    for (int has_failed = 1, nth = 1; has_failed; nth++) {
        brim_mpi_plan_destroy(plan);
        countdown = is_last() ? nth : 0;

        const brim_status status = brim_mpi_plan_fft(&plan, MPI_COMM_WORLD, the.device, &c.fft, &c.layout);

        has_failed = countdown == 0;
        countdown = 0;
        MPI_Bcast(&has_failed, 1, MPI_INT, the.ranks - 1, MPI_COMM_WORLD);
        EXPECT(status == BRIM_OK || (status == BRIM_ERROR_MEMORY && has_failed));
        failures += status != BRIM_OK;
        if (status != BRIM_OK)
            expect_last_rank_blamed("");
    }
    EXPECT(failures > 0);
    try_plan(&c, plan);
    if (earlier)
        try_plan(&small, earlier);
    brim_mpi_plan_destroy(earlier);
    brim_mpi_plan_destroy(plan);
}

static void a_failed_call_leaves_no_rank_waiting(void)
{
    enum { ARRAY_BYTES = 1 << 16 };
    const test_case c = sound_case();
    brim_mpi_plan *plan;
    char *in;

    (void)snprintf(the.current_case, sizeof the.current_case, "failing calls");
    EXPECT_OK(brim_mpi_plan_fft(&plan, MPI_COMM_WORLD, the.device, &c.fft, &c.layout));
    EXPECT_OK(brim_alloc(the.device, (void **)&in, 2 * ARRAY_BYTES));
    EXPECT_OK(brim_fill_async(the.device, in, 0, ARRAY_BYTES, the.stream));
    EXPECT(brim_mpi_execute(plan, is_last() ? NULL : in, in + ARRAY_BYTES, the.stream) == BRIM_ERROR_ARGUMENT);
    expect_last_rank_blamed("in is NULL");
    EXPECT(brim_mpi_execute(plan, in, in + (is_last() ? 8 : ARRAY_BYTES), the.stream) == BRIM_ERROR_ARGUMENT);
    expect_last_rank_blamed("overlap");
    /* Only the rank's own transform finds this, once the others have begun. */
    EXPECT(brim_mpi_execute(plan, in + is_last(), in + ARRAY_BYTES, the.stream) == BRIM_ERROR_ARGUMENT);
    expect_last_rank_blamed("align");
    try_plan(&c, plan);
    brim_free(the.device, in);
    brim_mpi_plan_destroy(plan);
}

static void messages_stand_in_for_shared_memory(void)
{
    const test_case c = sound_case();

    (void)snprintf(the.current_case, sizeof the.current_case, "no shared memory");
    EXPECT(try_case(&c).messages == (the.target->kind == TARGET_CPU ? 0 : the.ranks - 1));
    has_no_shared_memory = true;
    EXPECT(try_case(&c).messages == the.ranks - 1);
    has_no_shared_memory = false;
}

void test_failures(void)
{
    one_rank_s_mistake_is_everyone_s();
    a_failed_call_leaves_no_rank_waiting();
    messages_stand_in_for_shared_memory();
    if (the.target->kind != TARGET_CPU) /* the simulator ends the process when it has no memory */
        return;
    any_allocation_may_fail(BRIM_MPI_USUAL_EXCHANGE, false);
    any_allocation_may_fail(BRIM_MPI_PINNED, true);
}
