#include "filter/stream.h"

#include "base/progress.h"
#include "base/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct filtering {
    signal_reader *source;
    sink *to;
    brim_pipeline *pipeline;
    int64_t delay;   /* in input samples: a multiple of the decimation */
    int64_t to_drop; /* of the first outputs */
} filtering;

/* Zeros in front of the taps make the delay a whole number of outputs. The taps also carry the input's scale. */
static bool create_pipeline(filtering *f, brim_device *device, const fir_filter *filter)
{
    const signal_reader *source = f->source;
    const int64_t count = filter->taps.shape[0], middle = (count - 1) / 2, parts = 1 + source->is_complex;
    const int64_t zeros = roundup(middle, filter->decimation) - middle;
    void *taps = allocate((size_t)(zeros + count), (size_t)element_bytes(f->to->given));

    if (!taps)
        return false;
    for (int64_t i = 0; i < count * parts; i++)
        number_set(taps, source->precision, zeros * parts + i,
                   source->source->scale * array_part(&filter->taps, i / parts, (int)(i % parts)));
    f->delay = zeros + middle;
    f->to_drop = f->delay / filter->decimation;

    const brim_filtering description = {BRIM_FILTERING_INIT,
                                        .precision = source->precision,
                                        .flags = source->is_complex ? BRIM_COMPLEX : 0,
                                        .input = source->input,
                                        .tap_count = zeros + count,
                                        .taps = taps,
                                        .decimation = filter->decimation,
                                        .shift = filter->shift};
    const bool created = SUCCEEDED(brim_pipeline_create_filter(&f->pipeline, device, &description));

    free(taps);
    return created;
}

/* One such sample would spoil thousands of outputs. */
static bool check_finite(const filtering *f, const brim_block *block)
{
    const recording *r = f->source->source;

    return isfinite(numbers_peak(block->data, f->source->precision, block->count * (1 + f->source->is_complex))) ||
           FAIL("%s has a sample that is NaN, infinite or too large, somewhere after its first %" PRId64, r->file.name,
                r->excerpt.first + MAX(block->first_sample - 2 * f->delay, 0));
}

static bool drain(filtering *f)
{
    brim_block block = {BRIM_BLOCK_INIT};
    brim_status status;

    while ((status = brim_pipeline_receive(f->pipeline, &block, BRIM_WAIT_IF_FULL)) == BRIM_OK) {
        const int64_t dropped = MIN(f->to_drop, block.count);

        f->to_drop -= dropped;
        if (!check_finite(f, &block) ||
            !sink_write(f->to, (char *)block.data + dropped * element_bytes(f->to->given), block.count - dropped))
            return false;
    }
    return status == BRIM_NOT_READY || status == BRIM_END || SUCCEEDED(status);
}

static bool pass_signal(filtering *f)
{
    const recording *r = f->source->source;
    brim_block block = {BRIM_BLOCK_INIT};

    for (int64_t count = 1, total = 0; count > 0; total += count) {
        progress_show(total, r->excerpt.samples);
        do {
            if (!drain(f))
                return false;
        } while (!input_is_ready(&r->file, PIPE_WAIT_MILLISECONDS));
        if (!SUCCEEDED(brim_pipeline_acquire(f->pipeline, &block, BRIM_WAIT)))
            return false;
        count = signal_read(f->source, block.data, block.count);
        if (count < 0 || !SUCCEEDED(brim_pipeline_submit(f->pipeline, count)))
            return false;
        if (total + count == 0)
            return FAIL("%s has no samples to filter", r->file.name);
    }
    return true;
}

static bool pass_zeros(filtering *f)
{
    brim_block block = {BRIM_BLOCK_INIT};

    for (int64_t left = f->delay; left > 0; left -= block.count) {
        if (!drain(f) || !SUCCEEDED(brim_pipeline_acquire(f->pipeline, &block, BRIM_WAIT)))
            return false;
        memset(block.data, 0, block.bytes);
        if (!SUCCEEDED(brim_pipeline_submit(f->pipeline, MIN(left, block.count))))
            return false;
    }
    return true;
}

bool filter_stream(brim_device *device, const fir_filter *filter, signal_reader *source, sink *to)
{
    filtering f = {.source = source, .to = to};
    const bool done = signal_remove_zero(source) && create_pipeline(&f, device, filter) && pass_signal(&f) &&
                      pass_zeros(&f) && SUCCEEDED(brim_pipeline_finish(f.pipeline)) && drain(&f);

    progress_erase();
    brim_pipeline_destroy(f.pipeline);
    return done;
}
