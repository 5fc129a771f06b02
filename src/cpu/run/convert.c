/* The load and store steps of a staged tile. It is cut into patches over which nothing changes but the addresses. */
#include "cpu/run/tile.h"

#include <string.h>

/* One of the two directions of a patch, as it moves through the problem. */
typedef struct heading {
    int axis; /* or NO_AXIS */
    int64_t step;
} heading;

typedef struct region {
    const port *port;
    const problem_steps *steps;
    const kernel_set *kernels;
    ptrdiff_t unit;
    int64_t index[BRIM_MAX_RANK]; /* of the first number, along each axis */
    heading along;
    heading across;
    patch patch;
} region;

static inline int64_t step_on(heading h, int axis)
{
    return h.axis == axis ? h.step : 0;
}

/* How many of `count` places, `step` apart, move less than `distance`. */
static inline int64_t places_within(int64_t distance, int64_t step, int64_t count)
{
    return step == 0 || (count - 1) * abs64(step) < distance ? count : divide_up(distance, abs64(step));
}

/* Shrinks the patch to numbers whose index along `axis` is on the first one's side of `limit`, which is the least index
 * of the upper side. */
static inline void stop_at(region *r, int axis, int64_t limit)
{
    const int64_t along = step_on(r->along, axis);
    const int64_t across = step_on(r->across, axis);
    const int64_t distance = along + across > 0 ? limit - r->index[axis] : r->index[axis] - limit + 1;

    if (distance > 0) {
        r->patch.count = places_within(distance, along, r->patch.count);
        r->patch.rows = places_within(distance - (r->patch.count - 1) * abs64(along), across, r->patch.rows);
    }
}

/* Goes from index k to n - k along the real axis, which is the last. */
static void reflect(region *r)
{
    const int axis = r->steps->rank - 1;
    const int64_t n = r->steps->axes[axis].n;

    r->patch.data += (n - 2 * r->index[axis]) * r->port->mirror_stride;
    r->index[axis] = n - r->index[axis];
    if (r->along.axis == axis) {
        r->patch.stride = -r->patch.stride;
        r->along.step = -r->along.step;
    }
    if (r->across.axis == axis) {
        r->patch.pitch = -r->patch.pitch;
        r->across.step = -r->across.step;
    }
}

/* Keeps the patch at index 0, or on one side of the middle, of the real axis. True beyond the middle. */
static bool stop_at_middle(region *r)
{
    const int axis = r->steps->rank - 1;
    const int64_t bins = r->steps->axes[axis].n / 2 + 1;

    if (r->port->symmetry == SYMMETRY_HARTLEY)
        stop_at(r, axis, 1);
    stop_at(r, axis, bins);
    return r->index[axis] >= bins;
}

/* A kernel follows the window along its rows, and takes the others as constants. */
static void apply_window(region *r, int axis, intake *how)
{
    const char *window = r->steps->axes[axis].window + r->index[axis] * r->unit;

    if (axis == r->along.axis) {
        how->window = window;
        how->window_stride = r->along.step * r->unit;
        how->window_pitch = step_on(r->across, axis) * r->unit;
        return;
    }
    if (axis == r->across.axis)
        r->patch.rows = 1;
    how->weight[0] *= get_real(r->kernels->real_bytes, window, 0);
    how->weight[1] *= get_real(r->kernels->real_bytes, window, 1);
}

static void apply_load_steps(region *r, intake *how)
{
    how->type = r->steps->input;
    how->zero = r->steps->input_zero;
    for (int axis = 0; axis < r->steps->rank; axis++) {
        const axis_steps *steps = &r->steps->axes[axis];

        stop_at(r, axis, steps->whole);
        if (steps->half)
            stop_at(r, axis, steps->whole + 1);
        if (r->index[axis] >= steps->whole)
            how->parts = (int)min64(how->parts, r->index[axis] == steps->whole && steps->half);
        if (steps->window && how->parts > 0)
            apply_window(r, axis, how);
    }
}

/* Each of these two shrinks the patch to a corner that is all alike, and converts that. */
static void import_corner(region *r)
{
    const bool hartley = r->port->symmetry == SYMMETRY_HARTLEY;
    const bool mirrored = hartley && stop_at_middle(r);
    const bool real = r->port->symmetry == SYMMETRY_REAL || (hartley && r->index[r->steps->rank - 1] == 0);
    intake how = {.parts = real ? 1 : 2, .weight = {1, 1}};

    if (mirrored)
        reflect(r);
    if (r->port->steps)
        apply_load_steps(r, &how);
    r->kernels->steps->import(&r->patch, &how);
    if (hartley && !real)
        r->kernels->steps->shear(&r->patch, 1, mirrored ? 1 : -1, 0);
}

static ptrdiff_t spectrum_stride(const region *r, heading h)
{
    return h.axis == NO_AXIS ? 0 : h.step * r->steps->axes[h.axis].spectrum_stride;
}

static void apply_spectrum(const region *r)
{
    const patch *p = &r->patch;
    const char *bins = r->steps->spectrum;

    for (int axis = 0; axis < r->steps->rank; axis++)
        bins += r->index[axis] * r->steps->axes[axis].spectrum_stride;
    for (ptrdiff_t row = 0; row < p->rows; row++) {
        char *numbers = p->staging + row * p->staging_pitch;

        r->kernels->steps->multiply(numbers, bins + row * spectrum_stride(r, r->across), spectrum_stride(r, r->along),
                                    numbers, p->count);
    }
}

/* In steps that each precision can hold. */
static void apply_scale(const region *r)
{
    enum { LARGEST_STEP = 64 };

    for (wide_factor left = r->steps->scale; left.exponent != 0 || left.mantissa != 1;) {
        const int step = (int)max64(-LARGEST_STEP, min64(left.exponent, LARGEST_STEP));
        const double by = ldexp(left.mantissa, step);

        r->kernels->steps->shear(&r->patch, by, 0, by);
        left = (wide_factor){1, left.exponent - step};
    }
}

static void centre(region *r)
{
    for (int axis = 0; axis < r->steps->rank; axis++) {
        const axis_steps *steps = &r->steps->axes[axis];
        const int64_t wrap = steps->n - steps->shift;

        stop_at(r, axis, wrap);
        r->patch.data += (r->index[axis] < wrap ? steps->shift : -wrap) * steps->out_stride;
    }
}

static void export_corner(region *r)
{
    const int axis = r->steps->rank - 1;
    const int64_t period = r->port->mirror_period;
    const bool mirrored = r->port->symmetry != SYMMETRY_NONE && stop_at_middle(r);

    if (mirrored && r->index[axis] % period == 0) { /* their mirror images are stored in their own right */
        r->patch.count = step_on(r->along, axis) % period ? 1 : r->patch.count;
        r->patch.rows = step_on(r->across, axis) % period ? 1 : r->patch.rows;
    } else if (r->port->symmetry == SYMMETRY_HARTLEY) {
        r->kernels->steps->export(&r->patch, YIELD_SUM, r->steps->gain);
        if (r->index[axis] != 0) {
            reflect(r);
            r->kernels->steps->export(&r->patch, YIELD_DIFFERENCE, r->steps->gain);
        }
    } else {
        if (mirrored)
            reflect(r);
        if (r->port->steps)
            centre(r);
        if (mirrored)
            r->kernels->steps->shear(&r->patch, 1, 0, -1);
        if (r->port->steps && r->steps->spectrum)
            apply_spectrum(r);
        if (r->port->steps)
            apply_scale(r);
        r->kernels->steps->export(&r->patch, r->port->steps ? r->steps->yield : YIELD_BOTH, r->steps->gain);
    }
}

/* A tile's numbers as rows of its staging. */
typedef struct staged_tile {
    const cursor *at;
    side side;
    const loop *along;
    const loop *across;
    char *staging;
    ptrdiff_t pitch;
} staged_tile;

static inline void move_index(region *r, const loop *l, side s, int64_t places)
{
    if (l->axis != NO_AXIS)
        r->index[l->axis] += l->step[s] * places;
}

/* Field by field, because a small tile would spend longer clearing and copying a region than converting it. */
static inline void locate_region(const staged_tile *t, int64_t row, int64_t column, region *r)
{
    const pass *p = t->at->pass;
    const side s = t->side;

    r->port = &p->port[s];
    r->steps = &t->at->plan->steps;
    r->kernels = p->kernels;
    r->unit = complex_bytes(p->kernels);
    r->along = (heading){t->along->axis, t->along->step[s]};
    r->across = (heading){t->across->axis, t->across->step[s]};
    r->patch.stride = t->along->stride[s];
    r->patch.pitch = t->across->stride[s];
    r->patch.data =
        t->at->frame.slot[s == FROM ? SLOT_FROM : SLOT_TO] + row * r->patch.pitch + column * r->patch.stride;
    r->patch.imaginary = t->at->imaginary[r->port->buffer];
    r->patch.staging = t->staging + row * t->pitch + column * r->unit;
    r->patch.staging_pitch = t->pitch;
    r->index[0] = 0;
    for (int axis = 1; axis < r->steps->rank; axis++)
        r->index[axis] = 0;
    for (int i = 0; i < p->loop_count; i++)
        move_index(r, &p->loops[i], s, t->at->index[i]);
    move_index(r, t->across, s, row);
    move_index(r, t->along, s, column);
}

/* A corner, then what lies beside it, then the rows below both. */
static void convert_rows(const staged_tile *t, int64_t row, int64_t end_row, int64_t column, int64_t end_column)
{
    for (region r; row < end_row; row += r.patch.rows) {
        locate_region(t, row, column, &r);
        r.patch.count = end_column - column;
        r.patch.rows = end_row - row;
        if (t->side == FROM)
            import_corner(&r);
        else
            export_corner(&r);
        if (column + r.patch.count < end_column)
            convert_rows(t, row, row + r.patch.rows, column + r.patch.count, end_column);
    }
}

/* Whether each row of `count` numbers goes on where the one before it ends, in every respect. */
static inline bool rows_continue(const staged_tile *t, int64_t count)
{
    const pass *p = t->at->pass;
    const side s = t->side;
    const bool needs_index = p->port[s].steps || p->port[s].symmetry != SYMMETRY_NONE;

    return t->pitch == count * complex_bytes(p->kernels) && t->across->stride[s] == count * t->along->stride[s] &&
           (!needs_index || (t->across->axis == t->along->axis && t->across->step[s] == count * t->along->step[s]));
}

static inline void convert_tile(const move *m, const cursor *at, side s)
{
    const pass *p = at->pass;
    const bool by_lanes = p->port[s].layout == LAYOUT_ROWS;
    const staged_tile t = {at,
                           s,
                           by_lanes ? &p->elements : &p->lanes,
                           by_lanes ? &p->lanes : &p->elements,
                           at->frame.slot[s == FROM ? m->to : m->from],
                           s == FROM ? m->out.pitch : m->in.pitch};
    const int64_t count = by_lanes ? m->elements : m->lanes;
    const int64_t rows = by_lanes ? m->lanes : m->elements;

    if (rows_continue(&t, count))
        convert_rows(&t, 0, 1, 0, count * rows);
    else
        convert_rows(&t, 0, rows, 0, count);
}

void import_tile(const move *m, const char *from, char *to, const frame *f)
{
    const cursor *at = (const cursor *)f;

    (void)from;
    /* Leftovers in idle lanes could be slow to compute with. */
    if (at->pass->port[FROM].layout == LAYOUT_RUNS && m->lanes < at->pass->kernels->lanes)
        memset(to, 0, (size_t)(m->elements * m->out.pitch));
    convert_tile(m, at, FROM);
}

void export_tile(const move *m, const char *from, char *to, const frame *f) // NOLINT(readability-non-const-parameter)
{
    (void)from, (void)to;
    convert_tile(m, (const cursor *)f, TO);
}
