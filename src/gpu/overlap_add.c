/* Overlap-add as a kernel of its own, for frames that do not suit one pass. A thread gathers one vector of a row from
 * its frames, which the transform has left in L2. */
#include "gpu/overlap_add.h"

#include "core/memory.h"
#include "core/status.h"
#include "gpu/codegen/samples.h"
#include "gpu/fft.h"
#include "gpu/runtime/module.h"
#include "gpu/runtime/pool.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

/* Larger slices take fewer launches; smaller ones stay in L2 while the input streams through it. */
#define SLICE_L2_SHARE 0.7

enum { THREADS = 256, VECTOR_BYTES = 16, MOST_LOADS_IN_FLIGHT = 8 };

enum { FRAMES, OUT, TABLE, ITEMS, FIRST_ROW, FIRST_FRAME, PARAMETERS };

typedef struct adder {
    device_plan base;
    gpu_resource resource;
    overlap_add sums;
    void *table;
    gpu_kernel *kernel;
} adder;

/* One thread's work. */
typedef struct gatherer {
    ir_builder *b;
    const overlap_add *o;
    sample_rows rows; /* of the slice */
    ir_value item;
    ir_value row;
    ir_value column;
} gatherer;

/* No vector straddles a row or the end of a frame. */
static int vector_scalars(const overlap_add *o)
{
    return (int)gcd64(gcd64(o->n, o->hop), VECTOR_BYTES / (int64_t)precision_bytes(o->precision));
}

static int64_t item_vectors(const overlap_add *o)
{
    return o->slice_rows * o->hop / vector_scalars(o);
}

static int64_t blocks_for(const overlap_add *o, int64_t items)
{
    return divide_up(items * item_vectors(o), THREADS);
}

static ir_value address_in(ir_builder *b, const overlap_add *o, int array, ir_value scalar)
{
    return ir_mad(b, scalar, (int64_t)precision_bytes(o->precision), ir_parameter(b, IR_I64, array));
}

static ir_value is_within(ir_builder *b, ir_value x, int64_t first, int64_t end)
{
    return ir_and(b, ir_not(b, ir_below(b, x, first)), ir_below(b, x, end));
}

/* Adds the frames that start from `back` to `back + count - 1` rows before this one. */
static void add_frames(const gatherer *g, ir_value back, int count, ir_value *sums)
{
    ir_builder *b = g->b;
    const overlap_add *o = g->o;
    const ir_value item_start = ir_sub(b, ir_times(b, g->item, o->slice_frames), ir_parameter(b, IR_I64, FIRST_FRAME));
    const ir_value latest = ir_sub(b, g->row, back);
    const ir_value first_j = ir_mad(b, back, o->hop, g->column);
    const ir_value first_x = ir_mad(b, ir_add(b, item_start, latest), o->n, first_j);
    ir_value x[MOST_LOADS_IN_FLIGHT][IR_MAX_VECTOR];
    ir_value weights[MOST_LOADS_IN_FLIGHT][IR_MAX_VECTOR];

    for (int k = 0; k < count; k++) {
        const ir_value j = ir_plus(b, first_j, k * o->hop);
        const ir_value in_frame = ir_below(b, j, o->n);

        ir_load(b, g->rows.vector, address_in(b, o, FRAMES, ir_plus(b, first_x, k * (o->hop - o->n))),
                ir_and(b, in_frame, is_within(b, latest, k, o->frames + k)), x[k]);
        load_weights(&g->rows, j, in_frame, weights[k]);
    }
    for (int k = 0; k < count; k++)
        for (int i = 0; i < g->rows.vector.count; i++)
            sums[i] = ir_fma(b, x[k][i], weights[k][i], sums[i]);
}

static void add_all_frames(const gatherer *g, ir_value *sums)
{
    ir_builder *b = g->b;
    const int64_t depth = overlap_depth(g->o);
    const int64_t looped = (depth - 1) / MOST_LOADS_IN_FLIGHT * MOST_LOADS_IN_FLIGHT;
    ir_value totals[IR_MAX_VECTOR];

    for (int i = 0; i < g->rows.vector.count; i++)
        sums[i] = ir_real(b, g->rows.vector.element, 0);
    if (looped > 0) {
        const ir_value next = ir_variable(b, ir_int(b, IR_I64, 0));

        for (int i = 0; i < g->rows.vector.count; i++)
            totals[i] = ir_variable(b, sums[i]);
        ir_loop(b);

        const ir_value back = ir_read(b, next);

        ir_while(b, ir_below(b, back, looped));
        add_frames(g, back, MOST_LOADS_IN_FLIGHT, sums);
        for (int i = 0; i < g->rows.vector.count; i++)
            ir_assign(b, totals[i], ir_add(b, ir_read(b, totals[i]), sums[i]));
        ir_assign(b, next, ir_plus(b, back, MOST_LOADS_IN_FLIGHT));
        ir_end(b);
        for (int i = 0; i < g->rows.vector.count; i++)
            sums[i] = ir_read(b, totals[i]);
    }
    add_frames(g, ir_int(b, IR_I64, looped), (int)(depth - looped), sums);
}

static void build_kernel(const overlap_add *o, ir_kernel *code)
{
    ir_builder *b = &code->body;
    const ir_access vector = {IR_GLOBAL, o->precision == BRIM_DOUBLE ? IR_F64 : IR_F32, .count = vector_scalars(o)};
    const ir_value block = ir_rem(b, ir_block(b), blocks_for(o, o->slice_items)); /* the bound keeps indices narrow */
    const ir_value index = ir_mad(b, block, THREADS, ir_thread(b, THREADS));
    const ir_value item = ir_div(b, index, item_vectors(o));
    const ir_value in_item = ir_rem(b, index, item_vectors(o));
    const ir_value row = ir_div(b, in_item, o->hop / vector.count);
    const sample_rows rows = {.b = b,
                              .o = o,
                              .vector = vector,
                              .table = ir_parameter(b, IR_I64, TABLE),
                              .out = address_in(b, o, OUT, ir_times(b, item, o->out_item_stride)),
                              .frames = ir_int(b, IR_I64, o->frames),
                              .row = ir_parameter(b, IR_I64, FIRST_ROW),
                              .count = o->slice_rows,
                              .first = ir_int(b, IR_I64, o->start),
                              .end = ir_int(b, IR_I64, o->end)};
    const gatherer g = {b,
                        o,
                        rows,
                        item,
                        ir_add(b, rows.row, row),
                        ir_times(b, ir_rem(b, in_item, o->hop / vector.count), vector.count)};
    ir_value sums[IR_MAX_VECTOR];

    (void)snprintf(code->name, sizeof code->name, "brim_overlap_add");
    ir_synchronize(b, IR_ADMIT_NEXT_KERNEL);
    ir_synchronize(b, IR_AWAIT_PREVIOUS_KERNEL);
    ir_if(b, ir_and(b, ir_less(b, item, ir_parameter(b, IR_I64, ITEMS)),
                    ir_below(b, ir_mad(b, g.row, o->hop, g.column), o->end)));
    add_all_frames(&g, sums);
    store_samples(&rows, row, g.column, sums);
    ir_end(b);
}

static brim_status load_adder(gpu_device *gpu, const overlap_add *o, adder *a)
{
    ir_kernel code = {.threads = THREADS, .cluster = 1, .parameter_count = PARAMETERS};

    if (blocks_for(o, o->slice_items) >= GPU_MAX_BLOCKS)
        return FAIL(BRIM_ERROR_LIMIT, "the frames need more blocks than a GPU can launch");
    build_kernel(o, &code);

    brim_status status = ir_finish(&code.body, NULL, 0);

    if (status == BRIM_OK)
        status = gpu_kernel_load(gpu, &code, &a->kernel);
    ir_release(&code.body);
    TRY(status);
    a->base.memory_bytes = sizeof *a + overlap_table_bytes(o) + gpu_kernel_bytes(a->kernel);
    return gpu_table_upload(gpu, o->table, overlap_table_bytes(o), &a->table);
}

static void release_adder(gpu_resource *resource)
{
    adder *a = (void *)((char *)resource - offsetof(adder, resource));

    gpu_kernel_release(resource->gpu, a->kernel);
    gpu_table_release(resource->gpu, a->table);
    free(a);
}

static void destroy_adder(brim_device *device, device_plan *plan)
{
    gpu_resource_drop(&((adder *)plan)->resource);
    gpu_collect(gpu_of(device));
}

static brim_status create_adder(brim_device *device, const overlap_add *o, device_plan **plan)
{
    adder *a = host_zeroed(1, sizeof *a);

    if (!a)
        return BRIM_ERROR_MEMORY;
    a->sums = *o;
    gpu_resource_init(&a->resource, gpu_of(device), release_adder);
    *plan = &a->base;
    return load_adder(gpu_of(device), o, a);
}

static brim_status add_slice(brim_device *device, const device_plan *plan, const overlap_add_slice *slice)
{
    adder *a = (adder *)plan;
    const uint64_t parameters[PARAMETERS] = {[FRAMES] = (uintptr_t)slice->frames,
                                             [OUT] = (uintptr_t)slice->out,
                                             [TABLE] = (uintptr_t)a->table,
                                             [ITEMS] = (uint64_t)slice->items,
                                             [FIRST_ROW] = (uint64_t)slice->first_row,
                                             [FIRST_FRAME] = (uint64_t)slice->first_frame};
    gpu_queue queue;

    TRY(gpu_queue_begin(&queue, gpu_of(device), &a->resource, slice->stream));
    return gpu_queue_end(&queue, gpu_launch(&queue, a->kernel, blocks_for(&a->sums, slice->items), parameters));
}

static int64_t slice_bytes(brim_device *device)
{
    return (int64_t)(SLICE_L2_SHARE * (double)gpu_of(device)->limits.l2_bytes);
}

const overlap_add_ops GPU_OVERLAP_ADD_OPS = {slice_bytes, create_adder, destroy_adder, add_slice,
                                             gpu_frame_runs_create};
