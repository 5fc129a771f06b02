/* The shape of a pass's tiles, and what follows from it. */
#ifndef BRIM_GPU_FFT_SHAPE_H
#define BRIM_GPU_FFT_SHAPE_H

#include "gpu/fft/schedule.h"

/* The time of a pass that fits no tile. It is finite, so that of two impossible schedules the closer one wins. */
#define IMPOSSIBLE_TIME 1e30

/* Chooses the extents of the untransformed dimensions and the cluster size, and estimates the time. */
void shape_pass(const gpu_schedule *s, gpu_pass *pass);

/* The same for two passes as a fused pair. Gives its time, or IMPOSSIBLE_TIME where fusing would not pay. */
double shape_fused_pair(const gpu_schedule *s, gpu_pass *pair);

/* Tiles in one unit of a fused pair, or in the whole of another pass, when the call's batch is `batch`. */
int64_t pass_tiles(const gpu_pass *pass, int64_t batch);

/* Units of a fused pair. */
int64_t pass_units(const gpu_pass *pass, int64_t batch);

/* Bytes between neighbouring values of a tile along `dim`. */
int64_t tile_stride_bytes(const gpu_schedule *s, const gpu_pass *pass, side at, int dim);

/* How many contiguous bytes a tile has in a row. */
int64_t tile_run_bytes(const gpu_schedule *s, const gpu_pass *pass, side at);

/* How many blocks with this much shared memory fit on a multiprocessor. */
int blocks_by_shared_memory(const gpu_limits *limits, int64_t bytes);

#endif
