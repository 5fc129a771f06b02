#include "gpu/plan/geometry.h"

#include "core/integers.h"
#include "gpu/plan/tuning.h"

#include <math.h>

/* The driver keeps this much shared memory for itself in every block. */
enum { RESERVED_SHARED_BYTES = 1024 };

int blocks_by_shared_memory(const gpu_limits *limits, int64_t bytes)
{
    return (int)max64(1, limits->shared_per_multiprocessor / (bytes + RESERVED_SHARED_BYTES));
}

int64_t tiles_along(const gpu_pass *pass, int d, int64_t batch, bool units)
{
    const gpu_dim *dim = &pass->dims[d];
    const int64_t count = d == pass->batch_dim ? batch : dim->count;

    if (units)
        return dim->unit_extent ? divide_up(count, dim->unit_extent) : 1;
    return dim->transformed ? 1 : divide_up(dim->unit_extent ? dim->unit_extent : count, dim->extent);
}

static int64_t count_tiles(const gpu_pass *pass, int64_t batch, bool units)
{
    int64_t tiles = 1;

    for (int d = 0; d < pass->dim_count; d++)
        if (__builtin_mul_overflow(tiles, tiles_along(pass, d, batch, units), &tiles))
            return INT64_MAX / GPU_MAX_THREADS;
    return tiles;
}

int64_t pass_tiles(const gpu_pass *pass, int64_t batch)
{
    return count_tiles(pass, batch, false);
}

int64_t pass_units(const gpu_pass *pass, int64_t batch)
{
    return count_tiles(pass, batch, true);
}

int64_t round_tiles(const gpu_pass *pass)
{
    return pass_tiles(pass, 1) + (pass->fused_with_next ? round_tiles(pass + 1) : 0);
}

double unit_bytes(const gpu_schedule *s, const gpu_pass *pass)
{
    return (double)pass_tiles(pass, 1) * tile_points(pass) * (double)value_bytes(s, pass);
}

bool filter_misses_l2(const gpu_schedule *s, const gpu_pass *pass)
{
    return pass->filters && (double)problem_item_bytes(&s->problem) > FILTER_L2_SHARE * (double)s->limits.l2_bytes;
}

int64_t planned_tiles(const gpu_pass *pass)
{
    return pass_tiles(pass, pass->dims[pass->batch_dim].count);
}

double all_tiles(const gpu_pass *pass)
{
    return (double)planned_tiles(pass) * (double)pass_units(pass, pass->dims[pass->batch_dim].count);
}

double blocks_per_multiprocessor(const gpu_schedule *s, const gpu_pass *pass)
{
    const double usable = s->limits.multiprocessors * (pass->cluster > 2 ? CLUSTERED_SHARE : 1);

    return ceil(all_tiles(pass) * pass->cluster / usable);
}

int64_t side_scalar_bytes(const gpu_schedule *s, const gpu_pass *pass, side at)
{
    const problem_array *array = at == SIDE_IN ? &s->problem.in : &s->problem.out;

    return (at == SIDE_IN ? pass->first : pass->last) ? (int64_t)scalar_bytes(array->scalar) : element_bytes(s) / 2;
}

bool frames_overlap(const problem *p)
{
    const int64_t hop = abs64(p->in.batch_stride[p->batch_rank - 1]);

    return p->rank == 1 && hop > abs64(p->in.stride[0]) && hop < p->in.length[0] * abs64(p->in.stride[0]);
}

int narrow_sides(const gpu_schedule *s, const gpu_pass *pass)
{
    const scalar_type in = s->problem.in.scalar;

    return (pass->first && (in == SCALAR_HALF || in == SCALAR_BFLOAT16)) +
           (pass->last && problem_converts_output(&s->problem));
}

int64_t tile_stride_bytes(const gpu_schedule *s, const gpu_pass *pass, side at, int dim)
{
    const bool pairs = dim == pass->real_dim && pass->half_length && (at == SIDE_IN) == (pass->kind == BRIM_R2C);

    return abs64(pass->dims[dim].stride[at]) * side_scalar_bytes(s, pass, at) * (pairs ? 2 : 1);
}

int next_by_stride(const gpu_pass *pass, side at, int64_t floor)
{
    int next = NO_INDEX;

    for (int d = 0; d < pass->dim_count; d++) {
        const int64_t stride = abs64(pass->dims[d].stride[at]);

        if (pass->dims[d].count > 1 && stride > floor &&
            (next == NO_INDEX || stride < abs64(pass->dims[next].stride[at])))
            next = d;
    }
    return next;
}

/* Follows the dimensions outwards while they continue one another, adding lanes to `widened`, the pass's own,
 * until the run is `wanted` bytes. Gaps between single elements count as part of a run: nothing can be done about them.
 */
static int64_t follow_run(const gpu_schedule *s, const gpu_pass *pass, side at, int64_t wanted, gpu_dim *widened)
{
    int64_t run = 0;

    for (int d = next_by_stride(pass, at, 0); d != NO_INDEX;) {
        const gpu_dim *dim = &pass->dims[d];
        const int64_t stride = tile_stride_bytes(s, pass, at, d);

        if (run > 0 && (stride > 2 * run || run >= GPU_LINE_BYTES * GPU_WARP))
            break;
        if (widened && !dim->transformed && run < wanted)
            widened[d].extent = (int)max64(dim->extent, min64(dim->count, divide_up(wanted, stride)));
        run = stride * dim->extent;
        if (!dim->transformed && dim->extent < dim->count)
            break;
        d = next_by_stride(pass, at, abs64(dim->stride[at]));
    }
    return run > 0 ? run : GPU_LINE_BYTES;
}

int64_t tile_run_bytes(const gpu_schedule *s, const gpu_pass *pass, side at)
{
    return follow_run(s, pass, at, 0, NULL);
}

int64_t run_alignment(const gpu_schedule *s, const gpu_pass *pass, side at)
{
    const int64_t run = tile_run_bytes(s, pass, at);
    int64_t bits = run | GPU_LINE_BYTES;

    for (int d = 0; d < pass->dim_count; d++) {
        const int64_t stride = tile_stride_bytes(s, pass, at, d);

        if (pass->dims[d].count > 1 && stride >= run)
            bits |= stride;
    }
    return bits & -bits;
}

bool meets_mirrored_bins(const gpu_schedule *s, const gpu_pass *pass, side at)
{
    const brim_kind kind = problem_kind(&s->problem);

    return pass->symmetric_length && (at == SIDE_IN ? pass->first && kind == BRIM_C2R : pass->last && kind == BRIM_R2C);
}

void widen_for_run(const gpu_schedule *s, int64_t wanted, gpu_pass *pass)
{
    for (side at = SIDE_IN; at < SIDE_COUNT; at++)
        follow_run(s, pass, at, wanted, pass->dims);
}

double tile_points(const gpu_pass *pass)
{
    double points = 1;

    for (int d = 0; d < pass->dim_count; d++)
        points *= pass->dims[d].extent;
    return points;
}

int64_t kernel_rounds(const gpu_pass *pass, int64_t batch)
{
    return pass->fused_with_next ? pass_units(pass, batch) : pass_tiles(pass, batch);
}

int64_t kernel_blocks(const gpu_pass *pass, int64_t rounds)
{
    const gpu_pass *last = pass + kernel_passes(pass) - 1;

    if (pass->fused_with_next)
        return (rounds + divide_up(last->lag, pass_tiles(last, 1))) * round_tiles(pass);
    return rounds * pass->cluster;
}
