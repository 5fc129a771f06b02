#include "races.h"

#include <stdio.h>
#include <stdlib.h>

enum { RING, REGISTERED, ORDINARY, CPU, COPY, ENTRANTS };

/* The caller's chunks and the copies have 4 MB. */
enum { CHUNK_FRAMES = 2048, CHUNKS = ARRAY_FRAMES / CHUNK_FRAMES };

/* Each of these gives the seconds for the samples of a whole array. */

static double run_ring(brim_pipeline *pipeline, const brim_filtering *f, int64_t block_samples)
{
    brim_block last = {BRIM_BLOCK_INIT};
    const double seconds = ring_run(pipeline, CHUNKS, &last);

    samples_check_filtered(&last, f, block_samples);
    return seconds * CHUNK_FRAMES * FRAME / (double)block_samples;
}

static double run_chunks(brim_pipeline *pipeline, const brim_filtering *f, const array_pair *arrays)
{
    brim_block last = {BRIM_BLOCK_INIT};
    const double seconds = process_run(pipeline, arrays, CHUNK_FRAMES, CHUNKS, &last);

    samples_check_filtered(&last, f, (int64_t)ARRAY_FRAMES * FRAME);
    return seconds;
}

static void race_filter(const rig *g, brim_filtering f)
{
    void *taps = resize(NULL, (size_t)f.tap_count, 2 * sizeof(float));
    brim_pipeline *pipelines[COPY];
    double seconds[ENTRANTS][ROUNDS];

    samples_fill(taps, COMPLEX_FLOAT_BOTH_WAYS, f.tap_count);
    f.taps = taps;
    for (int i = 0; i < COPY; i++)
        require(brim_pipeline_create_filter(&pipelines[i], i == CPU ? g->cpu : g->gpu, &f));

    const int64_t block_samples = ring_fill(pipelines[RING], COMPLEX_FLOAT_BOTH_WAYS);

    for (int round = 0; round < ROUNDS; round++) {
        seconds[RING][round] = run_ring(pipelines[RING], &f, block_samples);
        for (int i = REGISTERED; i <= CPU; i++)
            seconds[i][round] = run_chunks(pipelines[i], &f, i == REGISTERED ? &g->registered : &g->ordinary);
        seconds[COPY][round] = two_way_copy(CHUNK_FRAMES, CHUNKS);
    }
    printf("%lld\t%lld\t%g", (long long)f.tap_count, (long long)f.decimation, f.shift);
    for (int i = 0; i < ENTRANTS; i++)
        printf("\t%.0f", rate(ARRAY_FRAMES, seconds[i]));
    printf("\n");
    for (int i = 0; i < COPY; i++)
        brim_pipeline_destroy(pipelines[i]);
    free(taps);
}

void race_filters(const rig *g)
{
    static const struct {
        int64_t taps, decimation;
        double shift;
    } cases[] = {{257, 1, 0}, {257, 1, -0.1}, {257, 8, -0.1}, {4001, 1, 0}};

    printf("\ntaps\tdecimation\tshift\tring\tregistered arrays\tordinary arrays\tcpu\ttwo-way copy\n");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        race_filter(g, (brim_filtering){BRIM_FILTERING_INIT, .flags = BRIM_COMPLEX, .tap_count = cases[i].taps,
                                        .decimation = cases[i].decimation, .shift = cases[i].shift});
}
