/* The radio loop: 16-bit samples go straight into the pipeline's buffers, and averaged spectra come out in order.
 * On a GPU the upload, the transforms and the download of different blocks overlap, with no more code than this. */
#include "check.h"
#include "noise.h"

enum { BINS = 256, FRAMES_PER_ROW = 1000, DWELL_SAMPLES = BINS * FRAMES_PER_ROW };

#define SAMPLE_RATE 2.56e6

/* Stands in for a radio's driver: a carrier that hops ten times a second. Returns 0 when it has been switched off. */
static int64_t read_radio(int16_t (*samples)[2], int64_t first, int64_t most)
{
    static const double hertz[] = {-800e3, 250e3, 1000e3, -120e3, 600e3};
    const int64_t end = (int64_t)(sizeof hertz / sizeof *hertz) * DWELL_SAMPLES;
    int64_t at = first;

    for (; at < first + most && at < end; at++)
        digitise(*samples++, 500 * cexp(2 * M_PI * I * hertz[at / DWELL_SAMPLES] * (double)at / SAMPLE_RATE), 2000);
    return at - first;
}

static void print_strongest(const brim_block *block)
{
    const float(*rows)[BINS] = block->data;

    for (int64_t row = 0; row < block->count; row++) {
        int best = 0;

        for (int bin = 1; bin < BINS; bin++)
            best = rows[row][bin] > rows[row][best] ? bin : best;
        printf("%.1f s: carrier at %+5.0f kHz, %.1f dBFS\n",
               (double)(block->first_sample + row * DWELL_SAMPLES) / SAMPLE_RATE,
               (best - BINS / 2.0) * SAMPLE_RATE / BINS / 1e3, rows[row][best]);
    }
}

int main(void)
{
    const brim_steps steps = {BRIM_STEPS_INIT, .input = BRIM_INPUT_INT16, .output = BRIM_OUTPUT_DECIBELS,
                              .centered = 1};
    const brim_fft frame = {BRIM_FFT_INIT, .n = {BINS}, .scale = 1.0 / (32768 * BINS), .steps = &steps};
    const brim_pipeline_options averaging = {BRIM_PIPELINE_OPTIONS_INIT, .fold = BRIM_FOLD_MEAN,
                                             .fold_frames = FRAMES_PER_ROW};
    brim_block in = {BRIM_BLOCK_INIT}, out = {BRIM_BLOCK_INIT};
    brim_device *device;
    brim_pipeline *pipeline;

    check(brim_device_open(&device, NULL));
    check(brim_pipeline_create(&pipeline, device, &frame, &averaging));
    for (int64_t samples = 1; samples > 0;) {
        check(brim_pipeline_acquire(pipeline, &in, BRIM_WAIT));
        samples = read_radio(in.data, in.first_sample, in.count);
        check(brim_pipeline_submit(pipeline, samples));
        if (samples == 0)
            check(brim_pipeline_finish(pipeline));
        while (check(brim_pipeline_receive(pipeline, &out, BRIM_WAIT_IF_FULL)) == BRIM_OK)
            print_strongest(&out);
    }
    brim_pipeline_destroy(pipeline);
    brim_device_close(device);
    return EXIT_SUCCESS;
}
