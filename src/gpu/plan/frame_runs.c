#include "gpu/plan/frame_runs.h"

#include "core/memory.h"
#include "core/status.h"
#include "gpu/plan/geometry.h"
#include "gpu/plan/pass.h"
#include "gpu/plan/shape.h"
#include "gpu/plan/tile.h"
#include "gpu/plan/tuning.h"

#include <math.h>

enum {
    CARRY_ALIGNMENT = 16,
    MAX_RUN_GAP = 2 /* a hop, in frames: the code grows with it */
};

/* Shapes the tile as for one long batch of frames, and then puts the items' dimensions after that one. */
static bool make_frames_pass(const gpu_schedule *s, gpu_pass *pass)
{
    const overlap_add *o = &s->runs.sums;
    const problem *p = &s->problem;
    gpu_schedule flat = *s;
    decomposition parts;

    problem_set_batch(&flat.problem, &(iodim){o->frames * problem_items(p), o->frame_stride, .out_stride = o->n}, 1);
    if (!split_axes(&flat, &(axis_split){.count = 1}, &parts) || !make_pass(&flat.problem, &parts, 0, 1, false, pass))
        return false;
    shape_pass(&flat, pass);
    if (pass->time >= IMPOSSIBLE_TIME)
        return false;

    gpu_dim *frames = &pass->dims[RUN_DIM_FRAMES];

    for (; frames->extent < RUN_TILE_DEPTHS * (double)overlap_depth(o) && 2 * pass->tile_bytes <= RUN_TILE_BYTES;
         pass->tile_bytes *= 2)
        frames->extent *= 2;
    frames->count = max64(o->frames, frames->extent);
    for (int i = 0; i < p->batch_rank; i++)
        pass->dims[pass->dim_count++] =
            (gpu_dim){p->batch[i], .stride = {p->in.batch_stride[i], p->out.batch_stride[i]}, NO_INDEX, .extent = 1};
    pass->batch_dim = RUN_DIM_ITEMS;
    pass->keeps_results = true;
    return true;
}

/* A long run transforms a smaller share of its frames for nothing, and a short one leaves the GPU idle for less time
 * at the end. The sum of the two losses is least at the geometric mean. */
static void choose_runs(gpu_schedule *s)
{
    gpu_frame_runs *runs = &s->runs;
    const int64_t shared = overlap_depth(&runs->sums) - 1;
    const int64_t rows = overlap_stored_rows(&runs->sums);
    const int lanes = s->passes->dims[RUN_DIM_FRAMES].extent;
    const double rows_each = (double)rows * (double)problem_items(&s->problem) /
                             ((double)s->limits.multiprocessors * s->tiles->resident_blocks);
    const double ideal = fmin(rows_each, sqrt(rows_each * (double)shared / RUN_TAIL_SHARE));
    const int64_t longest = round_up((int64_t)ideal + 1 + shared, lanes) - shared;

    runs->rows = round_up(divide_up(rows, divide_up(rows, longest)) + shared, lanes) - shared;
    runs->count = divide_up(rows, runs->rows);
    s->passes->dims[RUN_DIM_FRAMES].count = runs->count * lanes; /* a launch has a block for each tile that it counts */
}

/* False if that leaves the block too little shared memory. */
static bool place_carry(gpu_schedule *s)
{
    const overlap_add *o = &s->runs.sums;
    gpu_tile *tile = s->tiles;

    s->runs.carry = round_up(tile->shared_bytes, CARRY_ALIGNMENT);
    tile->shared_bytes = s->runs.carry + (overlap_depth(o) - 1) * o->hop * (int64_t)precision_bytes(o->precision);
    tile->resident_blocks = (int)min64(tile->resident_blocks, blocks_by_shared_memory(&s->limits, tile->shared_bytes));
    return tile->shared_bytes <= s->limits.shared_per_block;
}

brim_status gpu_schedule_frame_runs(gpu_schedule *s, const problem *frame, const overlap_add *o,
                                    const gpu_limits *limits)
{
    *s = (gpu_schedule){.problem = *frame, .runs.sums = *o, .limits = *limits};
    s->limits.max_cluster = 1;
    s->passes = host_zeroed(1, sizeof *s->passes);
    if (!s->passes)
        return BRIM_ERROR_MEMORY;
    if (overlap_depth(o) > MAX_RUN_DEPTH || o->hop > MAX_RUN_GAP * o->n || !make_frames_pass(s, s->passes))
        return BRIM_OK;
    s->pass_count = 1;
    TRY(gpu_schedule_tiles(s));
    if (place_carry(s))
        choose_runs(s);
    else
        s->pass_count = 0;
    return BRIM_OK;
}
