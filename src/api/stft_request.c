#include "api/stft_request.h"

#include "api/arguments.h"
#include "core/integers.h"

#include <inttypes.h>

static brim_status read_descriptor(const brim_stft *given, brim_stft *d)
{
    TRY(descriptor_read("stft", given, d, sizeof *d));
    TRY(check_between("stft.precision", (int)d->precision, BRIM_FLOAT, BRIM_DOUBLE));
    TRY(check_between("stft.n", d->n, 1, BRIM_MAX_LENGTH));
    TRY(check_between("stft.hop", d->hop, 1, BRIM_MAX_ELEMENTS));
    TRY(check_between("stft.length", d->length, 1, BRIM_MAX_ELEMENTS));
    TRY(check_between("stft.padding", d->padding, 0, d->n));
    TRY(check_between("stft.pad", (int)d->pad, BRIM_PAD_ZEROS, BRIM_PAD_CIRCULAR));
    TRY(check_between("stft.batch", d->batch, 0, d->layout ? 0 : BRIM_MAX_ELEMENTS));
    if (d->flags & ~(unsigned)BRIM_COMPLEX)
        return FAIL(BRIM_ERROR_ARGUMENT, "stft.flags is %#x, which has bits that it does not take", d->flags);
    if (d->length + 2 * d->padding < d->n)
        return FAIL(BRIM_ERROR_ARGUMENT,
                    "stft.length is %" PRId64 ", which with its padding is too short for a frame of %" PRId64 " points",
                    d->length, d->n);
    if ((d->pad == BRIM_PAD_REFLECT && d->padding >= d->length) ||
        (d->pad == BRIM_PAD_CIRCULAR && d->padding > d->length))
        return FAIL(BRIM_ERROR_ARGUMENT,
                    "stft.length is %" PRId64 ", which is too short to give %" PRId64 " samples of padding", d->length,
                    d->padding);
    return BRIM_OK;
}

static brim_status check_steps(const brim_stft *d, const request *frame)
{
    const brim_steps *s = &frame->steps;

    if (s->input_length[0] != d->n || s->centered_input || s->input_modes[0] || s->output_modes[0] || s->spectrum)
        return FAIL(BRIM_ERROR_ARGUMENT,
                    "stft.steps has an input_length, centered_input, modes or a spectrum, which an STFT does not take");
    if (s->input_zero != 0 && d->padding > 0 && d->pad == BRIM_PAD_ZEROS)
        return FAIL(BRIM_ERROR_ARGUMENT, "steps.input_zero is %g, but stft.pad is BRIM_PAD_ZEROS", s->input_zero);
    return BRIM_OK;
}

/* The layout of the whole arrays. */
static brim_status read_layout(const brim_stft *d, int64_t frames, brim_layout *layout)
{
    const int64_t bins = d->flags & BRIM_COMPLEX ? d->n : d->n / 2 + 1;

    if (frames > BRIM_MAX_ELEMENTS / d->n)
        return FAIL(BRIM_ERROR_LIMIT, "the STFT has %" PRId64 " frames, which takes it beyond BRIM_MAX_ELEMENTS",
                    frames);
    *layout = (brim_layout){BRIM_LAYOUT_INIT,
                            .in_stride = {1},
                            .out_stride = {bins, 1},
                            .batch_rank = 1,
                            .batch = {max64(d->batch, 1)},
                            .batch_in_stride = {d->length},
                            .batch_out_stride = {frames * bins}};
    if (d->layout)
        TRY(layout_read("layout", d->layout, layout));
    return check_between("layout.batch_rank", layout->batch_rank, 0, BRIM_MAX_RANK - 1);
}

brim_status stft_request_read(const brim_stft *descriptor, stft_request *r)
{
    const problem *frame = &r->frame.problem;
    problem *arrays = &r->arrays;
    brim_stft d;
    brim_layout whole;
    batch_size size;

    TRY(read_descriptor(descriptor, &d));

    const int64_t frames = 1 + (d.length + 2 * d.padding - d.n) / d.hop;

    TRY(read_layout(&d, frames, &whole));

    brim_layout layout = whole;

    layout.out_stride[0] = whole.out_stride[1];
    TRY(request_read(&(brim_fft){BRIM_FFT_INIT, .kind = d.flags & BRIM_COMPLEX ? BRIM_C2C : BRIM_R2C,
                                 .precision = d.precision, .n = {d.n}, .scale = d.scale, .layout = &layout,
                                 .steps = d.steps},
                     &r->frame));
    TRY(check_steps(&d, &r->frame));
    *arrays = (problem){.precision = d.precision,
                        .in = {frame->in.scalar, frame->in.form, .length = {d.length, 1}},
                        .rank = 2,
                        .axes = {{.n = frames}, frame->axes[0]},
                        .out = {frame->out.scalar, frame->out.form, .length = {frames, frame->out.length[0]}}};
    TRY(layout_apply(arrays, &whole, &size));

    iodim batch[BRIM_MAX_RANK] = {0};

    for (int i = 0; i < frame->batch_rank; i++)
        batch[i] = problem_batch(frame, i);
    problem_set_batch(arrays, batch, frame->batch_rank);
    r->stft =
        (stft_problem){*frame,
                       {d.length, arrays->in.stride[0], d.hop, d.padding, d.pad},
                       {frames, frames > 1 ? d.hop * arrays->in.stride[0] : 0, .out_stride = arrays->out.stride[0]}};
    r->stft.frame.in.stride[0] = d.n > 1 ? arrays->in.stride[0] : 0;
    return BRIM_OK;
}
