#include "pipeline/filtering.h"

#include "api/arguments.h"
#include "api/memory.h"
#include "api/scalars.h"
#include "core/integers.h"
#include "core/rotation.h"

enum {
    /* A frame is at least this long, and this many times the filter. More wastes less on overlap, and holds more back.
     */
    LEAST_FRAME = 4096,
    FRAME_PER_FILTER = 8,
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

brim_status filtering_read(const brim_filtering *given, brim_filtering *filtering, framing *outputs)
{
    TRY(descriptor_read("filtering", given, filtering, sizeof *filtering));
    TRY(check_filtering(filtering));
    filtering->decimation = max64(filtering->decimation, 1);
    filtering->shift = remainder(filtering->shift, 1);

    *outputs =
        (framing){.length = filtering->tap_count,
                  .hop = filtering->decimation,
                  .leading_zeros = filtering->tap_count - 1,
                  .bins = 1,
                  .sample_alignment = (int64_t)scalar_bytes(input_scalar(filtering->precision, filtering->input)),
                  .row_alignment = (int64_t)precision_bytes(filtering->precision)};
    outputs->sample_bytes = parts_of(filtering) * outputs->sample_alignment;
    outputs->row_bytes = parts_of(filtering) * outputs->row_alignment;
    return BRIM_OK;
}

framing filtering_frames(const framing *outputs)
{
    const int64_t overlap = outputs->length - 1;
    const int64_t least = max64(LEAST_FRAME, max64(FRAME_PER_FILTER * overlap, overlap + outputs->hop));
    framing f = *outputs;

    f.bins = (((int64_t)1 << floor_log2(2 * least - 1)) - overlap) / outputs->hop;
    f.length = framing_span(outputs, f.bins);
    f.hop *= f.bins;
    f.row_bytes *= f.bins;
    return f;
}

static int64_t phasor_count(const transfer_queue *q)
{
    return ROTATION_RUN + divide_up(q->frames * q->framing.bins, ROTATION_RUN);
}

/* Queues uploading the phasors from `pinned`, and shifts the taps, which are in `taps`, the other way. */
static brim_status prepare_shift(transfer_queue *q, const brim_filtering *filtering, void *taps, void *pinned,
                                 brim_stream stream)
{
    const int real_bytes = (int)precision_bytes(filtering->precision);
    const size_t bytes = bytes_of(phasor_count(q), 2L * real_bytes);

    for (int64_t j = 0; j < filtering->tap_count; j++)
        put_complex(real_bytes, taps, j,
                    complex_product(get_complex(real_bytes, taps, j), phasor_at(-filtering->shift, j)));
    for (int64_t i = 0; i < phasor_count(q); i++) {
        const int64_t output = i < ROTATION_RUN ? i : (i - ROTATION_RUN) * ROTATION_RUN;

        put_complex(real_bytes, pinned, i, phasor_at(filtering->shift, output * filtering->decimation));
    }
    q->shift = (queue_shift){.precision = filtering->precision, .cycles = filtering->shift};
    TRY(brim_alloc(q->device, &q->shift.phasors, bytes));
    return brim_copy_async(q->device, q->shift.phasors, pinned, bytes, stream);
}

/* `pinned` has room for the taps, of `tap_bytes` bytes, and then the phasors. */
static brim_status prepare_tables(transfer_queue *q, const brim_filtering *filtering, char *pinned, size_t tap_bytes,
                                  brim_stream stream)
{
    memcpy(pinned, filtering->taps, tap_bytes);
    if (filtering->shift != 0)
        TRY(prepare_shift(q, filtering, pinned, pinned + tap_bytes, stream));
    TRY(brim_alloc(q->device, &q->filter, brim_plan_filter_size(q->plan)));
    TRY(brim_prepare_filter(q->plan, pinned, q->filter, &(brim_run){BRIM_RUN_INIT, .stream = stream}));
    return brim_stream_synchronize(q->device, stream);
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
    const int64_t number_bytes = parts_of(filtering) * f->row_alignment;
    brim_stream stream = NULL;
    void *pinned = NULL;

    *q = (transfer_queue){.device = device_retain(device), .framing = *f, .frames = frames, .is_one_line = true};
    TRY(check_host_memory(device, "filtering.taps", filtering->taps));
    TRY(brim_plan_convolution(&q->plan, device, &frame));
    TRY(brim_alloc_host(device, &pinned, bytes_of(filtering->tap_count + phasor_count(q), number_bytes)));

    brim_status status = brim_stream_create(device, &stream);

    if (status == BRIM_OK)
        status = prepare_tables(q, filtering, pinned, bytes_of(filtering->tap_count, number_bytes), stream);
    brim_stream_destroy(device, stream);
    brim_free_host(device, pinned);
    return status;
}
