#include "gpu/codegen/kernel.h"

#include "core/integers.h"
#include "gpu/codegen/frame_runs.h"
#include "gpu/codegen/stages.h"
#include "gpu/codegen/steps.h"
#include "gpu/codegen/term_runs.h"
#include "gpu/codegen/widen.h"
#include "gpu/plan/geometry.h"
#include "gpu/plan/r2r.h"
#include "gpu/plan/tuning.h"

#include <stdio.h>

/* Blocks that run together should touch neighbouring memory. The call's batch comes last, so nothing divides by it. */
static int next_loop_dim(const gpu_pass *pass, bool units, const bool *done)
{
    int next = NO_INDEX;
    int64_t least = INT64_MAX;

    for (int d = 0; d < pass->dim_count; d++) {
        const gpu_dim *dim = &pass->dims[d];
        int64_t key = min64(abs64(dim->stride[SIDE_IN]), abs64(dim->stride[SIDE_OUT]));

        if (units) /* both passes must number them alike */
            key = MAX_DIMS - d;
        if (d == pass->batch_dim)
            key = INT64_MAX - 1;
        if (!done[d] && !dim->transformed && (!units || dim->unit_extent) && key < least) {
            next = d;
            least = key;
        }
    }
    return next;
}

/* Moves the origin to a unit, or on to a tile. */
static void decode_origin(pass_builder *pb, bool units, ir_value number)
{
    ir_builder *b = pb->b;
    const gpu_pass *pass = pb->pass;
    bool done[MAX_DIMS] = {false};

    for (int d = next_loop_dim(pass, units, done); d != NO_INDEX; d = next_loop_dim(pass, units, done)) {
        const gpu_dim *dim = &pass->dims[d];
        const int64_t tiles = tiles_along(pass, d, dim->count, units);
        const bool unbounded = d == pass->batch_dim && (units || !dim->unit_extent);

        pb->origin[d] = ir_mad(b, unbounded ? number : ir_rem(b, number, tiles), units ? dim->unit_extent : dim->extent,
                               pb->origin[d]);
        if (!unbounded)
            number = ir_div(b, number, tiles);
        done[d] = true;
    }
}

static ir_value count_along(const pass_builder *pb, int d)
{
    return d == pb->pass->batch_dim ? ir_parameter(pb->b, IR_I64, PARAMETER_BATCH)
                                    : ir_int(pb->b, IR_I64, pb->pass->dims[d].count);
}

/* The last unit along a dimension may have tiles beyond its end. */
static ir_value tile_exists(const pass_builder *pb)
{
    ir_value exists = ir_bool(pb->b, true);

    for (int d = 0; d < pb->pass->dim_count; d++)
        if (pb->pass->dims[d].unit_extent > pb->pass->dims[d].extent)
            exists = ir_and(pb->b, exists, ir_less(pb->b, pb->origin[d], count_along(pb, d)));
    return exists;
}

static void find_last_lanes(pass_builder *pb)
{
    ir_builder *b = pb->b;

    for (int d = 0; d < pb->pass->dim_count; d++) {
        const gpu_dim *dim = &pb->pass->dims[d];
        const bool batch = d == pb->pass->batch_dim;

        if (dim->transformed || dim->extent == 1 || (!batch && dim->count % dim->extent == 0))
            continue;

        const ir_value last =
            ir_min(b, ir_plus(b, ir_sub(b, count_along(pb, d), pb->origin[d]), -1), ir_int(b, IR_I64, dim->extent - 1));

        pb->last_lane[d] = ir_convert(b, IR_I32, ir_max(b, last, ir_int(b, IR_I64, 0)));
    }
}

/* Whether nothing touches a line of the input again once a tile has loaded it. */
static bool is_last_reader(const gpu_schedule *s, const gpu_pass *pass)
{
    const bool shares_lines =
        meets_mirrored_bins(s, pass, SIDE_IN) ||
        (tile_run_bytes(s, pass, SIDE_IN) <= LONGEST_RUN_BYTES && run_alignment(s, pass, SIDE_IN) < GPU_LINE_BYTES);

    return pass->buffer[SIDE_IN] != pass->buffer[SIDE_OUT] && !loads_bins_twice(pass) && !shares_lines;
}

static pass_builder start_pass(ir_builder *b, const gpu_schedule *s, int index, bool aligned)
{
    const gpu_pass *pass = &s->passes[index];
    pass_builder pb = {.b = b, .s = s, .pass = pass, .tile = &s->tiles[index], .aligned = aligned};

    pb.real = s->problem.precision == BRIM_DOUBLE ? IR_F64 : IR_F32;
    b->accurate_thirds = pb.real == IR_F64; /* a float has that constant more nearly, and less time to spare */
    pb.thread = ir_thread(b, pb.tile->threads);
    pb.rank = ir_rem(b, ir_block(b), pass->cluster);
    for (int d = 0; d < pass->dim_count; d++)
        pb.origin[d] = ir_int(b, IR_I32, 0);
    /* What the next pass will read should push everything else out of L2. */
    if (s->pass_count > 1) {
        pb.cache[SIDE_IN] = is_last_reader(s, pass) ? IR_CACHE_STREAMING : IR_CACHE_DEFAULT;
        pb.cache[SIDE_OUT] = pass->last ? IR_CACHE_STREAMING : IR_CACHE_DEFAULT;
    }
    return pb;
}

/* Every other kernel runs backwards, to start with what the one before left in L2. */
static ir_value in_running_order(ir_builder *b, const gpu_schedule *s, int index, ir_value number)
{
    bool backwards = false;

    for (int i = 0; i < index; i += kernel_passes(&s->passes[i]))
        backwards = !backwards;
    if (!backwards)
        return number;

    const ir_value rounds = ir_parameter(b, IR_I32, PARAMETER_ROUNDS);

    return ir_max(b, ir_sub(b, ir_add(b, rounds, ir_int(b, IR_I32, -1)), number), ir_int(b, IR_I32, 0));
}

/* The tiles at the two ends of a long, interleaved real-to-real line share their sectors, so they run side by side. */
static ir_value beside_mirror_tile(const pass_builder *pb, ir_value number)
{
    ir_builder *b = pb->b;
    const gpu_pass *pass = pb->pass;
    const side at = pass->lines[SIDE_IN] ? SIDE_IN : SIDE_OUT;
    int64_t tiles = 1;

    if (pass->r2r_axis == NO_INDEX || !pass->lines[at] || !r2r_interleaves(&pb->s->problem.axes[pass->r2r_axis], at))
        return number;
    for (const gpu_dim *dim = pass->dims; dim < pass->dims + pass->dim_count; dim++)
        if (dim->axis == pass->r2r_axis && !dim->transformed && abs64(dim->stride[at]) == dim->weight[at])
            tiles *= divide_up(dim->count, dim->extent);

    const ir_value place = ir_rem(b, number, tiles);
    const ir_value half = ir_div(b, place, 2);
    const ir_value tile = ir_select(b, ir_is(b, ir_rem(b, place, 2), 0), half, subtracted_from(b, tiles - 1, half));

    return ir_mad(b, ir_div(b, number, tiles), tiles, tile);
}

static void build_single_pass(ir_builder *b, const gpu_schedule *s, int index, bool aligned)
{
    pass_builder pb = start_pass(b, s, index, aligned);
    const ir_value number = ir_div(b, ir_block(b), pb.pass->cluster);

    decode_origin(&pb, false, beside_mirror_tile(&pb, in_running_order(b, s, index, number)));
    find_last_lanes(&pb);
    ir_synchronize(b, IR_AWAIT_PREVIOUS_KERNEL);
    if (s->filtering.run.terms)
        build_term_run(&pb);
    else
        build_stages(&pb);
}

/* After the count of tickets, each unit has one of the finished tiles of the kernel's first pass, and one of its
 * second's. */
static ir_value counter_of(ir_builder *b, ir_value unit, int link)
{
    const ir_value counters = ir_parameter(b, IR_I64, PARAMETER_COUNTERS);

    return ir_plus(b, ir_mad(b, unit, UNIT_COUNTER_BYTES, counters),
                   UNIT_COUNTER_BYTES + (link ? UNIT_COUNTER_BYTES / 2 : 0));
}

/* `link` is the pass's place in the kernel that starts with pass `index`. */
static void build_fused_pass(pass_builder *pb, int index, int link, ir_value position, ir_value tile)
{
    ir_builder *b = pb->b;
    const gpu_pass *passes = &pb->s->passes[index];
    const bool consumer = link > 0;
    const bool producer = pb->pass->fused_with_next;
    const int slots = passes->ring_slots;
    const ir_value unit = in_running_order(b, pb->s, index, position);
    const ir_value leader = ir_is(b, pb->thread, 0);

    decode_origin(pb, true, unit);
    decode_origin(pb, false, tile);
    find_last_lanes(pb);
    pb->cache[SIDE_IN] = consumer ? IR_CACHE_L2 : IR_CACHE_STREAMING;
    pb->cache[SIDE_OUT] = producer ? IR_CACHE_DEFAULT : IR_CACHE_STREAMING;
    if (slots)
        pb->ring_slot = ir_rem(b, unit, slots);

    if (consumer)
        ir_await(b, counter_of(b, position, link - 1), ir_int(b, IR_I32, pass_tiles(&passes[link - 1], 1)), leader);
    else if (slots)
        ir_await(b, counter_of(b, ir_plus(b, position, -slots), 1), ir_int(b, IR_I32, pass_tiles(&passes[1], 1)),
                 ir_and(b, leader, ir_not(b, ir_below(b, position, slots))));
    /* A producer waits only to store, so a barrier between its stages will do. */
    if (consumer || (slots && pb->tile->stage_count == 1))
        ir_synchronize(b, IR_BARRIER);
    ir_if(b, tile_exists(pb));
    build_stages(pb);
    ir_end(b);
    if (producer || slots) {
        ir_synchronize(b, IR_BARRIER);
        ir_signal(b, counter_of(b, position, link), leader);
    }
}

/* CUDA does not promise that blocks start in the order of their indices, so each draws its number as it starts. */
static ir_value draw_ticket(ir_builder *b, int threads)
{
    const ir_access word = {IR_SHARED, IR_I32, 1, IR_CACHE_DEFAULT};
    const ir_value zero = ir_int(b, IR_I32, 0);
    const ir_value leader = ir_is(b, ir_thread(b, threads), 0);

    ir_synchronize(b, IR_AWAIT_PREVIOUS_KERNEL);

    ir_value ticket = ir_ticket(b, ir_parameter(b, IR_I64, PARAMETER_COUNTERS), leader);

    ir_store(b, word, zero, leader, &ticket);
    ir_synchronize(b, IR_BARRIER);
    ir_load(b, word, zero, IR_NONE, &ticket);
    ir_synchronize(b, IR_BARRIER); /* the tile then takes that word */
    return ir_max(b, ticket, zero);
}

/* Each round of tickets has a unit's worth of every pass's tiles, spread evenly, and a later pass lags behind. A block
 * waits only for lower tickets, whose blocks are running or done. */
static void build_fused_passes(ir_builder *b, const gpu_schedule *s, int index, bool aligned)
{
    const gpu_pass *passes = &s->passes[index];
    const ir_value ticket = draw_ticket(b, s->tiles[index].threads);
    const ir_value round = ir_div(b, ticket, round_tiles(passes));
    const ir_value zero = ir_int(b, IR_I32, 0);
    ir_value place = ir_rem(b, ticket, round_tiles(passes)); /* among those that earlier passes leave */
    ir_value left = ir_bool(b, true);

    for (int link = 0; link < kernel_passes(passes); link++) {
        pass_builder pb = start_pass(b, s, index + link, aligned);
        const int64_t tiles = pass_tiles(pb.pass, 1);
        const int64_t places = round_tiles(pb.pass);
        const ir_value share = ir_times(b, place, tiles);
        const ir_value taken = ir_convert(b, IR_I32, ir_div(b, share, places));
        const ir_value passes_on = ir_below(b, ir_rem(b, share, places), places - tiles);
        const int64_t lag_units = divide_up(pb.pass->lag, tiles);
        const ir_value tile = ir_plus(b, taken, lag_units * tiles - pb.pass->lag);
        const ir_value position = ir_plus(b, ir_add(b, round, ir_div(b, tile, tiles)), -lag_units);
        const ir_value exists = ir_and(b, ir_not(b, ir_less(b, position, zero)),
                                       ir_less(b, position, ir_parameter(b, IR_I32, PARAMETER_ROUNDS)));

        ir_if(b, ir_and(b, ir_and(b, left, ir_not(b, passes_on)), exists));
        build_fused_pass(&pb, index, link, ir_max(b, position, zero), ir_rem(b, tile, tiles));
        ir_end(b);
        left = ir_and(b, left, passes_on);
        place = ir_max(b, ir_sub(b, place, taken), zero);
    }
}

brim_status gpu_kernel_build(const gpu_schedule *s, int first, bool aligned, ir_kernel *kernel)
{
    const gpu_pass *pass = &s->passes[first];
    const gpu_tile *tile = &s->tiles[first];

    *kernel = (ir_kernel){.threads = tile->threads,
                          .cluster = pass->cluster,
                          .shared_bytes = pass->fused_with_next ? sizeof(int32_t) : 0,
                          .resident_blocks = tile->resident_blocks,
                          .quick = tile->quick,
                          .spare_registers = tile->spare_registers,
                          .parameter_count = factor_parameter(&s->problem, SIDE_OUT, s->problem.store.after.count)};
    for (int i = 0; i < kernel_passes(pass); i++) {
        kernel->shared_bytes = (size_t)max64((int64_t)kernel->shared_bytes, tile[i].shared_bytes);
        kernel->spare_registers = (int)min64(kernel->spare_registers, tile[i].spare_registers);
    }
    (void)snprintf(kernel->name, sizeof kernel->name, "brimstone_fft_%s", pass->fused_with_next ? "pair" : "pass");
    if (pass->fused_with_next)
        build_fused_passes(&kernel->body, s, first, aligned);
    else if (s->runs.count)
        build_frame_run(start_pass(&kernel->body, s, first, aligned));
    else
        build_single_pass(&kernel->body, s, first, aligned);
    if (aligned && problem_kind(&s->problem) == BRIM_R2R)
        widen_accesses(&kernel->body);
    return ir_finish(&kernel->body, NULL, 0);
}
