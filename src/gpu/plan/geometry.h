/* What follows from the extents of a pass's tile: how many tiles there are, and how they lie in memory. */
#ifndef BRIM_GPU_PLAN_GEOMETRY_H
#define BRIM_GPU_PLAN_GEOMETRY_H

#include "gpu/plan/schedule.h"

/* Tiles in one unit of a fused pair, or in the whole of another pass, when the call's batch is `batch`. */
int64_t pass_tiles(const gpu_pass *pass, int64_t batch);

/* Units of a fused pair. */
int64_t pass_units(const gpu_pass *pass, int64_t batch);

/* What one dimension adds to either. */
int64_t tiles_along(const gpu_pass *pass, int d, int64_t batch, bool units);

int64_t side_scalar_bytes(const gpu_schedule *s, const gpu_pass *pass, side at);

/* The frames of a tile then find in L1 what their neighbours have loaded. */
bool frames_overlap(const problem *p);

/* How many of its two sides are half or bfloat16. */
int narrow_sides(const gpu_schedule *s, const gpu_pass *pass);

/* Bytes between neighbouring values of a tile along `dim`. */
int64_t tile_stride_bytes(const gpu_schedule *s, const gpu_pass *pass, side at, int dim);

/* How many contiguous bytes a tile has in a row. */
int64_t tile_run_bytes(const gpu_schedule *s, const gpu_pass *pass, side at);

/* The largest power of two, up to a cache line, at whose multiples every run of an aligned array starts and ends. */
int64_t run_alignment(const gpu_schedule *s, const gpu_pass *pass, side at);

/* Whether half of that side's values are conjugates of the caller's bins, which they go through backwards. */
bool meets_mirrored_bins(const gpu_schedule *s, const gpu_pass *pass, side at);

/* How many blocks with this much shared memory fit on a multiprocessor. */
int blocks_by_shared_memory(const gpu_limits *limits, int64_t bytes);

/* pass_tiles() for the planned batch. */
int64_t planned_tiles(const gpu_pass *pass);

/* The same in all units together, and how many of their blocks the busiest multiprocessor gets. */
double all_tiles(const gpu_pass *pass);
double blocks_per_multiprocessor(const gpu_schedule *s, const gpu_pass *pass);

double tile_points(const gpu_pass *pass);

/* The dimension with the least stride above `floor`, or NO_INDEX. */
int next_by_stride(const gpu_pass *pass, side at, int64_t floor);

/* Adds lanes until the tile has runs of `wanted` bytes on both sides, as far as the layout has them. */
void widen_for_run(const gpu_schedule *s, int64_t wanted, gpu_pass *pass);

/* For one unit, in this pass and those that are fused after it. */
int64_t round_tiles(const gpu_pass *pass);
double unit_bytes(const gpu_schedule *s, const gpu_pass *pass);

/* Whether the pass reads a filter that is too large to stay in L2 from one item to the next. */
bool filter_misses_l2(const gpu_schedule *s, const gpu_pass *pass);

/* What PARAMETER_ROUNDS counts in the kernel that starts with `pass`, and the blocks of that many rounds. */
int64_t kernel_rounds(const gpu_pass *pass, int64_t batch);
int64_t kernel_blocks(const gpu_pass *pass, int64_t rounds);

#endif
