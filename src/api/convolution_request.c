#include "api/convolution_request.h"

#include "api/arguments.h"
#include "api/scalars.h"
#include "core/integers.h"

#include <inttypes.h>

static brim_status check_axis(const brim_convolution *d, int i)
{
    if (d->n[i] < 1 || d->taps[i] < 1)
        return FAIL(BRIM_ERROR_ARGUMENT,
                    "convolution.n[%d] is %" PRId64 " and convolution.taps[%d] is %" PRId64 "; each must be at least 1",
                    i, d->n[i], i, d->taps[i]);
    if (d->n[i] > BRIM_MAX_LENGTH - d->taps[i])
        return FAIL(BRIM_ERROR_LIMIT,
                    "convolution.n[%d] is %" PRId64 " and convolution.taps[%d] is %" PRId64
                    ", together beyond BRIM_MAX_LENGTH",
                    i, d->n[i], i, d->taps[i]);
    if ((d->mode == BRIM_VALID || d->mode == BRIM_CIRCULAR) && d->taps[i] > d->n[i])
        return FAIL(BRIM_ERROR_ARGUMENT,
                    "convolution.taps[%d] is %" PRId64 " and convolution.n[%d] is %" PRId64
                    ", but a %s convolution has no more taps than points",
                    i, d->taps[i], i, d->n[i], d->mode == BRIM_VALID ? "valid" : "circular");
    return BRIM_OK;
}

/* Of the mode, before any are dropped. */
static int64_t outputs_of(const brim_convolution *d, int i)
{
    return d->n[i] + (d->mode == BRIM_FULL ? d->taps[i] - 1 : d->mode == BRIM_VALID ? 1 - d->taps[i] : 0);
}

static brim_status check_range(const brim_convolution *d, int i)
{
    const int64_t outputs = outputs_of(d, i);

    if (d->start[i] < 0 || d->start[i] >= outputs || d->length[i] < 0 || d->length[i] > outputs - d->start[i])
        return FAIL(BRIM_ERROR_ARGUMENT,
                    "convolution.start[%d] is %" PRId64 " and convolution.length[%d] is %" PRId64
                    ", but the mode has %" PRId64 " outputs",
                    i, d->start[i], i, d->length[i], outputs);
    return BRIM_OK;
}

static brim_status check_size(const brim_convolution *d)
{
    double points = (double)max64(d->batch, 1) * (double)max64(d->channels, 1);

    for (int i = 0; i < d->rank; i++) {
        TRY(check_axis(d, i));
        TRY(check_range(d, i));
        points *= (double)(d->n[i] + d->taps[i] - 1);
    }
    if (points > (double)BRIM_MAX_ELEMENTS)
        return FAIL(BRIM_ERROR_LIMIT, "the full convolution has %.0f points, beyond BRIM_MAX_ELEMENTS", points);
    return BRIM_OK;
}

static brim_status read_descriptor(const brim_convolution *given, brim_convolution *d)
{
    TRY(descriptor_read("convolution", given, d, sizeof *d));
    TRY(check_between("convolution.mode", (int)d->mode, BRIM_FULL, BRIM_CIRCULAR));
    TRY(check_between("convolution.precision", (int)d->precision, BRIM_FLOAT, BRIM_DOUBLE));
    TRY(check_between("convolution.rank", d->rank, 0, BRIM_MAX_RANK));
    TRY(check_between("convolution.batch", d->batch, 0, d->layout ? 0 : INT64_MAX));
    TRY(check_between("convolution.channels", d->channels, 0, d->layout ? 0 : INT64_MAX));
    TRY(check_between("convolution.decimation", d->decimation, 0, BRIM_MAX_LENGTH));
    TRY(check_scalars("convolution", d->precision, d->input, d->input_zero, d->storage));
    if (d->flags & ~(unsigned)(BRIM_COMPLEX | BRIM_CORRELATE | BRIM_SUM_BATCH))
        return FAIL(BRIM_ERROR_ARGUMENT, "convolution.flags is %#x, which has bits that it does not take", d->flags);
    if (d->taps_layout && !d->layout)
        return FAIL(BRIM_ERROR_ARGUMENT, "convolution.taps_layout is %p, but convolution.layout is NULL",
                    (const void *)d->taps_layout);
    if (d->rank == 0 && d->n[1] != 0)
        return FAIL(BRIM_ERROR_ARGUMENT,
                    "convolution.n[1] is %" PRId64 ", but convolution.rank is 0, which means one axis", d->n[1]);
    d->rank = d->rank ? d->rank : 1;
    d->decimation = d->decimation ? d->decimation : 1;
    d->scale = d->scale != 0 ? d->scale : 1;
    return check_size(d);
}

/* Of the mode's first output in the full convolution. */
static int64_t offset_of(const brim_convolution *d, int i)
{
    if (d->mode == BRIM_SAME)
        return (d->taps[i] - 1) / 2;
    return d->mode == BRIM_VALID || (d->mode == BRIM_CIRCULAR && (d->flags & BRIM_CORRELATE)) ? d->taps[i] - 1 : 0;
}

static convolution_problem unplaced_convolution(const brim_convolution *d)
{
    const element_form form = d->flags & BRIM_COMPLEX ? ELEMENT_INTERLEAVED : ELEMENT_REAL;
    convolution_problem c = {.signal = {.precision = d->precision,
                                        .in = {.scalar = input_scalar(d->precision, d->input), .form = form},
                                        .load = {.zero = d->input_zero},
                                        .rank = d->rank,
                                        .store = {.scale = d->scale},
                                        .out = {.scalar = output_scalar(d->precision, d->storage), .form = form},
                                        .max_workspace = SIZE_MAX},
                             .taps = {.scalar = precision_scalar(d->precision), .form = form},
                             .conjugate = (d->flags & BRIM_CORRELATE) && (d->flags & BRIM_COMPLEX),
                             .circular = d->mode == BRIM_CIRCULAR,
                             .step = d->decimation};

    for (int i = 0; i < d->rank; i++) {
        const int64_t length = d->length[i] ? d->length[i] : outputs_of(d, i) - d->start[i];

        c.signal.in.length[i] = c.signal.axes[i].n = d->n[i];
        c.signal.out.length[i] = divide_up(length, i == d->rank - 1 ? d->decimation : 1);
        c.taps.length[i] = d->taps[i];
        c.offset[i] = offset_of(d, i) + d->start[i];
    }
    return c;
}

/* Returns the elements of one item. */
static int64_t pack(const problem_array *array, int rank, int64_t *strides)
{
    int64_t elements = 1;

    for (int i = rank - 1; i >= 0; elements *= array->length[i--])
        strides[i] = elements;
    return elements;
}

/* As layout_apply(), but the items along a dimension may share one output. */
static brim_status place_sum(problem *p, const brim_layout *layout, batch_size *size)
{
    brim_layout outputs = *layout;
    double points = 1;

    for (int i = 0; i < p->rank; i++)
        points *= (double)max64(p->in.length[i], p->out.length[i]);
    for (int i = 0; i < layout->batch_rank; i++) {
        points *= (double)layout->batch[i];
        outputs.batch[i] = layout->batch_out_stride[i] ? layout->batch[i] : min64(layout->batch[i], 1);
    }
    if (points > (double)BRIM_MAX_ELEMENTS)
        return FAIL(BRIM_ERROR_LIMIT, "the terms have %.0f points, beyond BRIM_MAX_ELEMENTS", points);
    TRY(layout_apply(p, &outputs, size));
    if (size->empty)
        return BRIM_OK;
    size->first_count = layout->batch_rank > 0 ? layout->batch[0] : 1;
    memcpy(p->batch, layout->batch, sizeof p->batch);
    return array_place(p, &p->in, "layout", true, layout);
}

static brim_status place_arrays(convolution_request *r)
{
    const brim_convolution *d = &r->descriptor;
    convolution_problem *c = &r->convolution;
    const int64_t channels = max64(d->channels, 1);
    brim_layout layout = {BRIM_LAYOUT_INIT, .batch_rank = 2, .batch = {max64(d->batch, 1), channels}};
    brim_layout taps = {BRIM_LAYOUT_INIT};

    layout.batch_in_stride[1] = pack(&c->signal.in, d->rank, layout.in_stride);
    layout.batch_out_stride[1] = pack(&c->signal.out, d->rank, layout.out_stride);
    layout.batch_in_stride[0] = channels * layout.batch_in_stride[1];
    layout.batch_out_stride[0] = channels * layout.batch_out_stride[1];
    taps.batch_in_stride[1] = pack(&c->taps, d->rank, taps.in_stride);
    if (d->flags & BRIM_SUM_BATCH && !d->layout) {
        layout.batch_out_stride[0] = 0;
        taps.batch_in_stride[0] = channels * taps.batch_in_stride[1];
    }
    taps.batch_in_stride[1] *= channels > 1;
    if (d->layout)
        TRY(layout_read("layout", d->layout, &layout));
    if (d->taps_layout)
        TRY(layout_read("taps_layout", d->taps_layout, &taps));
    TRY((d->flags & BRIM_SUM_BATCH ? place_sum : layout_apply)(&c->signal, &layout, &r->batch));
    return r->batch.empty ? BRIM_OK : array_place(&c->signal, &c->taps, "taps_layout", true, &taps);
}

/* Correlation reverses the taps. Then taps and inputs that reach no output go. */
static void trim_axis(convolution_request *r, int i)
{
    convolution_problem *c = &r->convolution;
    problem *p = &c->signal;

    if (r->descriptor.flags & BRIM_CORRELATE) {
        r->first_tap += (c->taps.length[i] - 1) * c->taps.stride[i];
        c->taps.stride[i] = -c->taps.stride[i];
    }
    if (c->circular)
        return;

    const int64_t end = c->offset[i] + convolution_span(c, i);
    const int64_t first = max64(0, c->offset[i] - p->in.length[i] + 1);

    r->first_tap += first * c->taps.stride[i];
    c->taps.length[i] = min64(c->taps.length[i], end) - first;
    c->offset[i] -= first;
    p->in.length[i] = p->axes[i].n = min64(p->in.length[i], end - first);
    c->taps.stride[i] *= c->taps.length[i] > 1;
    p->in.stride[i] *= p->in.length[i] > 1;
}

/* Appends a batch dimension, or merges it into the last where it continues that in all three arrays. */
static void add_batch(convolution_problem *c, iodim d, int64_t taps_stride)
{
    problem *p = &c->signal;
    int at = p->batch_rank;

    if (at > 0 && d.count == 1)
        return;
    if (at > 0 && (p->batch[at - 1] == 1 || (p->in.batch_stride[at - 1] == d.in_stride * d.count &&
                                             p->out.batch_stride[at - 1] == d.out_stride * d.count &&
                                             c->taps.batch_stride[at - 1] == taps_stride * d.count)))
        d.count *= p->batch[--at];
    p->batch[at] = d.count;
    p->in.batch_stride[at] = d.in_stride;
    p->out.batch_stride[at] = d.out_stride;
    c->taps.batch_stride[at] = taps_stride;
    p->batch_rank = at + 1;
}

/* An axis with a single tap convolves nothing, so it joins the batch. It stays if it starts late, and the last also
 * if it is all or is decimated. */
static void normalize(convolution_problem *c)
{
    const convolution_problem given = *c;
    const problem *g = &given.signal;
    problem *p = &c->signal;

    p->rank = p->batch_rank = 0;
    add_batch(c, (iodim){.count = 1}, 0);
    for (int i = 0; i < g->batch_rank; i++)
        add_batch(c, problem_batch(g, i), given.taps.batch_stride[i]);
    for (int i = 0; i < g->rank; i++) {
        const bool needed = given.offset[i] > 0 || (i == g->rank - 1 && (p->rank == 0 || c->step > 1));

        if (given.taps.length[i] == 1 && !needed && p->batch_rank < BRIM_MAX_RANK) {
            add_batch(
                c, (iodim){.count = g->out.length[i], .in_stride = g->in.stride[i], .out_stride = g->out.stride[i]}, 0);
            continue;
        }
        problem_copy_axis(g, i, p, p->rank);
        c->taps.length[p->rank] = given.taps.length[i];
        c->taps.stride[p->rank] = given.taps.stride[i];
        c->offset[p->rank++] = given.offset[i];
    }
    convolution_number_filters(c);
}

brim_status convolution_request_read(const brim_convolution *descriptor, convolution_request *r)
{
    TRY(read_descriptor(descriptor, &r->descriptor));
    r->convolution = unplaced_convolution(&r->descriptor);
    r->first_tap = 0;
    TRY(place_arrays(r));
    if (r->batch.empty)
        return BRIM_OK;
    for (int i = 0; i < r->descriptor.rank; i++)
        trim_axis(r, i);
    normalize(&r->convolution);
    return BRIM_OK;
}
