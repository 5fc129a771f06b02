/* The benchmark's tables. Each prints millions of samples a second, in columns separated by tabs. */
#ifndef BENCH_STREAMING_RACES_H
#define BENCH_STREAMING_RACES_H

#include "samples.h"
#include "support.h"

/* The arrays are larger than any cache. */
enum { ROUNDS = 5, ARRAY_BYTES = 512 << 20, ARRAY_FRAMES = ARRAY_BYTES / FRAME_BYTES };

typedef struct array_pair {
    char *in; /* filled by samples_fill() */
    char *out;
} array_pair;

typedef struct rig {
    brim_device *cpu;
    brim_device *gpu;
    array_pair ordinary; /* from malloc */
    array_pair registered;
} rig;

/* From the caller's arrays, block by block. */
void race_arrays(const rig *g);

/* Through the pipeline's own buffers. */
void race_rings(const rig *g);

void race_filters(const rig *g);

/* The blocks in a timed run. The obvious loop is slow, so it runs fewer. */
int64_t run_blocks(int64_t block_frames);
int64_t obvious_blocks(int64_t block_frames);

/* From the seconds of each round. */
double rate(int64_t frames, double *seconds);

/* Fills each of the ring's blocks with the same samples, once. After that they can be submitted as they are, as if a
 * radio had written them. Gives the samples in a block. */
int64_t ring_fill(brim_pipeline *pipeline, format f);

/* The seconds from the first acquire until the last results are in host memory, on one thread. Each of the blocks gives
 * results, and the last ones stay lent. */
double ring_run(brim_pipeline *pipeline, int64_t blocks, brim_block *last);

/* The seconds to pass the arrays' first `blocks` blocks through a pipeline, one call for each. */
double process_run(brim_pipeline *pipeline, const array_pair *arrays, int64_t block_frames, int64_t blocks,
                   brim_block *last);

#endif
