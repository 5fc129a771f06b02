#include "api/istft_request.h"

#include "api/arguments.h"
#include "api/factors.h"
#include "api/memory.h"
#include "core/normalize.h"

#include <inttypes.h>
#include <math.h>

static brim_status read_descriptor(const brim_istft *given, brim_istft *d)
{
    TRY(descriptor_read("istft", given, d, sizeof *d));
    TRY(check_between("istft.precision", (int)d->precision, BRIM_FLOAT, BRIM_DOUBLE));
    TRY(check_between("istft.n", d->n, 1, INT64_MAX));
    TRY(check_between("istft.hop", d->hop, 1, INT64_MAX));
    TRY(check_between("istft.frames", d->frames, 1, INT64_MAX));
    TRY(check_between("istft.length", d->length, 0, INT64_MAX));
    TRY(check_between("istft.batch", d->batch, 0, d->layout ? 0 : INT64_MAX));
    if (d->flags & ~(unsigned)(BRIM_COMPLEX | BRIM_OVERLAP_ADD))
        return FAIL(BRIM_ERROR_ARGUMENT, "istft.flags is %#x, which has bits that it does not take", d->flags);
    if (d->hop > d->n && !(d->flags & BRIM_OVERLAP_ADD))
        return FAIL(BRIM_ERROR_ARGUMENT,
                    "a hop of %" PRId64 " cannot be inverted: no frame of %" PRId64 " points has sample %" PRId64,
                    d->hop, d->n, d->n);
    if (d->n > BRIM_MAX_LENGTH)
        return FAIL(BRIM_ERROR_LIMIT, "istft.n is %" PRId64 ", beyond BRIM_MAX_LENGTH", d->n);

    const double points =
        fmax((double)d->frames * (double)max64(d->n, d->hop), (double)d->length) * (double)max64(d->batch, 1);

    if (points > (double)BRIM_MAX_ELEMENTS)
        return FAIL(BRIM_ERROR_LIMIT, "the frames or the signal have %.0f points, beyond BRIM_MAX_ELEMENTS", points);

    const int64_t covered = (d->frames - 1) * d->hop + d->n;

    TRY(check_between("istft.start", d->start, 0, covered - 1));
    d->length = d->length ? d->length : covered - d->start;
    d->scale = d->scale != 0 ? d->scale : 1;
    return BRIM_OK;
}

static brim_status check_window(brim_device *device, const brim_istft *d)
{
    if (d->window)
        TRY(check_host_memory(device, "istft.window", d->window));
    for (int64_t j = 0; d->window && j < d->n; j++)
        if (!isfinite(d->window[j]))
            return FAIL(BRIM_ERROR_ARGUMENT, "istft.window[%" PRId64 "] is %g; it must be finite", j, d->window[j]);
    return BRIM_OK;
}

static problem unplaced_arrays(const brim_istft *d)
{
    const bool complex = d->flags & BRIM_COMPLEX;
    const scalar_type scalar = precision_scalar(d->precision);

    return (problem){.precision = d->precision,
                     .sign = BRIM_INVERSE,
                     .in = {scalar, ELEMENT_INTERLEAVED, .length = {d->frames, complex ? d->n : d->n / 2 + 1}},
                     .load = {.window = {NULL, d->window}},
                     .rank = 2,
                     .axes = {{.n = d->frames}, {.kind = complex ? BRIM_C2C : BRIM_C2R, .n = d->n}},
                     .store = {.scale = d->scale / (double)d->n},
                     .out = {scalar, complex ? ELEMENT_INTERLEAVED : ELEMENT_REAL, .length = {d->length, 1}},
                     .max_workspace = SIZE_MAX};
}

/* They are those of one frame's transform, which is the problem's axis 1. */
static brim_status place_factors(problem *p, const brim_istft *d, const brim_layout *layout)
{
    problem frame = *p;

    frame.rank = 1;
    problem_copy_axis(p, 1, &frame, 0);
    frame.out.length[0] = d->n;
    TRY(factors_place(&frame, &(brim_steps){.before = {d->before}, .after = {d->after}}, layout));
    p->load.before = frame.load.before;
    p->store.after = frame.store.after;
    for (int i = 0; i < 2; i++) {
        int64_t *stride = (i ? &p->store.after : &p->load.before)->factor[0].stride;

        stride[1] = stride[0];
        stride[0] = 0;
    }
    return BRIM_OK;
}

brim_status istft_request_read(brim_device *device, const brim_istft *descriptor, istft_problem *s, batch_size *batch)
{
    problem *p = &s->arrays;
    brim_istft d;

    TRY(read_descriptor(descriptor, &d));
    TRY(check_window(device, &d));
    *s = (istft_problem){unplaced_arrays(&d), d.hop, d.start, !(d.flags & BRIM_OVERLAP_ADD)};

    brim_layout layout = {BRIM_LAYOUT_INIT,
                          .in_stride = {p->in.length[1], 1},
                          .out_stride = {1},
                          .batch_rank = 1,
                          .batch = {max64(d.batch, 1)},
                          .batch_in_stride = {d.frames * p->in.length[1]},
                          .batch_out_stride = {d.length}};

    if (d.layout)
        TRY(layout_read("layout", d.layout, &layout));
    TRY(layout_apply(p, &layout, batch));
    TRY(place_factors(p, &d, &layout));
    if (!batch->empty)
        problem_normalize_batch(p);
    return BRIM_OK;
}
