#include "pipeline/filtering.h"

#include "api/arguments.h"
#include "api/scalars.h"
#include "core/integers.h"
#include "core/roots.h"

#include <math.h>

enum {
    /* A frame is at least this long, and this many times the filter. More wastes less on overlap, and holds more back.
     */
    LEAST_FRAME = 4096,
    FRAME_PER_FILTER = 8,
    /* Samples that are shifted from one exact phase, through a table. */
    SHIFT_RUN = 256,
};

static int parts_of(const brim_filtering *filtering)
{
    return filtering->flags & BRIM_COMPLEX ? 2 : 1;
}

static brim_status check_filtering(const brim_filtering *filtering)
{
    TRY(check_between("filtering.precision", (int)filtering->precision, BRIM_FLOAT, BRIM_DOUBLE));
    TRY(check_between("filtering.tap_count", filtering->tap_count, 1, BRIM_MAX_LENGTH / 4 / FRAME_PER_FILTER));
    TRY(check_between("filtering.decimation", filtering->decimation, 0, BRIM_MAX_LENGTH / 4));
    TRY(check_scalars("filtering", filtering->precision, filtering->input, 0, BRIM_STORE_FLOATING));
    REQUIRE(filtering->taps);
    if (filtering->flags & ~(unsigned)BRIM_COMPLEX)
        return FAIL(BRIM_ERROR_ARGUMENT, "filtering.flags is %#x, but it takes only BRIM_COMPLEX", filtering->flags);
    if (!isfinite(filtering->shift) || (filtering->shift != 0 && parts_of(filtering) == 1))
        return FAIL(BRIM_ERROR_ARGUMENT, "filtering.shift is %g; it must be finite, and 0 without BRIM_COMPLEX",
                    filtering->shift);
    return BRIM_OK;
}

brim_status filtering_read(const brim_filtering *given, brim_filtering *filtering, framing *f)
{
    TRY(descriptor_read("filtering", given, filtering, sizeof *filtering));
    TRY(check_filtering(filtering));
    filtering->decimation = max64(filtering->decimation, 1);
    filtering->shift = remainder(filtering->shift, 1);

    const int64_t overlap = filtering->tap_count - 1;
    const int64_t least = max64(LEAST_FRAME, max64(FRAME_PER_FILTER * overlap, overlap + filtering->decimation));
    const int64_t outputs = (((int64_t)1 << floor_log2(2 * least - 1)) - overlap) / filtering->decimation;

    *f = (framing){.length = outputs * filtering->decimation + overlap,
                   .hop = outputs * filtering->decimation,
                   .leading_zeros = overlap,
                   .bins = outputs,
                   .sample_bytes = parts_of(filtering) *
                                   (int64_t)scalar_bytes(input_scalar(filtering->precision, filtering->input)),
                   .row_bytes = outputs * parts_of(filtering) * (int64_t)precision_bytes(filtering->precision)};
    return BRIM_OK;
}

/* exp(2 pi i shift * position). The product's rounding error is kept, so the phase stays exact however long the stream.
 */
static complex_double phasor(double shift, int64_t position)
{
    const double turns = shift * (double)position;
    const double angle = 2 * M_PI * (remainder(turns, 1) + fma(shift, (double)position, -turns));

    return (complex_double){cos(angle), sin(angle)};
}

/* Multiplies `count` complex samples, which are `step` apart in the stream from `position` on, by their phasors. */
static void shift_samples(void *samples, brim_precision precision, int64_t count, double shift, int64_t position,
                          int64_t step)
{
    complex_double run[SHIFT_RUN];

    for (int64_t i = 0; i < min64(count, SHIFT_RUN); i++)
        run[i] = phasor(shift, i * step);
    for (int64_t first = 0; first < count; first += SHIFT_RUN) {
        const complex_double start = phasor(shift, position + first * step);
        complex_double *wide = (complex_double *)samples + first;
        float *narrow = (float *)samples + 2 * first;

        for (int64_t i = 0; precision == BRIM_DOUBLE && i < min64(count - first, SHIFT_RUN); i++)
            wide[i] = complex_product(wide[i], complex_product(start, run[i]));
        for (int64_t i = 0; precision == BRIM_FLOAT && i < min64(count - first, SHIFT_RUN); i++) {
            const complex_double x =
                complex_product((complex_double){narrow[2 * i], narrow[2 * i + 1]}, complex_product(start, run[i]));

            narrow[2 * i] = (float)x.re;
            narrow[2 * i + 1] = (float)x.im;
        }
    }
}

/* `pinned` has room for the taps. */
static brim_status prepare_filter(transfer_queue *q, const brim_filtering *filtering, void *pinned, size_t bytes)
{
    brim_run run = {BRIM_RUN_INIT};

    memcpy(pinned, filtering->taps, bytes);
    if (filtering->shift != 0)
        shift_samples(pinned, filtering->precision, filtering->tap_count, -filtering->shift, 0, 1);
    TRY(brim_alloc(q->device, &q->filter, brim_plan_filter_size(q->plan)));
    TRY(brim_stream_create(q->device, &run.stream));

    brim_status status = brim_prepare_filter(q->plan, pinned, q->filter, &run);

    if (status == BRIM_OK)
        status = brim_stream_synchronize(q->device, run.stream);
    brim_stream_destroy(q->device, run.stream);
    return status;
}

brim_status filtering_plan(transfer_queue *q, brim_device *device, const brim_filtering *filtering, const framing *f,
                           int64_t frames)
{
    const brim_layout layout = {BRIM_LAYOUT_INIT,
                                .in_stride = {1},
                                .out_stride = {1},
                                .batch_rank = 1,
                                .batch = {frames},
                                .batch_in_stride = {f->hop},
                                .batch_out_stride = {f->bins}};
    const brim_convolution frame = {BRIM_CONVOLUTION_INIT,
                                    .mode = BRIM_VALID,
                                    .precision = filtering->precision,
                                    .flags = filtering->flags,
                                    .n = {f->length},
                                    .taps = {filtering->tap_count},
                                    .decimation = filtering->decimation,
                                    .input = filtering->input,
                                    .layout = &layout};
    const size_t bytes = (size_t)(filtering->tap_count * parts_of(filtering)) * precision_bytes(filtering->precision);
    void *pinned = NULL;

    *q = (transfer_queue){.device = device_retain(device), .framing = *f, .frames = frames};
    if (device->ops->check_host)
        TRY(device->ops->check_host(device, "filtering.taps", filtering->taps));
    TRY(brim_plan_convolution(&q->plan, device, &frame));
    TRY(brim_alloc_host(device, &pinned, bytes));

    const brim_status status = prepare_filter(q, filtering, pinned, bytes);

    brim_free_host(device, pinned);
    return status;
}

void filtering_finish_block(const brim_filtering *filtering, const framing *f, int64_t position, brim_block *block)
{
    block->count = min64(block->count * f->bins, divide_up(position - block->first_sample, filtering->decimation));
    block->bytes = (size_t)(block->count * (f->row_bytes / f->bins));
    block->frames = 0;
    if (filtering->shift != 0)
        shift_samples(block->data, filtering->precision, block->count, filtering->shift, block->first_sample,
                      filtering->decimation);
}
