/* Streams 256-point frames from host to host, and prints millions of samples a second and microseconds of latency. */
#include "samples.h"
#include "support.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 5, LATENCY_TRIALS = 21, ARRAY_FRAMES = (1 << 30) / FRAME_BYTES };

/* A timed run is this many frames, but no more blocks than that. The obvious loop is slow, so it runs fewer. */
enum { RUN_FRAMES = 1 << 21, RUN_BLOCKS = 4096, OBVIOUS_DIVISOR = 16 };

typedef struct rig {
    brim_device *cpu;
    brim_device *gpu;
    char *in; /* ordinary memory */
    char *out;
} rig;

static double rate(int64_t frames, double *seconds)
{
    return 1e-6 * (double)frames * FRAME / median(seconds, ROUNDS);
}

/* ---- Through the pipeline's buffers ---- */

typedef struct entrant {
    brim_pipeline *pipeline;
    format format;
    int64_t frames;
    double seconds[ROUNDS];
} entrant;

/* The ring's blocks are filled here, once. After that they are submitted as they are, as if a radio had written them.
 */
static entrant open_entrant(brim_device *device, format f, int64_t frames)
{
    const brim_steps steps = {BRIM_STEPS_INIT, .input = BRIM_INPUT_INT16, .output = BRIM_OUTPUT_POWER};
    const brim_fft fft = {BRIM_FFT_INIT, .n = {FRAME}, .batch = frames,
                          .steps = f == CI16_IN_POWER_OUT ? &steps : NULL};
    brim_block block = {BRIM_BLOCK_INIT};
    entrant r = {.format = f, .frames = frames};
    int depth = 0;

    require(brim_pipeline_create(&r.pipeline, device, &fft, NULL));
    for (; brim_pipeline_acquire(r.pipeline, &block, BRIM_NO_WAIT) == BRIM_OK; depth++) {
        samples_fill(block.data, f, frames);
        require(brim_pipeline_submit(r.pipeline, block.count));
    }
    for (; depth > 0; depth--)
        require(brim_pipeline_receive(r.pipeline, &block, BRIM_WAIT));
    return r;
}

/* From the first acquire until the last rows are in host memory, on one thread. */
static double run_entrant(const entrant *r, int64_t blocks)
{
    brim_block samples = {BRIM_BLOCK_INIT};
    brim_block rows = {BRIM_BLOCK_INIT};
    const double start = seconds_now();
    int64_t received = 0;

    for (int64_t sent = 0; sent < blocks; sent++) {
        require(brim_pipeline_acquire(r->pipeline, &samples, BRIM_WAIT));
        require(brim_pipeline_submit(r->pipeline, samples.count));
        while (sent < blocks - 1 && brim_pipeline_receive(r->pipeline, &rows, BRIM_WAIT_IF_FULL) == BRIM_OK)
            received++;
    }
    for (; received < blocks; received++)
        require(brim_pipeline_receive(r->pipeline, &rows, BRIM_WAIT));

    const double seconds = seconds_now() - start;

    if (blocks > 1)
        samples_check(rows.data, r->format, r->frames);
    return seconds;
}

static double latency(const entrant *r)
{
    double seconds[LATENCY_TRIALS];

    for (int i = 0; i < LATENCY_TRIALS; i++)
        seconds[i] = run_entrant(r, 1);
    return 1e6 * median(seconds, LATENCY_TRIALS);
}

static void print_device(entrant *entrants, int64_t blocks)
{
    printf("\t%.0f\t%.0f\t%.1f", rate(blocks * entrants->frames, entrants[COMPLEX_FLOAT_BOTH_WAYS].seconds),
           rate(blocks * entrants->frames, entrants[CI16_IN_POWER_OUT].seconds), latency(entrants));
}

static void race_pipelines(const rig *g, int64_t frames)
{
    enum { FORMATS = 2, ENTRANTS = 2 * FORMATS };
    const int64_t blocks = RUN_FRAMES / frames < RUN_BLOCKS ? RUN_FRAMES / frames : RUN_BLOCKS;
    double copy[ROUNDS];
    double obvious[ROUNDS];
    entrant entrants[ENTRANTS];

    for (int i = 0; i < ENTRANTS; i++)
        entrants[i] = open_entrant(i < FORMATS ? g->cpu : g->gpu, (format)(i % FORMATS), frames);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < ENTRANTS; i++)
            entrants[i].seconds[round] = run_entrant(&entrants[i], blocks);
        copy[round] = two_way_copy(frames, blocks);
        obvious[round] = obvious_loop(g->in, g->out, frames, frames, blocks / OBVIOUS_DIVISOR);
    }
    printf("%lld", (long long)frames);
    for (int i = 0; i < ENTRANTS; i += FORMATS)
        print_device(entrants + i, blocks);
    printf("\t%.0f\t%.0f\n", rate(blocks * frames, copy), rate(blocks / OBVIOUS_DIVISOR * frames, obvious));
    for (int i = 0; i < ENTRANTS; i++)
        brim_pipeline_destroy(entrants[i].pipeline);
}

/* ---- From ordinary memory ---- */

/* Planning and pinning are part of the call, and so of its time. */
static double run_array(const rig *g, brim_device *device)
{
    const brim_fft fft = {BRIM_FFT_INIT, .n = {FRAME}, .batch = ARRAY_FRAMES};

    memset(g->out, 0xFF, (size_t)ARRAY_FRAMES * FRAME_BYTES);

    const double start = seconds_now();

    require(brim_transform_host(device, &fft, g->in, g->out));

    const double seconds = seconds_now() - start;

    samples_check(g->out, COMPLEX_FLOAT_BOTH_WAYS, ARRAY_FRAMES);
    return seconds;
}

static void race_arrays(const rig *g)
{
    enum { CPU, GPU, OBVIOUS_1024, OBVIOUS_16384, ENTRANTS };
    static const char *const names[] = {"cpu", "gpu", "obvious loop, 1024 frames", "obvious loop, 16384 frames"};
    double seconds[ENTRANTS][ROUNDS];

    for (int round = 0; round < ROUNDS; round++) {
        seconds[CPU][round] = run_array(g, g->cpu);
        seconds[GPU][round] = run_array(g, g->gpu);
        seconds[OBVIOUS_1024][round] = obvious_loop(g->in, g->out, ARRAY_FRAMES, 1024, ARRAY_FRAMES / 1024);
        seconds[OBVIOUS_16384][round] = obvious_loop(g->in, g->out, ARRAY_FRAMES, 16384, ARRAY_FRAMES / 16384);
    }
    printf("\n1 GB array\tMS/s\n");
    for (int i = 0; i < ENTRANTS; i++)
        printf("%s\t%.0f\n", names[i], rate(ARRAY_FRAMES, seconds[i]));
}

static brim_device *open_device(const char *name)
{
    brim_device_info info = {BRIM_DEVICE_INFO_INIT};
    brim_device *device;

    require(brim_device_open(&device, name));
    require(brim_device_describe(device, &info));
    printf("# %s: %s, %s, %d %s\n", info.name, info.model, info.architecture, info.threads,
           info.type == BRIM_DEVICE_CPU ? "threads" : "multiprocessors");
    if (info.type == BRIM_DEVICE_CUDA)
        rivals_use_gpu(info.ordinal);
    return device;
}

int main(int argc, char **argv)
{
    static const int64_t block_frames[] = {1, 16, 128, 1024, 16384};

    if (argc != 2 || strncmp(argv[1], "cuda", strlen("cuda")) != 0)
        errx(EXIT_FAILURE, "usage: brimstone-bench-streaming cuda|cuda:N");

    rig g = {.cpu = open_device("cpu")};

    g.gpu = open_device(argv[1]);
    g.in = resize(NULL, ARRAY_FRAMES, FRAME_BYTES);
    g.out = resize(NULL, ARRAY_FRAMES, FRAME_BYTES);
    samples_fill(g.in, COMPLEX_FLOAT_BOTH_WAYS, ARRAY_FRAMES);
    printf("frames\tcpu MS/s\tcpu ci16 MS/s\tcpu latency us\t"
           "gpu MS/s\tgpu ci16 MS/s\tgpu latency us\ttwo-way copy MS/s\tobvious loop MS/s\n");
    for (size_t i = 0; i < sizeof block_frames / sizeof *block_frames; i++)
        race_pipelines(&g, block_frames[i]);
    race_arrays(&g);
    free(g.in);
    free(g.out);
    brim_device_close(g.gpu);
    brim_device_close(g.cpu);
    return EXIT_SUCCESS;
}
