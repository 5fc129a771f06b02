/* Timed runs that several tables share. */
#include "races.h"

#include <sys/param.h>

enum { RUN_BLOCKS = 2048, OBVIOUS_DIVISOR = 4 };

int64_t run_blocks(int64_t block_frames)
{
    return MIN(ARRAY_FRAMES / block_frames, RUN_BLOCKS);
}

int64_t obvious_blocks(int64_t block_frames)
{
    return MAX(run_blocks(block_frames) / OBVIOUS_DIVISOR, 1);
}

double rate(int64_t frames, double *seconds)
{
    return 1e-6 * (double)frames * FRAME / median(seconds, ROUNDS);
}

int64_t ring_fill(brim_pipeline *pipeline, format f)
{
    brim_block block = {BRIM_BLOCK_INIT};
    int64_t samples = 0;
    int depth = 0;

    for (; brim_pipeline_acquire(pipeline, &block, BRIM_NO_WAIT) == BRIM_OK; depth++) {
        samples = block.count;
        samples_fill(block.data, f, samples);
        require(brim_pipeline_submit(pipeline, samples));
    }
    for (; depth > 0; depth--)
        require(brim_pipeline_receive(pipeline, &block, BRIM_WAIT));
    return samples;
}

double ring_run(brim_pipeline *pipeline, int64_t blocks, brim_block *last)
{
    brim_block samples = {BRIM_BLOCK_INIT};
    const double start = seconds_now();
    int64_t received = 0;

    for (int64_t sent = 0; sent < blocks; sent++) {
        require(brim_pipeline_acquire(pipeline, &samples, BRIM_WAIT));
        require(brim_pipeline_submit(pipeline, samples.count));
        while (sent < blocks - 1 && brim_pipeline_receive(pipeline, last, BRIM_WAIT_IF_FULL) == BRIM_OK)
            received++;
    }
    for (; received < blocks; received++)
        require(brim_pipeline_receive(pipeline, last, BRIM_WAIT));
    return seconds_now() - start;
}

double process_run(brim_pipeline *pipeline, const array_pair *arrays, int64_t block_frames, int64_t blocks,
                   brim_block *last)
{
    const double start = seconds_now();
    size_t stored = 0;

    for (int64_t block = 0; block < blocks; block++, stored += last->bytes)
        require(brim_pipeline_process(pipeline, arrays->in + block * block_frames * FRAME_BYTES, block_frames * FRAME,
                                      arrays->out + stored, ARRAY_BYTES - stored, last,
                                      block < blocks - 1 ? BRIM_WAIT_IF_FULL : BRIM_WAIT));
    return seconds_now() - start;
}
