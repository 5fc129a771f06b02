#include "cpu/convolution/convolution.h"

#include "core/integers.h"
#include "core/memory.h"
#include "core/status.h"
#include "cpu/convolution/copying.h"
#include "cpu/run/threads.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Roughly what a byte of a block takes, from loading to storing. */
    CYCLES_PER_BYTE = 2,
    /* The least work that repays a thread. */
    THREAD_CYCLES = 100000,
    /* Rows of this size are padded to whole cache lines, and by one more, so that columns do not crowd the cache. */
    PADDED_ROW_BYTES = 256,
};

typedef struct cpu_convolution {
    device_plan base;
    convolution_problem problem;
    block_buffer block;
    int64_t blocks; /* of one item */
    int64_t bins;   /* in the buffer, its padding included */
    size_t buffer_bytes;
    size_t thread_bytes; /* the buffer, then the transforms' workspace */
    int threads;         /* that take blocks of their own. With 1, the transforms may use several */
    brim_device *device;
    device_plan *forward;
    device_plan *inverse;
} cpu_convolution;

typedef struct convolution_call {
    const cpu_convolution *plan;
    const device_call *call;
} convolution_call;

static void lay_out_buffer(cpu_convolution *plan)
{
    const problem *p = &plan->problem.signal;
    const bool real = p->in.form == ELEMENT_REAL;
    const ptrdiff_t bin_bytes = 2 * (ptrdiff_t)precision_bytes(p->precision);
    block_buffer *b = &plan->block;
    const int64_t row = b->axes[p->rank - 1].period;
    int64_t bytes = (real ? row / 2 + 1 : row) * bin_bytes;

    if (p->rank > 1 && bytes >= PADDED_ROW_BYTES)
        bytes = round_up(bytes, CACHE_LINE_BYTES) | CACHE_LINE_BYTES;
    b->stride[p->rank - 1] = real ? bin_bytes / 2 : bin_bytes;
    plan->blocks = b->axes[p->rank - 1].count;
    for (int i = p->rank - 2; i >= 0; bytes *= b->axes[i--].period) {
        b->stride[i] = bytes;
        plan->blocks *= b->axes[i].count;
    }
    plan->bins = bytes / bin_bytes;
    plan->buffer_bytes = (size_t)round_up(bytes, WORKSPACE_ALIGNMENT);
}

/* The transform of the buffer, in place. The scale is the inverse's: in the filter it could make small taps vanish. */
static problem block_transform(const cpu_convolution *plan, int sign)
{
    const problem *signal = &plan->problem.signal;
    const bool real = signal->in.form == ELEMENT_REAL;
    problem p = {.precision = signal->precision,
                 .sign = sign,
                 .in = {.scalar = precision_scalar(signal->precision),
                        .form = real && sign < 0 ? ELEMENT_REAL : ELEMENT_INTERLEAVED},
                 .rank = signal->rank,
                 .store = {.scale = sign < 0 ? 1 : signal->store.scale},
                 .out = {.scalar = precision_scalar(signal->precision),
                         .form = real && sign > 0 ? ELEMENT_REAL : ELEMENT_INTERLEAVED},
                 .batch_rank = 1,
                 .batch = {1},
                 .aliasing = ALIASING_LINES,
                 .max_workspace = SIZE_MAX};

    for (int i = 0; i < p.rank; i++) {
        const bool last = i == p.rank - 1;
        const int64_t stride = plan->block.stride[i] / (ptrdiff_t)precision_bytes(p.precision);

        p.axes[i] = (problem_axis){.kind = !real || !last ? BRIM_C2C
                                           : sign < 0     ? BRIM_R2C
                                                          : BRIM_C2R,
                                   .n = plan->block.axes[i].period};
        p.in.length[i] = problem_in_extent(&p, i);
        p.out.length[i] = problem_out_extent(&p, i);
        p.in.stride[i] = p.in.length[i] == 1 ? 0 : last ? array_scalars(&p.in) : stride;
        p.out.stride[i] = p.out.length[i] == 1 ? 0 : last ? array_scalars(&p.out) : stride;
    }
    return p;
}

/* Threads take whole blocks if there are enough, and room for a buffer each. */
static int threads_for_blocks(const cpu_convolution *plan, int threads)
{
    const int64_t blocks = problem_items(&plan->problem.signal) * plan->blocks;
    const int64_t repaid = blocks * (int64_t)plan->buffer_bytes * CYCLES_PER_BYTE / THREAD_CYCLES;
    const int64_t roomy = 1 + CPU_SPARE_BYTES / max64((int64_t)plan->buffer_bytes, 1);

    return blocks < threads || roomy < threads ? 1 : (int)max64(1, min64(threads, repaid));
}

static brim_status plan_transform(cpu_convolution *plan, int sign, device_plan **transform)
{
    const device_ops *ops = plan->device->ops;
    problem p = block_transform(plan, sign);

    if (plan->threads > 1) /* a plan has only the threads that its workspace has room for */
        TRY(ops->plan_measure(plan->device, &p, &p.max_workspace, transform));
    TRY(ops->plan_create(plan->device, &p, transform));
    plan->thread_bytes =
        (size_t)max64((int64_t)plan->thread_bytes,
                      round_up((int64_t)(plan->buffer_bytes + (*transform)->workspace_bytes), WORKSPACE_ALIGNMENT));
    plan->base.memory_bytes += (*transform)->memory_bytes;
    return BRIM_OK;
}

static brim_status complete_plan(cpu_convolution *plan, size_t *filter_bytes)
{
    double points = 1;

    choose_blocks(&plan->problem, plan->block.axes);
    for (int i = 0; i < plan->block.rank; i++)
        points *= (double)plan->block.axes[i].period;
    if (points * (double)problem_items(&plan->problem.signal) > 16 * (double)BRIM_MAX_ELEMENTS)
        return FAIL(BRIM_ERROR_LIMIT, "the padded convolution is beyond BRIM_MAX_ELEMENTS");
    lay_out_buffer(plan);
    plan->problem.signal.store.scale /= points;
    plan->threads = threads_for_blocks(plan, atomic_load(&plan->device->threads));
    TRY(plan_transform(plan, -1, &plan->forward));
    TRY(plan_transform(plan, 1, &plan->inverse));
    plan->base.workspace_bytes = plan->thread_bytes * (size_t)plan->threads;
    *filter_bytes = plan->buffer_bytes * (size_t)plan->problem.filters;
    return BRIM_OK;
}

brim_status cpu_convolution_create(brim_device *device, const kernel_set *kernels, const convolution_problem *c,
                                   device_plan **plan, size_t *filter_bytes)
{
    cpu_convolution *made = host_zeroed(1, sizeof *made);

    if (!made)
        return BRIM_ERROR_MEMORY;
    *made = (cpu_convolution){
        {.memory_bytes = sizeof *made}, *c, {.kernels = kernels->tile, .rank = c->signal.rank}, .device = device};

    const brim_status status = complete_plan(made, filter_bytes);

    if (status == BRIM_OK)
        *plan = &made->base;
    else
        cpu_convolution_destroy(device, &made->base);
    return status;
}

void cpu_convolution_describe(const device_plan *plan, text *description)
{
    const cpu_convolution *whole = (const cpu_convolution *)plan;

    text_append(description, "%" PRId64 " block%s of", whole->blocks, whole->blocks > 1 ? "s" : "");
    for (int i = 0; i < whole->block.rank; i++)
        text_append(description, "%s%" PRId64, i ? "x" : " ", whole->block.axes[i].period);
    text_append(description, " points for each item, shared among %d; forward:\n", whole->threads);
    whole->device->ops->plan_describe(whole->forward, description);
    text_append(description, "then the product, and back:\n");
    whole->device->ops->plan_describe(whole->inverse, description);
}

void cpu_convolution_destroy(brim_device *device, device_plan *plan)
{
    cpu_convolution *whole = (cpu_convolution *)plan;

    if (whole->forward)
        device->ops->plan_destroy(device, whole->forward);
    if (whole->inverse)
        device->ops->plan_destroy(device, whole->inverse);
    free(whole);
}

/* ---- Running ---- */

static void transform(const cpu_convolution *plan, const device_plan *which, char *buffer, char *workspace)
{
    (void)plan->device->ops->plan_execute(plan->device, which,
                                          &(device_call){{buffer}, {buffer}, 1, .workspace = workspace});
}

/* Into the filter's own place, with the workspace of `thread`. */
static void prepare_filters(const void *context, int thread, int64_t first, int64_t end)
{
    const cpu_convolution *plan = ((const convolution_call *)context)->plan;
    const device_call *call = ((const convolution_call *)context)->call;
    const convolution_problem *c = &plan->problem;
    const block_source source = {.array = &c->taps, .conjugate = c->conjugate};

    for (int64_t number = first; number < end; number++) {
        char *filter = memset((char *)call->out[0] + (size_t)number * plan->buffer_bytes, 0, plan->buffer_bytes);
        int64_t offset = 0;

        for (int i = 0; i < c->signal.batch_rank; i++)
            if (c->filter_stride[i])
                offset += number / c->filter_stride[i] % c->signal.batch[i] * c->taps.batch_stride[i];
        load_block(&plan->block, &source, (const char *)call->in[0] + offset * (int64_t)scalar_bytes(c->taps.scalar),
                   filter);
        transform(plan, plan->forward, filter, (char *)call->workspace + (size_t)thread * plan->thread_bytes);
    }
}

/* Block `number`, counted through the whole batch. */
static void convolve_block(const cpu_convolution *plan, const device_call *call, int64_t number, char *buffer)
{
    const convolution_problem *c = &plan->problem;
    const problem *p = &c->signal;
    block_source source = {.array = &p->in, .periodic = c->circular, .zero = p->load.zero};
    int64_t block[BRIM_MAX_RANK];
    int64_t in = 0;
    int64_t out = 0;
    int64_t filter = 0;

    for (int i = p->rank - 1; i >= 0; number /= plan->block.axes[i--].count) {
        block[i] = number % plan->block.axes[i].count;
        source.origin[i] = plan->block.axes[i].origin + block[i] * plan->block.axes[i].advance;
    }
    for (int i = p->batch_rank - 1; i >= 0; number /= p->batch[i--]) {
        in += number % p->batch[i] * p->in.batch_stride[i];
        out += number % p->batch[i] * p->out.batch_stride[i];
        filter += number % p->batch[i] * c->filter_stride[i];
    }
    load_block(&plan->block, &source, (const char *)call->in[0] + in * (int64_t)scalar_bytes(p->in.scalar), buffer);
    transform(plan, plan->forward, buffer, buffer + plan->buffer_bytes);
    multiply_by_table(plan->block.kernels, &(patch){buffer, .count = plan->bins, .rows = 1, .staging = buffer},
                      (const char *)call->filter + (size_t)filter * plan->buffer_bytes,
                      2 * (ptrdiff_t)precision_bytes(p->precision));
    transform(plan, plan->inverse, buffer, buffer + plan->buffer_bytes);
    store_block(&plan->block, c, block, buffer, (char *)call->out[0] + out * (int64_t)scalar_bytes(p->out.scalar));
}

static void convolve_blocks(const void *context, int thread, int64_t first, int64_t end)
{
    const cpu_convolution *plan = ((const convolution_call *)context)->plan;
    const device_call *call = ((const convolution_call *)context)->call;
    char *buffer = (char *)call->workspace + (size_t)thread * plan->thread_bytes;

    for (int64_t number = first; number < end; number++)
        convolve_block(plan, call, number, buffer);
}

static brim_status share(const device_plan *base, const device_call *call, int64_t blocks,
                         void (*work)(const void *context, int thread, int64_t first, int64_t end))
{
    const convolution_call context = {(const cpu_convolution *)base, call};
    const double cycles = (double)blocks * (double)context.plan->buffer_bytes * CYCLES_PER_BYTE;
    const int threads = (int)min64(blocks, context.plan->threads);

    if (threads == 1)
        work(&context, 0, 0, blocks);
    else
        threads_run(&(thread_job){work, &context, blocks, threads, cycles, cycles});
    return BRIM_OK;
}

brim_status cpu_convolution_prepare(brim_device *device, const device_plan *plan, const device_call *call)
{
    (void)device;
    return share(plan, call, ((const cpu_convolution *)plan)->problem.filters, prepare_filters);
}

brim_status cpu_convolution_execute(brim_device *device, const device_plan *plan, const device_call *call)
{
    const cpu_convolution *whole = (const cpu_convolution *)plan;
    const problem *p = &whole->problem.signal;

    (void)device;
    return share(plan, call, problem_items(p) / p->batch[0] * call->batch * whole->blocks, convolve_blocks);
}
