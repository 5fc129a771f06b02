#include "cpu/plan/steps.h"

#include "core/status.h"
#include "cpu/kernels/tiny.h"
#include "cpu/plan/centering.h"

/* Factors along a shorter row fill no vector, and are quicker across the rows of a tile. */
enum { LEAST_SWEPT_REALS = 8 };

static bool stores_values(const problem *p)
{
    return p->store.output == BRIM_OUTPUT_VALUES && !problem_converts_output(p);
}

static bool is_mapped(const problem *p, side s, int axis)
{
    if (centers_by_moving(p, s, axis))
        return true;
    return s == FROM ? p->load.modes[axis] || p->in.length[axis] < problem_in_extent(p, axis) : p->store.modes[axis];
}

uint32_t mapped_axes(const problem *p, side s)
{
    uint32_t axes = 0;

    for (int a = 0; a < p->rank; a++)
        axes |= (uint32_t)is_mapped(p, s, a) << a;
    return axes;
}

uint32_t indexed_dimensions(const problem *p, side s)
{
    return mapped_axes(p, s) | factor_dimensions(p, s);
}

bool factors_continue(const problem *p, side s, int outer, int64_t step, int inner, int64_t count)
{
    bool all = true;

    for (int slot = 0; slot < given_factors(p, s)->count; slot++) {
        const step_factor f = given_factor(p, s, slot);

        all &= step * f.stride[outer] == count * f.stride[inner];
    }
    return all && ((mapped_axes(p, s) | weighted_axes(p, s)) & (1U << outer | 1U << inner)) == 0;
}

bool steps_need_index(const problem *p, side s)
{
    return count_factors(p, s) > 0 || mapped_axes(p, s) != 0;
}

bool has_load_steps(const problem *p)
{
    return problem_converts_input(p) || steps_need_index(p, FROM);
}

bool has_store_steps(const problem *p)
{
    return !stores_values(p) || steps_need_index(p, TO) || scale_in_twiddles(p) != p->store.scale;
}

bool loads_from_other_lines(const problem *p)
{
    return p->rank > 1 && mapped_axes(p, FROM) != 0;
}

double absent_share(const problem *p, side s, int axis)
{
    return 1 - (s == FROM ? (double)p->in.length[axis] / (double)problem_in_extent(p, axis)
                          : (double)p->out.length[axis] / (double)problem_out_extent(p, axis));
}

int64_t folded_distance(const problem *p)
{
    const int64_t modes = p->store.modes[0];

    return problem_kind(p) == BRIM_C2C && modes > 0 && modes % 2 == 0 ? p->axes[0].n - modes : 0;
}

static bool only_multiplies(const problem *p, side s)
{
    return s == FROM ? !problem_converts_input(p) && mapped_axes(p, FROM) == 0
                     : output_holds_bins(p) && scale_in_twiddles(p) == p->store.scale;
}

/* Complex rows of 16 and 32 points are as quick with a whole line's kernel, which does some steps. */
bool is_batch_of_short_rows(const problem *p)
{
    return p->rank == 1 && is_short_row(p->axes->n) && (p->axes->kind != BRIM_C2C || p->axes->n % 16 != 0) &&
           problem_items(p) > 1;
}

bool only_multiplies_real_axis(const problem *p, side s)
{
    const int last = p->rank - 1;
    const factor_array *given = given_factors(p, s)->count ? given_factors(p, s)->factor : NULL;
    const bool is_complex = given && given->complex;

    if (problem_kind(p) != (s == FROM ? BRIM_C2R : BRIM_R2C) || p->axes[last].n % 2 != 0 || count_factors(p, s) != 1)
        return false;
    /* The kernels of short rows do no steps, and a sweep of reals takes little. */
    if (is_batch_of_short_rows(p) || (p->rank > 1 && is_short_row(p->axes[last].n) && !is_complex))
        return false;
    return only_multiplies(p, s) && (!given || given->stride[last] == 1 + is_complex) &&
           (factor_dimensions(p, s) & ((1U << last) - 1)) == 0;
}

bool has_packed_strides(const problem *p, const problem_array *array, const int64_t *stride, int64_t scalars)
{
    for (int a = p->rank - 1; a >= 0; a--) {
        if (stride[a] != scalars)
            return false;
        scalars *= array->length[a];
    }
    return true;
}

bool has_packed_steps(const problem *p, side s)
{
    const factor_list *given = given_factors(p, s);
    const problem_array *array = s == FROM ? &p->in : &p->out;
    const bool is_windowed_line = s == FROM && p->rank == 1 && p->load.window[0];
    bool packed = !array_is_split(array) && has_packed_strides(p, array, array->stride, array_scalars(array));

    for (int f = 0; f < given->count; f++)
        packed &= has_packed_strides(p, array, given->factor[f].stride, given->factor[f].stride[p->rank - 1]);
    return packed && has_steps_on(p, s) && given->count + is_windowed_line == count_factors(p, s) &&
           mapped_axes(p, s) == 0 && !only_multiplies_real_axis(p, s);
}

/* Store steps that only multiply follow the last of several axes in any case. */
bool has_steps_for_a_pass(const problem *p, side s)
{
    const int64_t row_reals = is_real_side(p, s) ? p->axes->n : 2 * problem_bins(p, 0);

    if (p->rank == 1 && row_reals < LEAST_SWEPT_REALS && steps_need_index(p, s))
        return false;
    return has_packed_steps(p, s) && (s == FROM || is_real_side(p, s) || p->rank == 1 || !output_holds_bins(p));
}

bool only_multiplies_packed_items(const problem *p)
{
    return (p->out.form == ELEMENT_INTERLEAVED || problem_kind(p) == BRIM_R2R) && has_packed_steps(p, TO) &&
           only_multiplies(p, TO);
}

/* A column's butterflies would multiply vectors that are mostly idle or overlap, where a pass takes whole ones. */
static bool has_narrowest_rows(const problem *p)
{
    enum { LEAST_ROW_BYTES = 48 };

    return p->rank > 1 && problem_bins(p, p->rank - 1) * 2 * (int64_t)precision_bytes(p->precision) < LEAST_ROW_BYTES;
}

bool has_lone_spectrum(const problem *p)
{
    const factor_array *f = p->store.after.factor;

    if (p->store.after.count != 1 || !f->table || !f->complex || f->stride[p->rank - 1] != 2 ||
        is_batch_of_short_rows(p) || has_narrowest_rows(p))
        return false;

    const problem rest = without_centering(p, (uint32_t[]){axes_for_twiddles(p, FROM), axes_for_twiddles(p, TO)});

    return factor_dimensions(&rest, TO) >> p->rank == 0 && only_multiplies_packed_items(&rest);
}

problem without_spectrum(const problem *p)
{
    problem bare = *p;

    bare.store.after.count = 0;
    return bare;
}

/* Lines cannot be moved where the other axes are still being read. */
bool output_holds_bins(const problem *p)
{
    return stores_values(p) && mapped_axes(p, TO) == 0;
}

/* Real-to-real transforms of one point have no tables. */
static bool only_copies_reals(const problem *p)
{
    bool copies = problem_kind(p) == BRIM_R2R;

    for (int a = 0; a < p->rank; a++)
        copies &= p->axes[a].n == 1;
    return copies;
}

/* An extreme scale would take twiddles out of range, and decibels have a wider range than any scaled bin. */
double scale_in_twiddles(const problem *p)
{
    const double most = p->precision == BRIM_DOUBLE ? 0x1p992 : 0x1p96;
    const bool extreme = fabs(p->store.scale) > most || fabs(p->store.scale) < 1 / most;

    return extreme || only_copies_reals(p) || p->store.output == BRIM_OUTPUT_DECIBELS ? 1 : p->store.scale;
}

/* A convolution sends every bin through complex factors, and twiddles do that to bin n/2 unless n is a power of two.
 * An even real axis is safe from both, since its post-processing writes those two bins as real numbers. */
static bool keeps_bins_real(const problem *p, const pass *part)
{
    const int axis = part->kind == PASS_BUTTERFLIES ? part->elements.axis : part->lanes.axis;
    const int64_t n = p->axes[axis].n;
    bool convolves = part->kind == PASS_MULTIPLY;

    for (int i = 0; i < part->radices.count; i++)
        convolves |= part->radices.stage[i].convolution != 0;
    if (n % 2 != 0)
        return !convolves;
    return p->axes[axis].kind == BRIM_R2C || (n & (n - 1)) == 0 || part->radices.stage[0].radix == n;
}

/* Whether the output's element at `index` has only real factors. Those of a call are not known yet. */
static bool has_real_factors(const problem *p, const factor_set *set, const int64_t *index)
{
    for (int i = 0; i < set->count; i++) {
        const step_factor *f = &set->factor[i];
        ptrdiff_t offset = 0;

        for (int a = 0; a < p->rank; a++)
            offset += index[a] * f->stride[a];
        if (f->complex && (!f->table || get_real((int)precision_bytes(p->precision), f->table + offset, 1) != 0))
            return false;
    }
    return true;
}

/* `index` and `offset` have come through the axes before `axis`. */
static void list_from(const problem *p, const factor_set *set, int axis, int64_t *index, int64_t offset,
                      real_bins *bins)
{
    if (axis == p->rank) {
        if (has_real_factors(p, set, index))
            bins->offset[bins->count++] = offset;
        return;
    }

    const int64_t n = p->axes[axis].n;
    const index_map map = map_axis(p, TO, axis);

    for (int64_t k = 0; k < n; k += n % 2 ? n : n / 2) {
        const segment *found = segment_at(&map, k);

        index[axis] = k + found->offset;
        if (found->kind == SEGMENT_HELD)
            list_from(p, set, axis + 1, index, offset + index[axis] * p->out.stride[axis], bins);
    }
}

static brim_status list_real_bins(table_store *store, const problem *p, const schedule *s, const factor_set *factors,
                                  problem_steps *steps)
{
    int64_t index[BRIM_MAX_RANK];
    bool exact = true;
    size_t most = 1;

    for (const pass *each = s->passes; each < s->passes + s->pass_count && problem_kind(p) == BRIM_R2C; each++)
        exact = each->kind == PASS_MIRROR || /* which writes them as real numbers */
                (exact && (each->kind == PASS_COPY || each->kind == PASS_ROWS || keeps_bins_real(p, each)));
    if (exact || p->out.form == ELEMENT_REAL)
        return BRIM_OK;
    for (int axis = 0; axis < p->rank; axis++)
        most *= p->axes[axis].n % 2 ? 1 : 2;

    real_bins *listed = table_new(store, 1, (ptrdiff_t)(sizeof *listed + most * sizeof *listed->offset));

    if (!listed)
        return BRIM_ERROR_MEMORY;
    *listed = (real_bins){.batch_rank = p->batch_rank};
    for (int i = 0; i < p->batch_rank; i++)
        listed->batch[i] = problem_batch(p, i);
    list_from(p, factors, 0, index, 0, listed);
    steps->real_bins = listed;
    return BRIM_OK;
}

static wide_real wide_power(double x, int power)
{
    const int exponent = isfinite(x) && x != 0 ? ilogb(x) : 0;

    return (wide_real){pow(ldexp(x, -exponent), power), exponent * power};
}

/* The pass that does a side's steps, if they are nothing but products of numbers whose parts are adjacent. */
static const pass *sweeping_pass(const problem *p, const schedule *s, side end)
{
    const pass *own = s->passes;

    while (!own->endpoint[end].steps)
        own++;

    const endpoint *at = &own->endpoint[end];

    if (!only_multiplies(p, end) || s->imaginary[at->buffer] != own->kernels->real_bytes ||
        at->symmetry != SYMMETRY_NONE)
        return NULL;
    return own;
}

static brim_status translate_indexed_steps(table_store *store, const problem *p, const isa *widest, const schedule *s,
                                           side end, indexed_steps *steps)
{
    const pass *sweeping = sweeping_pass(p, s, end);

    steps->dimensions = indexed_dimensions(p, end);
    steps->maps = table_new(store, p->rank, sizeof *steps->maps);
    if (!steps->maps)
        return BRIM_ERROR_MEMORY;
    for (int a = 0; a < p->rank; a++)
        if (is_mapped(p, end, a))
            steps->maps[steps->map_count++] = map_axis(p, end, a);
    TRY(list_step_factors(store, p, end, s->centered_axes[end], &steps->factors));
    return sweeping ? plan_sweeps(store, sweeping, end, &steps->factors, widest, &steps->sweeps) : BRIM_OK;
}

store_conversion store_conversion_of(const problem *p)
{
    static const output_form forms[] = {
        [BRIM_OUTPUT_VALUES] = FORM_COMPLEX, [BRIM_OUTPUT_POWER] = FORM_POWER, [BRIM_OUTPUT_DECIBELS] = FORM_DECIBELS};

    return (store_conversion){forms[p->store.output], p->out.scalar, .gain = wide_power(p->store.scale, 2)};
}

brim_status translate_steps(table_store *store, const problem *whole, const isa *widest, const schedule *s,
                            problem_steps *steps)
{
    const problem given = multiplies_spectrum(s) ? without_spectrum(whole) : *whole;
    const problem rest = without_centering(&given, s->centered_axes);
    const problem *p = &rest;
    const bool scaled = p->store.output != BRIM_OUTPUT_DECIBELS && scale_in_twiddles(p) == 1;

    *steps = (problem_steps){.widest = widest,
                             .precision = p->precision,
                             .rank = p->rank,
                             .dimension_count = p->rank + p->batch_rank,
                             .last_length = p->axes[p->rank - 1].n,
                             .load = {.type = p->in.scalar, .zero = p->load.zero},
                             .folded = folded_distance(p),
                             .scale = wide_power(scaled ? p->store.scale : 1, 1),
                             .store = store_conversion_of(p)};
    for (side end = FROM; end < SIDE_COUNT; end++)
        if (steps_need_index(p, end) && !has_register_step(s, end))
            TRY(translate_indexed_steps(store, p, widest, s, end, &steps->indexed[end]));
    if (!multiplies_spectrum(s))
        return list_real_bins(store, p, s, &steps->indexed[TO].factors, steps);

    step_factor spectrum = given_factor(whole, TO, 0);

    return list_real_bins(store, p, s, &(factor_set){NO_AXIS, 1, &spectrum}, steps);
}
