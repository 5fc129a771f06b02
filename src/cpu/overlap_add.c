/* Overlap-add on the CPU. Threads share out the rows, and the compiler vectorises along each. */
#include "cpu/overlap_add.h"

#include "core/memory.h"
#include "cpu/run/threads.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* About a second cache level. It does not follow the thread count, so neither do the transforms and their bits. */
    SLICE_BYTES = 1 << 20,
    /* Sums that are kept on the stack at a time. */
    RUN_SCALARS = 256,
    /* The least of the frames that repays a thread. */
    THREAD_SCALARS = 32 << 10
};

typedef struct adder {
    device_plan base;
    overlap_add sums;
    int threads;
    double table[];
} adder;

/* Adjacent scalars of one row. */
typedef struct run {
    int64_t item;
    int64_t row;
    int64_t column;
    int64_t count;
} run;

typedef struct adding {
    const overlap_add *sums;
    const overlap_add_slice *slice;
} adding;

/* NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type */
#define DEFINE_ADD_RUN(real)                                                                                      \
    static void add_run_##real(const overlap_add *o, const overlap_add_slice *s, run r)                           \
    {                                                                                                             \
        const real *window = o->table;                                                                            \
        const real *gains = window + o->n + overlap_gain_row(o, r.row) * o->hop + r.column;                       \
        const int64_t at = r.row * o->hop + r.column - o->start;                                                  \
        real *out = (real *)s->out + r.item * o->out_item_stride;                                                 \
        real sums[RUN_SCALARS];                                                                                   \
                                                                                                                  \
        memset(sums, 0, (size_t)r.count * sizeof *sums);                                                          \
        for (int64_t frame = min64(r.row, o->frames - 1); frame >= s->first_frame; frame--) {                     \
            const int64_t j = (r.row - frame) * o->hop + r.column;                                                \
            const int64_t count = min64(r.count, o->n - j);                                                       \
                                                                                                                  \
            if (count <= 0)                                                                                       \
                break;                                                                                            \
                                                                                                                  \
            const real *x = (const real *)s->frames + (r.item * o->slice_frames + frame - s->first_frame) * o->n; \
                                                                                                                  \
            for (int64_t i = 0; i < count; i++)                                                                   \
                sums[i] += x[j + i] * window[j + i];                                                              \
        }                                                                                                         \
        if (o->out_stride == o->parts)                                                                            \
            for (int64_t i = 0; i < r.count; i++)                                                                 \
                out[at + i] = sums[i] * gains[i];                                                                 \
        else                                                                                                      \
            for (int64_t i = 0; i < r.count; i++)                                                                 \
                out[(at + i) / o->parts * o->out_stride + (at + i) % o->parts] = sums[i] * gains[i];              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_ADD_RUN(float)
DEFINE_ADD_RUN(double)

static void add_rows(const void *context, int thread, int64_t first, int64_t end)
{
    const adding *job = context;
    const overlap_add *o = job->sums;

    (void)thread;
    for (int64_t i = first; i < end; i++) {
        const int64_t row = job->slice->first_row + i % o->slice_rows;
        const int64_t columns = min64(o->hop, o->end - row * o->hop);

        for (int64_t column = max64(o->start - row * o->hop, 0); column < columns; column += RUN_SCALARS)
            (o->precision == BRIM_DOUBLE ? add_run_double : add_run_float)(
                o, job->slice, (run){i / o->slice_rows, row, column, min64(RUN_SCALARS, columns - column)});
    }
}

static brim_status add_slice(brim_device *device, const device_plan *plan, const overlap_add_slice *slice)
{
    const adder *a = (const adder *)plan;
    const int64_t rows = slice->items * a->sums.slice_rows;
    const int64_t scalars = rows * a->sums.n;

    (void)device;
    threads_run(&(thread_job){.work = add_rows,
                              .context = &(adding){&a->sums, slice},
                              .items = rows,
                              .threads = (int)min64(min64(a->threads, rows), scalars / THREAD_SCALARS),
                              .cycles = (double)scalars,
                              .call_cycles = (double)scalars});
    return BRIM_OK;
}

static int64_t slice_bytes(brim_device *device)
{
    (void)device;
    return SLICE_BYTES;
}

static brim_status create_adder(brim_device *device, const overlap_add *o, device_plan **plan)
{
    const size_t bytes = sizeof(adder) + overlap_table_bytes(o);
    adder *a = host_zeroed(1, bytes);

    if (!a)
        return BRIM_ERROR_MEMORY;
    a->base.memory_bytes = bytes;
    a->sums = *o;
    a->sums.table = memcpy(a->table, o->table, overlap_table_bytes(o));
    a->threads = atomic_load(&device->threads);
    *plan = &a->base;
    return BRIM_OK;
}

static void destroy_adder(brim_device *device, device_plan *plan)
{
    (void)device;
    free(plan);
}

const overlap_add_ops CPU_OVERLAP_ADD_OPS = {slice_bytes, create_adder, destroy_adder, add_slice, NULL};
