#include "races.h"

#include <stdio.h>

enum { OBVIOUS, HOST_CALLS, PIPELINE, REGISTERED_CALLS, REGISTERED_PIPELINE, ARRAY_COPY, COPY, CPU_CALLS, ENTRANTS };

/* The first call, which plans and pins, is not timed, as the obvious loop's is not. */
static double run_calls(brim_device *device, const array_pair *arrays, int64_t frames, int64_t blocks)
{
    const brim_fft fft = {BRIM_FFT_INIT, .n = {FRAME}, .batch = frames};
    const int64_t bytes = frames * FRAME_BYTES;

    require(brim_transform_host(device, &fft, arrays->in, arrays->out));
    samples_spoil(arrays->out, blocks * frames);

    const double start = seconds_now();

    for (int64_t block = 0; block < blocks; block++)
        require(brim_transform_host(device, &fft, arrays->in + block * bytes, arrays->out + block * bytes));

    const double seconds = seconds_now() - start;

    samples_check(arrays->out, COMPLEX_FLOAT_BOTH_WAYS, blocks * frames);
    return seconds;
}

static double run_pipeline(brim_pipeline *pipeline, const array_pair *arrays, int64_t frames, int64_t blocks)
{
    samples_spoil(arrays->out, blocks * frames);

    const double seconds = process_run(pipeline, arrays, frames, blocks, &(brim_block){BRIM_BLOCK_INIT});

    samples_check(arrays->out, COMPLEX_FLOAT_BOTH_WAYS, blocks * frames);
    return seconds;
}

static void race_blocks_of(const rig *g, int64_t frames)
{
    const int64_t blocks = run_blocks(frames);
    double seconds[ENTRANTS][ROUNDS];
    brim_pipeline *pipeline;

    require(brim_pipeline_create(&pipeline, g->gpu, &(brim_fft){BRIM_FFT_INIT, .n = {FRAME}, .batch = frames}, NULL));
    for (int round = 0; round < ROUNDS; round++) {
        seconds[OBVIOUS][round] = obvious_loop(g->ordinary.in, g->ordinary.out, frames, obvious_blocks(frames));
        seconds[HOST_CALLS][round] = run_calls(g->gpu, &g->ordinary, frames, blocks);
        seconds[PIPELINE][round] = run_pipeline(pipeline, &g->ordinary, frames, blocks);
        seconds[REGISTERED_CALLS][round] = run_calls(g->gpu, &g->registered, frames, blocks);
        seconds[REGISTERED_PIPELINE][round] = run_pipeline(pipeline, &g->registered, frames, blocks);
        seconds[ARRAY_COPY][round] = two_way_copy_of(g->registered.in, g->registered.out, frames, blocks);
        seconds[COPY][round] = two_way_copy(frames, blocks);
        seconds[CPU_CALLS][round] = run_calls(g->cpu, &g->ordinary, frames, blocks);
    }
    printf("%lld", (long long)frames);
    for (int i = 0; i < ENTRANTS; i++)
        printf("\t%.0f", rate(frames * (i == OBVIOUS ? obvious_blocks(frames) : blocks), seconds[i]));
    printf("\n");
    brim_pipeline_destroy(pipeline);
}

void race_arrays(const rig *g)
{
    printf("\nframes\tobvious loop\ttransform_host\tpipeline\tregistered transform_host\tregistered pipeline\t"
           "copy of the registered arrays\ttwo-way copy\tcpu transform_host\n");
    for (int64_t frames = 1; frames <= ARRAY_FRAMES / 16; frames *= 4)
        race_blocks_of(g, frames);
}
