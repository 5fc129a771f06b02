#include "distributed.h"

#include "foreign.h"
#include "r2r_kinds.h"
#include "report.h"

#include <brimstone_mpi.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "FFTW-MPI"

typedef struct distributed {
    foreign_plan foreign;
    report_counter *calls;
    brim_mpi_plan *first, *second; /* neither, for tuples of no numbers */
    twiddles *between;
    bool is_in_place;
    size_t input_bytes;
} distributed;

handle distributed_refuse(const char *reason)
{
    report_refused(LIBRARY, reason);
    return NULL;
}

/* Real rows are padded, out of place too. The tuple is one more axis, which is not transformed. */
static brim_mpi_box box_of(const request *q, const brim_fft *fft, slabs s, bool is_real, size_t *bytes)
{
    const int halved = q->kind == BRIM_R2C || q->kind == BRIM_C2R ? q->rank - 1 : -1;
    brim_mpi_box b = {0};
    int64_t stride = 1;

    for (int i = fft->rank - 1; i >= 0; i--) {
        const int axis = s.is_transposed && i < 2 ? 1 - i : i;
        const int64_t bins = fft->n[axis] / 2 + 1, n = axis == halved && !is_real ? bins : fft->n[axis];
        const range mine = axis == s.axis ? own_block(n, s.block, q->comm) : (range){0, n};

        b.start[axis] = mine.start;
        b.count[axis] = mine.count;
        b.stride[axis] = stride;
        /* Nonsense wraps round, to be refused later. */
        stride = (int64_t)((uint64_t)stride * (uint64_t)(axis == halved && is_real ? 2 * bins : mine.count));
    }
    *bytes = (size_t)stride * (is_real || q->kind == BRIM_R2R ? sizeof(real) : sizeof(pair));
    return b;
}

static bool plan_natively(brim_mpi_plan **plan, const request *q, size_t *input_bytes)
{
    brim_fft fft = {BRIM_FFT_INIT, .kind = q->kind, .precision = PRECISION, .rank = q->rank};
    brim_mpi_layout layout = {BRIM_MPI_LAYOUT_INIT, .skipped_axes = q->skipped_axes};
    brim_device *device;

    fft.direction = q->kind != BRIM_C2C ? BRIM_USUAL_DIRECTION : q->sign == FFTW_FORWARD ? BRIM_FORWARD : BRIM_INVERSE;
    fft.flags = q->in == q->out ? BRIM_IN_PLACE : 0;
    for (int i = 0; i < q->rank; i++) {
        fft.n[i] = q->n[i];
        fft.r2r[i] = q->kinds ? r2r_kinds[q->kinds[i]].ours : BRIM_USUAL_R2R;
    }
    if (q->howmany > 1) {
        layout.skipped_axes |= 1U << fft.rank;
        fft.n[fft.rank++] = q->howmany;
    }
    layout.in = box_of(q, &fft, q->from, q->kind == BRIM_R2C, input_bytes);
    layout.out = box_of(q, &fft, q->to, q->kind == BRIM_C2R, &(size_t){0});

    /* A bad BRIMSTONE_ variable fails every plan, and few programs say why they have none. */
    if (brim_device_open(&device, "cpu") != BRIM_OK || brim_device_set_threads(device, FFTW(planner_nthreads)()))
        (void)fprintf(stderr, "brimstone: %s\n", brim_last_error());

    const brim_status status = brim_mpi_plan_fft(plan, q->comm, device, &fft, &layout);

    brim_device_close(device);
    return status == BRIM_OK;
}

static const char *run(const distributed *d, void *in, void *out)
{
    if (d->first && brim_mpi_execute(d->first, in, out, NULL) != BRIM_OK)
        return brim_mpi_last_error();
    if (!d->second)
        return NULL;
    twiddles_apply(d->between, out);
    return brim_mpi_execute(d->second, out, out, NULL) == BRIM_OK ? NULL : brim_mpi_last_error();
}

/* FFTW's manual asks new arrays to be placed as the planned ones were, but programs get by without. */
static const char *execute(foreign_plan *plan, void *in, void *out)
{
    const distributed *d = (distributed *)plan;

    report_call(d->calls);
    if ((in == out) == d->is_in_place || d->input_bytes == 0)
        return run(d, in, out);
    if (d->is_in_place)
        return run(d, memmove(out, in, d->input_bytes), out);

    void *copy = malloc(d->input_bytes);
    const char *fault = copy ? run(d, memcpy(copy, in, d->input_bytes), out) : brim_status_name(BRIM_ERROR_MEMORY);

    free(copy);
    return fault;
}

static void destroy(foreign_plan *plan)
{
    distributed *d = (distributed *)plan;

    brim_mpi_plan_destroy(d->first);
    brim_mpi_plan_destroy(d->second);
    free(d->between);
    free(d);
}

static const char *fault_of(const request *q)
{
    if (q->rank < 1 || q->rank + (q->howmany > 1) > BRIM_MAX_RANK)
        return "a rank below 1, or above 16 with the tuples";
    if (q->howmany < 0)
        return "a negative number of transforms";
    for (int i = 0; q->kinds && i < q->rank; i++)
        if ((unsigned)q->kinds[i] > FFTW_RODFT11)
            return "an unknown real-to-real kind";
    if ((q->kind == BRIM_R2C || q->kind == BRIM_C2R) && (q->kind == BRIM_R2C ? q->from : q->to).axis == q->rank - 1)
        return "real rows that are distributed";
    return NULL;
}

static void count_work(foreign_plan *plan, const request *q, bool is_whole)
{
    int ranks = 1;

    MPI_Comm_size(q->comm, &ranks);
    plan->points = (double)q->howmany / ranks / (q->kind == BRIM_C2C ? 1 : 2);
    for (int i = 0; i < q->rank; i++) {
        plan->points *= (double)q->n[i];
        plan->levels += is_whole || !(q->skipped_axes >> i & 1) ? log2((double)q->n[i]) : 0;
    }
}

handle distributed_create(const request *first, twiddles *between, const request *second)
{
    const char *fault = fault_of(first);
    distributed *d = calloc(1, sizeof *d);
    handle h = d ? FFTW(brimstone_adopt)(&d->foreign, first->in, first->out) : NULL;
    int all_can = 0;

    MPI_Allreduce(&(int){h && !fault && (between || !second)}, &all_can, 1, MPI_INT, MPI_LAND, first->comm);
    if (!h) {
        free(between);
        free(d);
        return distributed_refuse(brim_status_name(BRIM_ERROR_MEMORY));
    }
    *d = (distributed){.foreign = {.execute = execute, .destroy = destroy},
                       .between = between,
                       .is_in_place = first->in == first->out};
    if (!all_can)
        fault = fault ? fault : "out of memory, or a fault on another rank";
    else if (first->howmany > 0 && (!plan_natively(&d->first, first, &d->input_bytes) ||
                                    (second && !plan_natively(&d->second, second, &(size_t){0}))))
        fault = brim_mpi_last_error();
    if (fault) {
        FFTW(destroy_plan)(h);
        return distributed_refuse(fault);
    }
    count_work(&d->foreign, first, second);
    d->foreign.description = brim_mpi_plan_describe(d->first);
    d->calls = report_served(LIBRARY, d->foreign.description);
    return h;
}
