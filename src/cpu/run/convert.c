/* The load and store steps of a staged tile. It is cut into strands over which nothing changes but the addresses. */
#include "cpu/run/tile.h"

#include <string.h>

/* Numbers of a tile that follow one another in its staging. */
typedef struct course {
    const port *port;
    const problem_steps *steps;
    const step_kernels *kernels;
    ptrdiff_t unit;
    int64_t index[BRIM_MAX_RANK]; /* of the first, along each axis */
    int axis;                     /* along which the others follow it, or NO_AXIS */
    int64_t step;
    strand numbers;
    char *staging;
} course;

/* Shortens the course to the numbers whose index along `axis` stays on the first one's side of `limit`, which is the
 * least index of the upper side. */
static void stop_at(course *c, int axis, int64_t limit)
{
    const int64_t index = c->index[axis];
    const int64_t distance = c->step > 0 ? limit - index : index - limit + 1;

    if (axis == c->axis && distance > 0 && distance < c->numbers.count * abs64(c->step))
        c->numbers.count = min64(c->numbers.count, divide_up(distance, abs64(c->step)));
}

/* Goes from index k to n - k along the real axis, which is the last. */
static void reflect(course *c)
{
    const int axis = c->steps->rank - 1;
    const int64_t n = c->steps->axes[axis].n;

    c->numbers.data += (n - 2 * c->index[axis]) * c->port->mirror_stride;
    c->index[axis] = n - c->index[axis];
    if (c->axis == axis) {
        c->numbers.stride = -c->numbers.stride;
        c->step = -c->step;
    }
}

/* Keeps the course at index 0, or on one side of the middle, of the real axis. True beyond the middle. */
static bool stop_at_middle(course *c)
{
    const int axis = c->steps->rank - 1;
    const int64_t bins = c->steps->axes[axis].n / 2 + 1;

    if (c->port->symmetry == SYMMETRY_HARTLEY)
        stop_at(c, axis, 1);
    stop_at(c, axis, bins);
    return c->index[axis] >= bins;
}

static double real_at(const course *c, const char *table, int64_t index)
{
    return c->unit == 2 * sizeof(float) ? ((const float *)table)[index] : ((const double *)table)[index];
}

static void apply_load_steps(course *c, int axis, intake *how)
{
    const axis_steps *steps = &c->steps->axes[axis];
    const int64_t index = c->index[axis];

    stop_at(c, axis, steps->whole);
    stop_at(c, axis, steps->whole + steps->half);
    if (index >= steps->whole)
        how->parts = (int)min64(how->parts, index == steps->whole && steps->half);
    if (!steps->window || how->parts == 0)
        return;
    if (axis == c->axis) {
        how->window = steps->window + index * c->unit;
        how->window_stride = c->step * c->unit;
    } else {
        how->weight[0] *= real_at(c, steps->window, 2 * index);
        how->weight[1] *= real_at(c, steps->window, 2 * index + 1);
    }
}

/* Each of these two does the start of a course, and returns how many numbers that was. */
static int64_t import_start(course c)
{
    const bool hartley = c.port->symmetry == SYMMETRY_HARTLEY;
    const bool mirrored = hartley && stop_at_middle(&c);
    const bool real = c.port->symmetry == SYMMETRY_REAL || (hartley && c.index[c.steps->rank - 1] == 0);
    intake how = {.parts = real ? 1 : 2, .weight = {1, 1}};

    if (mirrored)
        reflect(&c);
    if (c.port->steps) {
        how.type = c.steps->input;
        how.zero = c.steps->input_zero;
        for (int axis = 0; axis < c.steps->rank; axis++)
            apply_load_steps(&c, axis, &how);
    }
    c.kernels->import(&c.numbers, &how, c.staging);
    if (hartley)
        c.kernels->shear(c.staging, c.numbers.count, mirrored ? 1 : -1, 0);
    return c.numbers.count;
}

static void apply_store_steps(course *c)
{
    ptrdiff_t spectrum_offset = 0;

    for (int axis = 0; axis < c->steps->rank; axis++) {
        const axis_steps *steps = &c->steps->axes[axis];
        const int64_t wrap = steps->n - steps->shift;

        stop_at(c, axis, wrap);
        c->numbers.data += (c->index[axis] < wrap ? steps->shift : -wrap) * steps->out_stride;
        spectrum_offset += c->index[axis] * steps->spectrum_stride;
    }
    if (c->steps->spectrum)
        c->kernels->multiply(c->staging, c->steps->spectrum + spectrum_offset,
                             c->axis == NO_AXIS ? 0 : c->step * c->steps->axes[c->axis].spectrum_stride, c->staging,
                             c->numbers.count);
}

static int64_t export_start(course c)
{
    const int axis = c.steps->rank - 1;
    const bool mirrored = c.port->symmetry != SYMMETRY_NONE && stop_at_middle(&c);

    if (mirrored && c.index[axis] % c.port->mirror_period == 0)
        return c.axis == axis && c.step % c.port->mirror_period != 0 ? 1 : c.numbers.count;
    if (c.port->symmetry == SYMMETRY_HARTLEY) {
        c.kernels->export(c.staging, YIELD_SUM, &c.numbers);
        if (c.index[axis] != 0) {
            reflect(&c);
            c.kernels->export(c.staging, YIELD_DIFFERENCE, &c.numbers);
        }
        return c.numbers.count;
    }
    if (mirrored) {
        reflect(&c);
        c.kernels->shear(c.staging, c.numbers.count, 0, -1);
    }
    if (c.port->steps)
        apply_store_steps(&c);
    c.kernels->export(c.staging, c.port->steps ? c.steps->yield : YIELD_BOTH, &c.numbers);
    return c.numbers.count;
}

static void advance(course *c, int axis, int64_t step, ptrdiff_t stride, int64_t count)
{
    if (axis != NO_AXIS)
        c->index[axis] += step * count;
    c->numbers.data += stride * count;
}

static void convert_course(course c, side s)
{
    while (c.numbers.count > 0) {
        const int64_t done = s == FROM ? import_start(c) : export_start(c);

        advance(&c, c.axis, c.step, c.numbers.stride, done);
        c.staging += done * c.unit;
        c.numbers.count -= done;
    }
}

static course first_course(const cursor *at, side s, const loop *along, char *staging)
{
    const pass *p = at->pass;
    course c = {.port = &p->port[s],
                .steps = &at->plan->steps,
                .kernels = p->kernels->steps,
                .unit = complex_bytes(p->kernels),
                .axis = along->axis,
                .step = along->step[s],
                .numbers = {at->frame.slot[s == FROM ? SLOT_FROM : SLOT_TO], along->stride[s],
                            at->imaginary[p->port[s].buffer], along->count},
                .staging = staging};

    for (int i = 0; i < p->loop_count; i++)
        if (p->loops[i].axis != NO_AXIS)
            c.index[p->loops[i].axis] += at->index[i] * p->loops[i].step[s];
    return c;
}

/* Whether each row of staging goes on where the one before it ends, in every respect. */
static bool rows_continue(const course *c, const loop *across, side s, ptrdiff_t pitch)
{
    const int64_t count = c->numbers.count;
    const bool needs_index = c->port->steps || c->port->symmetry != SYMMETRY_NONE;

    return pitch == count * c->unit && across->stride[s] == count * c->numbers.stride &&
           (!needs_index || (across->axis == c->axis && across->step[s] == count * c->step));
}

static void convert_tile(const move *m, const cursor *at, side s, char *staging, ptrdiff_t pitch)
{
    const pass *p = at->pass;
    const bool by_rows = p->port[s].layout == LAYOUT_ROWS;
    loop lanes = p->lanes;
    loop elements = p->elements;
    loop *across = by_rows ? &lanes : &elements;

    lanes.count = m->lanes;
    elements.count = m->elements;

    course c = first_course(at, s, by_rows ? &elements : &lanes, staging);

    if (rows_continue(&c, across, s, pitch)) {
        c.numbers.count *= across->count;
        across->count = 1;
    }
    for (int64_t row = 0; row < across->count; row++, c.staging += pitch) {
        convert_course(c, s);
        advance(&c, across->axis, across->step[s], across->stride[s], 1);
    }
}

void import_tile(const move *m, const char *from, char *to, const frame *f)
{
    const cursor *at = (const cursor *)f;

    (void)from;
    /* Leftovers in idle lanes could be slow to compute with. */
    if (at->pass->port[FROM].layout == LAYOUT_ZIPPED && m->lanes < at->pass->kernels->lanes)
        memset(to, 0, (size_t)(m->elements * m->out.pitch));
    convert_tile(m, at, FROM, to, m->out.pitch);
}

void export_tile(const move *m, const char *from, char *to, const frame *f)
{
    (void)to;
    convert_tile(m, (const cursor *)f, TO, (char *)from, m->in.pitch);
}
