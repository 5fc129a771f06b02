/* The load and store steps, on a tile that is staged in scratch. It is cut into rectangular patches, over each of
 * which nothing changes but the addresses. */
#include "cpu/run/tile.h"

#include <string.h>

/* One of the two directions of a patch, as it moves through the problem. */
typedef struct direction {
    int axis; /* or NO_AXIS */
    int64_t step;
} direction;

typedef struct region {
    const endpoint *endpoint;
    const problem_steps *steps;
    const kernel_set *kernels;
    ptrdiff_t unit;
    bool real;                    /* the staged numbers are */
    int64_t index[BRIM_MAX_RANK]; /* of the first number, along each axis */
    direction inner;
    direction outer;
    patch patch;
} region;

static inline int64_t step_on(direction d, int axis)
{
    return d.axis == axis ? d.step : 0;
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
    const int64_t inner = step_on(r->inner, axis);
    const int64_t outer = step_on(r->outer, axis);
    const int64_t distance = inner + outer > 0 ? limit - r->index[axis] : r->index[axis] - limit + 1;

    if (distance > 0) {
        r->patch.count = places_within(distance, inner, r->patch.count);
        r->patch.rows = places_within(distance - (r->patch.count - 1) * abs64(inner), outer, r->patch.rows);
    }
}

/* Goes from index k to n - k along the real axis, which is the last. */
static void reflect(region *r)
{
    const int axis = r->steps->rank - 1;
    const int64_t n = r->steps->axes[axis].n;

    r->patch.data += (n - 2 * r->index[axis]) * r->endpoint->bin_stride;
    r->index[axis] = n - r->index[axis];
    if (r->inner.axis == axis) {
        r->patch.stride = -r->patch.stride;
        r->inner.step = -r->inner.step;
    }
    if (r->outer.axis == axis) {
        r->patch.pitch = -r->patch.pitch;
        r->outer.step = -r->outer.step;
    }
}

/* Keeps the patch at index 0, or on one side of the middle, of the real axis. True beyond the middle. */
static bool stop_at_middle(region *r)
{
    const int axis = r->steps->rank - 1;
    const int64_t bins = r->steps->axes[axis].n / 2 + 1;

    if (r->endpoint->symmetry == SYMMETRY_HARTLEY)
        stop_at(r, axis, 1);
    stop_at(r, axis, bins);
    return r->index[axis] >= bins;
}

/* A kernel follows the window along its rows, and takes the others as constants. */
static void apply_window(region *r, int axis, load_conversion *how)
{
    const char *window = r->steps->axes[axis].window + r->index[axis] * r->unit;

    if (axis == r->inner.axis) {
        how->window = window;
        how->window_stride = r->inner.step * r->unit;
        how->window_pitch = step_on(r->outer, axis) * r->unit;
        return;
    }
    if (axis == r->outer.axis)
        r->patch.rows = 1;
    how->weight[0] *= get_real(r->kernels->real_bytes, window, 0);
    how->weight[1] *= get_real(r->kernels->real_bytes, window, !r->real);
}

static void apply_load_steps(region *r, load_conversion *how)
{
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
static void load_corner(region *r)
{
    const bool hartley = r->endpoint->symmetry == SYMMETRY_HARTLEY;
    const bool conjugated = hartley && stop_at_middle(r);
    const bool real = r->endpoint->symmetry == SYMMETRY_REAL || (hartley && r->index[r->steps->rank - 1] == 0);
    load_conversion how = r->endpoint->steps ? r->steps->load : (load_conversion){.weight = {1, 1}};

    how.real = r->real;
    how.parts = real || r->real ? 1 : 2;
    if (conjugated)
        reflect(r);
    if (r->endpoint->steps && r->endpoint->needs_index)
        apply_load_steps(r, &how);
    r->kernels->tile->load(&r->patch, &how);
    if (hartley && !real)
        r->kernels->tile->mix_parts(&r->patch, 1, conjugated ? 1 : -1, 0);
}

static ptrdiff_t factor_stride(const region *r, direction d)
{
    return d.axis == NO_AXIS ? 0 : d.step * r->steps->axes[d.axis].factor_stride;
}

/* From the staging of `to` to its data. */
static void apply_factors(const region *r, const patch *to)
{
    const char *bins = r->steps->factors;

    for (int axis = 0; axis < r->steps->rank; axis++)
        bins += r->index[axis] * r->steps->axes[axis].factor_stride;
    r->kernels->tile->multiply(to, bins, factor_stride(r, r->inner), factor_stride(r, r->outer));
}

static void scale_staging(const region *r, double by)
{
    const brim_scaling scaling = {.kind = BRIM_REAL_BY_REAL, .count = r->patch.count, .alpha = {by}};

    if (!r->real)
        r->kernels->tile->mix_parts(&r->patch, by, 0, by);
    for (ptrdiff_t row = 0; r->real && row < r->patch.rows; row++)
        r->kernels->tile->scale(&scaling, r->patch.staging + row * r->patch.staging_pitch, scaling.count);
}

/* Those that change values in the staging. The scale takes several products if no single number can hold it. */
static void apply_store_steps(const region *r)
{
    enum { MOST_BITS = 64 };

    if (r->steps->factors) {
        patch in_place = r->patch;

        in_place.data = in_place.staging;
        in_place.pitch = in_place.staging_pitch;
        apply_factors(r, &in_place);
    }
    for (wide_real left = r->steps->scale; left.exponent != 0 || left.mantissa != 1;) {
        const int bits = (int)max64(-MOST_BITS, min64(left.exponent, MOST_BITS));

        scale_staging(r, ldexp(left.mantissa, bits));
        left = (wide_real){1, left.exponent - bits};
    }
}

static void center(region *r)
{
    for (int axis = 0; axis < r->steps->rank; axis++) {
        const axis_steps *steps = &r->steps->axes[axis];
        const int64_t wrap = steps->n - steps->shift;

        stop_at(r, axis, wrap);
        r->patch.data += (r->index[axis] < wrap ? steps->shift : -wrap) * steps->out_stride;
    }
}

static void store_as(const region *r, output_form form)
{
    store_conversion how = r->endpoint->steps ? r->steps->store : (store_conversion){.form = FORM_COMPLEX};

    how.form = how.form == FORM_COMPLEX ? form : how.form;
    r->kernels->tile->store(&r->patch, how);
}

static void store_corner(region *r)
{
    const int axis = r->steps->rank - 1;
    const int64_t period = r->endpoint->paired_period;
    const bool conjugated = r->endpoint->symmetry != SYMMETRY_NONE && stop_at_middle(r);

    if (conjugated && r->index[axis] % period == 0) { /* their conjugates are stored in their own right */
        r->patch.count = step_on(r->inner, axis) % period ? 1 : r->patch.count;
        r->patch.rows = step_on(r->outer, axis) % period ? 1 : r->patch.rows;
    } else if (r->endpoint->symmetry == SYMMETRY_HARTLEY) {
        if (r->endpoint->steps)
            apply_store_steps(r);
        store_as(r, FORM_SUM);
        if (r->index[axis] != 0) {
            reflect(r);
            store_as(r, FORM_DIFFERENCE);
        }
    } else {
        if (conjugated)
            reflect(r);
        if (r->endpoint->steps && r->endpoint->needs_index)
            center(r);
        if (conjugated)
            r->kernels->tile->mix_parts(&r->patch, 1, 0, -1);
        if (r->endpoint->steps && r->steps->ends_with_factors &&
            has_adjacent_scalars(&r->patch, 2, r->kernels->real_bytes)) {
            apply_factors(r, &r->patch);
            return;
        }
        if (r->endpoint->steps)
            apply_store_steps(r);
        store_as(r, r->real ? FORM_REAL : FORM_COMPLEX);
    }
}

/* A tile's numbers as rows of its staging. */
typedef struct staged_tile {
    const cursor *at;
    side side;
    const loop *inner;
    const loop *outer;
    char *staging;
    ptrdiff_t pitch;
    ptrdiff_t unit;
    bool is_whole_line; /* `inner` runs from the start of its axis, wherever the tile is */
    int64_t layer;
} staged_tile;

static inline void move_index(region *r, const loop *l, side s, int64_t places)
{
    if (l->axis != NO_AXIS)
        r->index[l->axis] += l->index_stride[s] * places;
}

/* Field by field, because a small tile would spend longer clearing and copying a region than converting it. */
static inline void locate_region(const staged_tile *t, int64_t row, int64_t column, region *r)
{
    const pass *p = t->at->pass;
    const side s = t->side;

    r->endpoint = &p->endpoint[s];
    r->steps = &t->at->plan->steps;
    r->kernels = p->kernels;
    r->unit = t->unit;
    r->real = t->unit == p->kernels->real_bytes;
    r->inner = (direction){t->inner->axis, t->inner->index_stride[s]};
    r->outer = (direction){t->outer->axis, t->outer->index_stride[s]};
    r->patch.stride = t->inner->stride[s];
    r->patch.pitch = t->outer->stride[s];
    r->patch.data = t->at->tile.area[s == FROM ? AREA_FROM : AREA_TO] + row * r->patch.pitch +
                    column * r->patch.stride + t->layer * p->layers.stride[s];
    r->patch.imaginary = t->at->imaginary[r->endpoint->buffer];
    r->patch.staging = t->staging + row * t->pitch + column * r->unit;
    r->patch.staging_pitch = t->pitch;
    r->index[0] = 0;
    for (int axis = 1; axis < r->steps->rank; axis++)
        r->index[axis] = 0;
    for (int i = 0; i < p->loop_count; i++)
        move_index(r, &p->loops[i], s, t->at->index[i]);
    if (t->is_whole_line)
        r->index[t->inner->axis] = 0;
    move_index(r, &p->layers, s, t->layer);
    move_index(r, t->outer, s, row);
    move_index(r, t->inner, s, column);
}

/* A corner, then what lies beside it, then the rows below both. */
static void convert_rows(const staged_tile *t, int64_t row, int64_t end_row, int64_t column, int64_t end_column)
{
    for (region r; row < end_row; row += r.patch.rows) {
        locate_region(t, row, column, &r);
        r.patch.count = end_column - column;
        r.patch.rows = end_row - row;
        if (t->side == FROM)
            load_corner(&r);
        else
            store_corner(&r);
        if (column + r.patch.count < end_column)
            convert_rows(t, row, row + r.patch.rows, column + r.patch.count, end_column);
    }
}

/* Whether `outer` goes on where `count` numbers of `inner` end, in every respect. */
static inline bool continues(const staged_tile *t, const loop *outer, const loop *inner, int64_t count)
{
    const side s = t->side;
    const bool needs_index = t->at->pass->endpoint[s].needs_index;

    return outer->stride[s] == count * inner->stride[s] &&
           (!needs_index || (outer->axis == inner->axis && outer->index_stride[s] == count * inner->index_stride[s]));
}

static inline void convert_tile(const tile_op *op, const cursor *at, side s)
{
    const pass *p = at->pass;
    const bool by_lanes = p->endpoint[s].layout == LAYOUT_ROWS;
    staged_tile t = {at,
                     s,
                     by_lanes ? &p->elements : &p->lanes,
                     by_lanes ? &p->lanes : &p->elements,
                     at->tile.area[s == FROM ? op->to : op->from],
                     s == FROM ? op->out.pitch : op->in.pitch,
                     .unit = p->unit};
    const bool by_layers = p->layers.count > 1 && !continues(&t, &p->layers, &p->elements, p->elements.count);
    const int64_t elements = by_layers ? p->elements.count : op->elements;
    const int64_t count = by_lanes ? elements : op->lanes;
    const int64_t rows = by_lanes ? op->lanes : elements;

    do {
        if (t.pitch == count * p->unit && continues(&t, t.outer, t.inner, count))
            convert_rows(&t, 0, 1, 0, count * rows);
        else
            convert_rows(&t, 0, rows, 0, count);
        t.staging += elements * (by_lanes ? p->unit : t.pitch);
    } while (by_layers && ++t.layer < p->layers.count);
}

void convert_reals(const cursor *at, side s, int64_t first, int64_t count, char *staging)
{
    const pass *p = at->pass;
    const ptrdiff_t stride = p->endpoint[s].bin_stride;
    const ptrdiff_t unit = p->kernels->real_bytes;
    const loop line = {.stride = {stride, stride}, p->elements.axis, .index_stride = {1, 1}};

    convert_rows(&(staged_tile){at, s, &line, &p->layers, staging - first * unit, .unit = unit, .is_whole_line = true},
                 0, 1, first, first + count);
}

void load_tile(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const cursor *at = (const cursor *)tile;

    (void)from;
    /* Leftovers in idle lanes could be slow to compute with. */
    if (at->pass->endpoint[FROM].layout == LAYOUT_RUNS && op->lanes < at->pass->vector_lanes)
        memset(to, 0, (size_t)(op->elements * op->out.pitch));
    convert_tile(op, at, FROM);
}

void store_tile(const tile_op *op, const char *from, char *to,
                const tile_state *tile) // NOLINT(readability-non-const-parameter)
{
    (void)from, (void)to;
    convert_tile(op, (const cursor *)tile, TO);
}
