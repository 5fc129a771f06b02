/* Overlap-add on a GPU. A thread gathers one vector of a row from its frames, which the transform has left in L2. */
#include "gpu/overlap_add.h"

#include "core/memory.h"
#include "core/status.h"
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
    ir_access vector;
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

static ir_value address_in(const gatherer *g, int array, ir_value scalar)
{
    return ir_mad(g->b, scalar, (int64_t)precision_bytes(g->o->precision), ir_parameter(g->b, IR_I64, array));
}

static ir_value is_within(ir_builder *b, ir_value x, int64_t first, int64_t end)
{
    return ir_and(b, ir_not(b, ir_below(b, x, first)), ir_below(b, x, end));
}

static void load_table(const gatherer *g, ir_value index, ir_value guard, ir_value *values)
{
    ir_access table = g->vector;

    table.cache = IR_CACHE_TABLE;
    ir_load(g->b, table, address_in(g, TABLE, index), guard, values);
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

        ir_load(b, g->vector, address_in(g, FRAMES, ir_plus(b, first_x, k * (o->hop - o->n))),
                ir_and(b, in_frame, is_within(b, latest, k, o->frames + k)), x[k]);
        load_table(g, j, in_frame, weights[k]);
    }
    for (int k = 0; k < count; k++)
        for (int i = 0; i < g->vector.count; i++)
            sums[i] = ir_fma(b, x[k][i], weights[k][i], sums[i]);
}

static void add_all_frames(const gatherer *g, ir_value *sums)
{
    ir_builder *b = g->b;
    const int64_t depth = overlap_depth(g->o);
    const int64_t looped = (depth - 1) / MOST_LOADS_IN_FLIGHT * MOST_LOADS_IN_FLIGHT;
    ir_value totals[IR_MAX_VECTOR];

    for (int i = 0; i < g->vector.count; i++)
        sums[i] = ir_real(b, g->vector.element, 0);
    if (looped > 0) {
        const ir_value next = ir_variable(b, ir_int(b, IR_I64, 0));

        for (int i = 0; i < g->vector.count; i++)
            totals[i] = ir_variable(b, sums[i]);
        ir_loop(b);

        const ir_value back = ir_read(b, next);

        ir_while(b, ir_below(b, back, looped));
        add_frames(g, back, MOST_LOADS_IN_FLIGHT, sums);
        for (int i = 0; i < g->vector.count; i++)
            ir_assign(b, totals[i], ir_add(b, ir_read(b, totals[i]), sums[i]));
        ir_assign(b, next, ir_plus(b, back, MOST_LOADS_IN_FLIGHT));
        ir_end(b);
        for (int i = 0; i < g->vector.count; i++)
            sums[i] = ir_read(b, totals[i]);
    }
    add_frames(g, ir_int(b, IR_I64, looped), (int)(depth - looped), sums);
}

/* As overlap_gain_row() finds them. */
static void load_gains(const gatherer *g, ir_value *gains)
{
    ir_builder *b = g->b;
    const overlap_add *o = g->o;
    const ir_value beyond = ir_max(b, ir_plus(b, g->row, 1 - overlap_depth(o)), ir_int(b, IR_I64, 0));
    const ir_value skipped = ir_min(b, beyond, ir_int(b, IR_I64, overlap_repeated_rows(o)));
    const ir_value row = ir_min(b, ir_sub(b, g->row, skipped), ir_int(b, IR_I64, overlap_gain_rows(o) - 1));

    load_table(g, ir_plus(b, ir_mad(b, row, o->hop, g->column), o->n), IR_NONE, gains);
}

/* Of the scalar `ahead` after this thread's first. */
static ir_value out_address(const gatherer *g, int ahead)
{
    ir_builder *b = g->b;
    const overlap_add *o = g->o;
    const ir_value row = ir_mad(b, g->row, o->hop / o->parts, ir_div(b, g->column, o->parts));
    const ir_value sample = ir_plus(b, row, ahead / o->parts - o->start / o->parts);
    const ir_value scalar = ir_mad(b, sample, o->out_stride, ir_times(b, g->item, o->out_item_stride));

    return address_in(g, OUT, ir_plus(b, scalar, ahead % o->parts));
}

/* As one vector where all of it is stored, side by side and aligned. */
static void store_samples(const gatherer *g, ir_value at, const ir_value *samples)
{
    ir_builder *b = g->b;
    const overlap_add *o = g->o;
    const int count = g->vector.count;
    ir_access access = g->vector;
    ir_value whole = ir_bool(b, false);

    access.cache = IR_CACHE_STREAMING;
    if (count > 1 && o->out_stride == o->parts) {
        const ir_value address = out_address(g, 0);
        const ir_value misalignment = ir_rem(b, address, count * (int64_t)precision_bytes(o->precision));

        whole = ir_and(b, is_within(b, at, o->start, o->end - count + 1), ir_is(b, misalignment, 0));
        ir_store(b, access, address, whole, samples);
    }
    access.count = 1;
    ir_if(b, ir_not(b, whole));
    for (int i = 0; i < count; i++)
        ir_store(b, access, out_address(g, i), is_within(b, at, o->start - i, o->end - i), &samples[i]);
    ir_end(b);
}

static void build_kernel(const overlap_add *o, ir_kernel *code)
{
    ir_builder *b = &code->body;
    const int count = vector_scalars(o);
    const ir_value block = ir_rem(b, ir_block(b), blocks_for(o, o->slice_items)); /* the bound keeps indices narrow */
    const ir_value index = ir_mad(b, block, THREADS, ir_thread(b, THREADS));
    const ir_value in_item = ir_rem(b, index, item_vectors(o));
    const gatherer g = {
        .b = b,
        .o = o,
        .vector = {.space = IR_GLOBAL, .element = o->precision == BRIM_DOUBLE ? IR_F64 : IR_F32, .count = count},
        .item = ir_div(b, index, item_vectors(o)),
        .row = ir_add(b, ir_parameter(b, IR_I64, FIRST_ROW), ir_div(b, in_item, o->hop / count)),
        .column = ir_times(b, ir_rem(b, in_item, o->hop / count), count)};
    const ir_value at = ir_mad(b, g.row, o->hop, g.column);
    ir_value sums[IR_MAX_VECTOR];
    ir_value gains[IR_MAX_VECTOR];

    (void)snprintf(code->name, sizeof code->name, "brim_overlap_add");
    ir_synchronize(b, IR_ADMIT_NEXT_KERNEL);
    ir_synchronize(b, IR_AWAIT_PREVIOUS_KERNEL);
    ir_if(b, ir_and(b, ir_less(b, g.item, ir_parameter(b, IR_I64, ITEMS)), ir_below(b, at, o->end)));
    load_gains(&g, gains);
    add_all_frames(&g, sums);
    for (int i = 0; i < count; i++)
        sums[i] = ir_mul(b, sums[i], gains[i]);
    store_samples(&g, at, sums);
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

const overlap_add_ops GPU_OVERLAP_ADD_OPS = {slice_bytes, create_adder, destroy_adder, add_slice};
