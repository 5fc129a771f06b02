#include "cpu/run/steps.h"

/* How many of `count` places, `step` apart, move less than `distance`. */
static inline int64_t places_within(int64_t distance, int64_t step, int64_t count)
{
    if (step == 0 || (count - 1) * abs64(step) < distance)
        return count;
    return abs64(step) == 1 ? distance : divide_up(distance, abs64(step));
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
    const int axis = r->tile->steps->rank - 1;
    const int64_t n = r->tile->steps->last_length;

    r->patch.data += (n - 2 * r->index[axis]) * r->tile->endpoint->bin_stride;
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
    const int axis = r->tile->steps->rank - 1;
    const int64_t bins = r->tile->steps->last_length / 2 + 1;

    if (r->tile->endpoint->symmetry == SYMMETRY_HARTLEY)
        stop_at(r, axis, 1);
    stop_at(r, axis, bins);
    return r->index[axis] >= bins;
}

/* A pair whose parts fall in two segments is a patch of its own. Returns how many of its parts the array holds. */
static int follow_pairs(region *r, const index_map *map, const segment *first)
{
    const int64_t index = r->index[map->axis];

    if (index + 1 < first->end) {
        stop_at(r, map->axis, first->end - 1);
        return 2;
    }

    const bool held = first[1].kind == SEGMENT_HELD;

    r->second = held ? 1 + first[1].offset - first->offset : 0;
    r->patch.imaginary = r->second * map->stride;
    return held ? 2 : 1;
}

/* What the maps make of a patch. */
typedef struct placement {
    int parts; /* of each number that the array holds, at most */
    bool nyquist;
} placement;

/* Shrinks the patch to one segment of each map, and moves it to where the array has that. */
static inline placement follow_maps(region *r)
{
    const indexed_steps *steps = r->tile->indexed;
    placement result = {2, false};

    for (const index_map *map = steps->maps; map < steps->maps + steps->map_count; map++) {
        const int axis = map->axis;
        const segment *found = segment_at(map, r->index[axis]);
        const int64_t rising = step_on(r->inner, axis) + step_on(r->outer, axis);

        if (rising)
            stop_at(r, axis, rising > 0 ? found->end : found > map->segments ? found[-1].end : 0);
        if (found->kind == SEGMENT_ABSENT)
            result.parts = 0;
        else if (axis == steps->factors.paired_axis)
            result.parts = (int)min64(result.parts, follow_pairs(r, map, found));
        result.nyquist |= found->kind == SEGMENT_NYQUIST;
        r->index[axis] += found->offset;
        r->patch.data += found->offset * map->stride;
    }
    return result;
}

static inline ptrdiff_t factor_stride(const step_factor *f, direction d)
{
    return d.axis == NO_AXIS ? 0 : d.step * f->stride[d.axis];
}

static inline void list_factors(const region *r, patch_factors *by)
{
    const staged_tile *t = r->tile;

    for (int i = 0; i < t->indexed->factors.count; i++) {
        const step_factor *f = &t->indexed->factors.factor[i];
        const char *data = f->table ? f->table : t->at->factors[t->side][f->slot];

        for (uint32_t left = t->indexed->dimensions; left; left &= left - 1)
            data += r->index[__builtin_ctz(left)] * f->stride[__builtin_ctz(left)];
        add_factor(by, (patch_factor){data, factor_stride(f, r->inner), factor_stride(f, r->outer),
                                      r->second * f->stride[t->steps->rank - 1], f->complex});
    }
}

/* The patch with its staging as its data too. */
static inline patch in_staging(const region *r)
{
    patch p = r->patch;

    p.data = p.staging;
    p.stride = r->tile->unit;
    p.pitch = p.staging_pitch;
    return p;
}

/* The widest that the rows fill. Only kernels without fused operations round alike. */
static inline const tile_kernels *kernels_for_rows(const region *r, ptrdiff_t number_bytes)
{
    return kernels_filled_by(r->tile->steps->widest, r->tile->steps->precision, r->patch.count * number_bytes)->tile;
}

static inline void store_converted(const region *r, const patch *p, store_conversion how)
{
    const ptrdiff_t real_bytes = r->tile->at->pass->kernels->real_bytes;

    if (how.form == FORM_DECIBELS || how.type > SCALAR_DOUBLE)
        r->tile->kernels->store(p, how);
    else
        kernels_for_rows(r, how.form == FORM_COMPLEX ? 2 * real_bytes : real_bytes)->store(p, how);
}

static void clear_imaginary_parts(const region *r)
{
    const patch staged = in_staging(r);
    patch_factors none;

    start_factors(&none, false);
    r->tile->kernels->load(&staged, (load_conversion){.parts = 1}, &none);
}

void load_corner(region *r)
{
    static const float half_float = 0.5F;
    static const double half_double = 0.5;
    const staged_tile *t = r->tile;
    const bool hartley = t->endpoint->symmetry == SYMMETRY_HARTLEY;
    const bool conjugated = hartley && stop_at_middle(r);
    const bool is_real_bin = hartley && r->index[t->steps->rank - 1] == 0;
    load_conversion how = t->endpoint->steps ? t->steps->load : (load_conversion){0};
    patch_factors by;

    start_factors(&by, t->real);
    how.parts = t->real || t->endpoint->symmetry == SYMMETRY_REAL ? 1 : 2;
    if (conjugated)
        reflect(r);
    if (t->indexed) {
        const placement mapped = follow_maps(r);
        const bool is_float = t->at->pass->kernels->real_bytes == sizeof(float);

        how.parts = (int)min64(how.parts, mapped.parts);
        if (how.parts > 0)
            list_factors(r, &by);
        if (mapped.nyquist)
            add_factor(&by, (patch_factor){.data = is_float ? (const char *)&half_float : (const char *)&half_double});
    }
    (t->indexed || how.type >= SCALAR_HALF ? t->kernels : kernels_for_rows(r, t->unit))->load(&r->patch, how, &by);
    if (is_real_bin)
        clear_imaginary_parts(r);
    else if (hartley)
        kernels_for_rows(r, t->unit)->make_hartley(&r->patch, conjugated);
}

/* It takes several products if no single number can hold it. */
static void apply_scale(const region *r)
{
    enum { MOST_BITS = 64 };
    const staged_tile *t = r->tile;
    const patch staged = in_staging(r);
    patch_factors by;
    double number;

    start_factors(&by, t->real);
    add_factor(&by, (patch_factor){.data = (const char *)&number});
    for (wide_real left = t->steps->scale; left.exponent != 0 || left.mantissa != 1;) {
        const int bits = (int)max64(-MOST_BITS, min64(left.exponent, MOST_BITS));

        put_real(t->at->pass->kernels->real_bytes, &number, 0, ldexp(left.mantissa, bits));
        t->kernels->multiply(&staged, &by);
        left = (wide_real){1, left.exponent - bits};
    }
}

static inline bool is_scaled(const staged_tile *t)
{
    return t->endpoint->steps && (t->steps->scale.exponent != 0 || t->steps->scale.mantissa != 1);
}

/* Multiplies staged numbers, which are reals or not, by the factors and stores them. */
static inline void store_products(const region *r, bool reals)
{
    const staged_tile *t = r->tile;
    store_conversion how = t->endpoint->steps ? t->steps->store : (store_conversion){.form = FORM_COMPLEX};

    if (t->indexed && t->indexed->factors.count > 0) {
        const int real_bytes = t->at->pass->kernels->real_bytes;
        const bool are_stored = how.form == FORM_COMPLEX && scalar_bytes(how.type) == (size_t)real_bytes &&
                                has_adjacent_scalars(&r->patch, reals ? 1 : 2, real_bytes);
        patch_factors by;

        start_factors(&by, reals);
        list_factors(r, &by);
        if (are_stored) {
            t->kernels->multiply(&r->patch, &by);
            return;
        }

        const patch staged = in_staging(r);

        t->kernels->multiply(&staged, &by);
    }
    how.form = reals ? FORM_REAL : how.form;
    store_converted(r, &r->patch, how);
}

/* The reals of a Hartley form are multiplied in pieces of this many. */
enum { PIECE_REALS = 256 };

static void store_reduced(const region *r, output_form form)
{
    const staged_tile *t = r->tile;
    const ptrdiff_t real_bytes = t->at->pass->kernels->real_bytes;

    if (!t->indexed) {
        store_converted(r, &r->patch, (store_conversion){form, .type = t->endpoint->steps ? t->steps->store.type : 0});
        return;
    }

    double reals[PIECE_REALS];
    patch reduced = r->patch;
    region piece = *r;

    reduced.data = piece.patch.staging = (char *)reals;
    reduced.stride = real_bytes;
    reduced.pitch = piece.patch.staging_pitch = r->patch.count * real_bytes;
    store_converted(r, &reduced, (store_conversion){.form = form});
    store_products(&piece, true);
}

/* A number gives the reals at index k and at n - k. */
static void store_hartley(region *r)
{
    if (r->tile->indexed) {
        r->patch.count = min64(r->patch.count, PIECE_REALS);
        r->patch.rows = min64(r->patch.rows, PIECE_REALS / r->patch.count);
    }
    if (is_scaled(r->tile))
        apply_scale(r);
    store_reduced(r, FORM_SUM);
    if (r->index[r->tile->steps->rank - 1] != 0) {
        reflect(r);
        store_reduced(r, FORM_DIFFERENCE);
    }
}

/* The planner has seen to it that a complex line's other bin is staged too. A real line's is the conjugate. */
static void add_negative_nyquist_bin(const region *r)
{
    const staged_tile *t = r->tile;
    const pass *p = t->at->pass;
    const int64_t bins_per_element = (p->kind == PASS_COPY ? &p->lanes : &p->elements)->index_stride[TO];

    t->kernels->add(&r->patch, t->steps->folded / bins_per_element * t->bin_bytes);
    if (t->steps->folded == 0)
        clear_imaginary_parts(r);
}

void store_corner(region *r)
{
    const staged_tile *t = r->tile;
    const int axis = t->steps->rank - 1;
    const int64_t period = t->endpoint->paired_period;
    const bool conjugated = t->endpoint->symmetry != SYMMETRY_NONE && stop_at_middle(r);

    if (conjugated && r->index[axis] % period == 0) { /* their conjugates are stored in their own right */
        r->patch.count = step_on(r->inner, axis) % period ? 1 : r->patch.count;
        r->patch.rows = step_on(r->outer, axis) % period ? 1 : r->patch.rows;
        return;
    }
    if (t->endpoint->symmetry == SYMMETRY_HARTLEY) {
        store_hartley(r);
        return;
    }
    if (conjugated)
        reflect(r);

    const placement mapped = t->indexed ? follow_maps(r) : (placement){2, false};

    if (mapped.parts == 0)
        return;
    if (conjugated)
        kernels_for_rows(r, t->unit)->conjugate(&r->patch);
    if (mapped.nyquist)
        add_negative_nyquist_bin(r);
    if (is_scaled(t))
        apply_scale(r);
    store_products(r, t->real);
}
