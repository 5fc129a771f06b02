#include "races.h"

#include <stdio.h>

enum { LATENCY_TRIALS = 21 };

typedef struct entrant {
    brim_pipeline *pipeline;
    format format;
    int64_t frames;
    double seconds[ROUNDS];
} entrant;

static entrant open_entrant(brim_device *device, format f, int64_t frames)
{
    const brim_steps steps = {BRIM_STEPS_INIT, .input = BRIM_INPUT_INT16, .output = BRIM_OUTPUT_POWER};
    const brim_fft fft = {BRIM_FFT_INIT, .n = {FRAME}, .batch = frames,
                          .steps = f == CI16_IN_POWER_OUT ? &steps : NULL};
    entrant r = {.format = f, .frames = frames};

    require(brim_pipeline_create(&r.pipeline, device, &fft, NULL));
    ring_fill(r.pipeline, f);
    return r;
}

static double run_entrant(const entrant *r, int64_t blocks)
{
    brim_block rows = {BRIM_BLOCK_INIT};
    const double seconds = ring_run(r->pipeline, blocks, &rows);

    samples_check(rows.data, r->format, r->frames);
    return seconds;
}

static double latency(const entrant *r)
{
    double seconds[LATENCY_TRIALS];

    for (int i = 0; i < LATENCY_TRIALS; i++)
        seconds[i] = ring_run(r->pipeline, 1, &(brim_block){BRIM_BLOCK_INIT});
    return 1e6 * median(seconds, LATENCY_TRIALS);
}

static void print_device(entrant *entrants, int64_t blocks)
{
    printf("\t%.0f\t%.0f\t%.1f", rate(blocks * entrants->frames, entrants[COMPLEX_FLOAT_BOTH_WAYS].seconds),
           rate(blocks * entrants->frames, entrants[CI16_IN_POWER_OUT].seconds), latency(entrants));
}

static void race_blocks_of(const rig *g, int64_t frames)
{
    enum { FORMATS = 2, ENTRANTS = 2 * FORMATS, LEAST_BLOCKS = 128 };
    const int64_t blocks = run_blocks(frames) > LEAST_BLOCKS ? run_blocks(frames) : LEAST_BLOCKS;
    double copy[ROUNDS];
    double obvious[ROUNDS];
    entrant entrants[ENTRANTS];

    for (int i = 0; i < ENTRANTS; i++)
        entrants[i] = open_entrant(i < FORMATS ? g->cpu : g->gpu, (format)(i % FORMATS), frames);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < ENTRANTS; i++)
            entrants[i].seconds[round] = run_entrant(&entrants[i], blocks);
        copy[round] = two_way_copy(frames, blocks);
        obvious[round] = obvious_loop(g->ordinary.in, g->ordinary.out, frames, obvious_blocks(frames));
    }
    printf("%lld", (long long)frames);
    for (int i = 0; i < ENTRANTS; i += FORMATS)
        print_device(entrants + i, blocks);
    printf("\t%.0f\t%.0f\n", rate(blocks * frames, copy), rate(obvious_blocks(frames) * frames, obvious));
    for (int i = 0; i < ENTRANTS; i++)
        brim_pipeline_destroy(entrants[i].pipeline);
}

void race_rings(const rig *g)
{
    static const int64_t block_frames[] = {1, 16, 128, 1024, 16384};

    printf("\nframes\tcpu\tcpu ci16\tcpu latency us\tgpu\tgpu ci16\tgpu latency us\ttwo-way copy\tobvious loop\n");
    for (size_t i = 0; i < sizeof block_frames / sizeof *block_frames; i++)
        race_blocks_of(g, block_frames[i]);
}
