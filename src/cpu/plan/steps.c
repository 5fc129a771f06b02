#include "cpu/plan/steps.h"

#include "core/status.h"

#include <string.h>

/* The phases of a longer line would take more time to fetch than its output takes to move. */
enum { LONGEST_PHASED_LINE = 16384 };

static const factor_list *factors_of(const problem *p, side s)
{
    return s == FROM ? &p->load.before : &p->store.after;
}

static bool stores_values(const problem *p)
{
    return p->store.output == BRIM_OUTPUT_VALUES && !problem_converts_output(p);
}

static bool moves_input(const problem *p, int axis)
{
    return p->load.centered[axis] || p->load.modes[axis] || p->in.length[axis] < problem_in_extent(p, axis);
}

/* Centring the output is the same as multiplying the input by a phase for each index. That spares an item of several
 * axes a buffer, and a line whose input is staged anyway a second staging. A real output is never moved, since its
 * numbers are computed in pairs. */
static bool centers_by_phases(const problem *p)
{
    if (problem_kind(p) != BRIM_C2C)
        return problem_kind(p) == BRIM_C2R;
    if (!stores_values(p) || problem_has_modes(p))
        return false;
    return p->rank > 1 || (p->store.after.count == 0 && p->axes[0].n <= LONGEST_PHASED_LINE &&
                           (p->load.before.count > 0 || p->load.window[0] || moves_input(p, 0)));
}

static bool has_phases(const problem *p, int axis)
{
    return p->store.centered[axis] && centers_by_phases(p);
}

static bool is_centered(const problem *p, side s, int axis)
{
    return s == FROM ? p->load.centered[axis] : p->store.centered[axis] && !centers_by_phases(p);
}

static bool is_mapped(const problem *p, side s, int axis)
{
    return s == FROM ? moves_input(p, axis) : is_centered(p, TO, axis) || p->store.modes[axis];
}

static uint32_t mapped_axes(const problem *p, side s)
{
    uint32_t axes = 0;

    for (int a = 0; a < p->rank; a++)
        axes |= (uint32_t)is_mapped(p, s, a) << a;
    return axes;
}

/* In scalars. */
static int64_t stride_along(const problem *p, const factor_array *f, int d)
{
    return d < p->rank ? f->stride[d] : f->batch_stride[d - p->rank];
}

uint32_t indexed_dimensions(const problem *p, side s)
{
    const factor_list *list = factors_of(p, s);
    uint32_t dimensions = mapped_axes(p, s);

    for (int a = 0; a < p->rank && s == FROM; a++)
        dimensions |= (uint32_t)(p->load.window[a] || has_phases(p, a)) << a;
    for (int f = 0; f < list->count; f++)
        for (int d = 0; d < p->rank + p->batch_rank; d++)
            dimensions |= (uint32_t)(stride_along(p, &list->factor[f], d) != 0) << d;
    return dimensions;
}

bool steps_need_index(const problem *p, side s)
{
    return factors_of(p, s)->count > 0 || indexed_dimensions(p, s) != 0;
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
    return p->rank > 1 && problem_centers(p, p->load.centered);
}

int64_t folded_distance(const problem *p)
{
    const int64_t modes = p->store.modes[0];

    return problem_kind(p) == BRIM_C2C && modes > 0 && modes % 2 == 0 ? p->axes[0].n - modes : 0;
}

static bool is_packed(const problem *p, const int64_t *stride, int64_t scalars)
{
    for (int a = p->rank - 1; a >= 0; scalars *= problem_bins(p, a--))
        if (stride[a] != scalars)
            return false;
    return true;
}

bool only_multiplies_packed_items(const problem *p)
{
    const factor_list *after = &p->store.after;
    bool packed = p->out.form == ELEMENT_INTERLEAVED && is_packed(p, p->out.stride, 2);

    for (int f = 0; f < after->count; f++)
        packed &= is_packed(p, after->factor[f].stride, after->factor[f].stride[p->rank - 1]);
    return packed && after->count > 0 && output_holds_bins(p) && scale_in_twiddles(p) == p->store.scale;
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
static bool has_real_factors(const problem *p, const indexed_steps *steps, const int64_t *index)
{
    for (const step_factor *f = steps->factors; f < steps->factors + steps->factor_count; f++) {
        ptrdiff_t offset = 0;

        for (int a = 0; a < p->rank; a++)
            offset += index[a] * f->stride[a];
        if (f->complex && (!f->table || get_real((int)precision_bytes(p->precision), f->table + offset, 1) != 0))
            return false;
    }
    return true;
}

/* `index` and `offset` have come through the axes before `axis`. */
static void list_from(const problem *p, const indexed_steps *steps, int axis, int64_t *index, int64_t offset,
                      real_bins *bins)
{
    if (axis == p->rank) {
        if (has_real_factors(p, steps, index))
            bins->offset[bins->count++] = offset;
        return;
    }

    const int64_t n = p->axes[axis].n;
    const index_map map = map_axis(p, TO, axis, is_centered(p, TO, axis));

    for (int64_t k = 0; k < n; k += n % 2 ? n : n / 2) {
        const segment *found = segment_at(&map, k);

        index[axis] = k + found->offset;
        if (found->kind == SEGMENT_HELD)
            list_from(p, steps, axis + 1, index, offset + index[axis] * p->out.stride[axis], bins);
    }
}

static brim_status list_real_bins(table_store *store, const problem *p, const schedule *s, problem_steps *steps)
{
    int64_t index[BRIM_MAX_RANK];
    bool exact = true;
    size_t most = 1;

    for (int i = 0; i < s->pass_count && problem_kind(p) == BRIM_R2C; i++)
        exact &= s->passes[i].kind == PASS_COPY || keeps_bins_real(p, &s->passes[i]);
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
    list_from(p, &steps->indexed[TO], 0, index, 0, listed);
    steps->real_bins = listed;
    return BRIM_OK;
}

static wide_real wide_power(double x, int power)
{
    const int exponent = isfinite(x) && x != 0 ? ilogb(x) : 0;

    return (wide_real){pow(ldexp(x, -exponent), power), exponent * power};
}

/* Adds a factor with a number for each of the input's elements along an axis, and returns those to be filled in. */
static char *add_axis_factor(table_store *store, const problem *p, int axis, bool complex, indexed_steps *steps)
{
    const ptrdiff_t bytes = (ptrdiff_t)precision_bytes(p->precision) * (complex ? 2 : 1);
    char *table = table_new(store, p->in.length[axis], bytes);
    step_factor *f = &steps->factors[steps->factor_count++];

    *f = (step_factor){table, .complex = complex};
    f->stride[axis] = bytes;
    return table;
}

static brim_status add_window(table_store *store, const problem *p, int axis, indexed_steps *steps)
{
    char *table = add_axis_factor(store, p, axis, false, steps);

    for (int64_t j = 0; table && j < p->in.length[axis]; j++)
        put_real((int)precision_bytes(p->precision), table, j, p->load.window[axis][j]);
    return table ? BRIM_OK : BRIM_ERROR_MEMORY;
}

/* For an even length they are 1 and -1. */
static brim_status add_phases(table_store *store, const problem *p, int axis, indexed_steps *steps)
{
    const int real_bytes = (int)precision_bytes(p->precision);
    const int64_t n = p->axes[axis].n;
    const index_map map = map_axis(p, FROM, axis, p->load.centered[axis]);
    char *table = add_axis_factor(store, p, axis, n % 2 != 0, steps);

    for (int64_t k = 0, turns = 0; table && k < problem_in_extent(p, axis); k++, turns = (turns + n / 2) % n) {
        const segment *found = segment_at(&map, k);

        if (found->kind != SEGMENT_ABSENT && n % 2 != 0)
            put_complex(real_bytes, table, k + found->offset, root_of_unity(-p->sign * turns, n));
        else if (found->kind != SEGMENT_ABSENT)
            put_real(real_bytes, table, k + found->offset, turns ? -1 : 1);
    }
    return table ? BRIM_OK : BRIM_ERROR_MEMORY;
}

static brim_status add_problem_factor(table_store *store, const problem *p, side s, int slot, indexed_steps *steps)
{
    const factor_array *given = &factors_of(p, s)->factor[slot];
    const int64_t *length = s == FROM ? p->in.length : p->out.length;
    const ptrdiff_t real_bytes = (ptrdiff_t)precision_bytes(p->precision);
    step_factor *f = &steps->factors[steps->factor_count++];
    ptrdiff_t bytes = real_bytes * (given->complex ? 2 : 1);

    *f = (step_factor){.slot = slot, .complex = given->complex};
    for (int d = 0; d < p->rank + p->batch_rank; d++) {
        f->stride[d] = stride_along(p, given, d) * real_bytes;
        bytes += f->stride[d] * ((d < p->rank ? length[d] : p->batch[d - p->rank]) - 1);
    }
    if (!given->table)
        return BRIM_OK;

    char *copy = table_new(store, 1, bytes);

    if (!copy)
        return BRIM_ERROR_MEMORY;
    f->table = memcpy(copy, given->table, (size_t)bytes);
    return BRIM_OK;
}

static brim_status translate_indexed_steps(table_store *store, const problem *p, side s, indexed_steps *steps)
{
    const int own_factors = factors_of(p, s)->count;

    steps->dimensions = indexed_dimensions(p, s);
    steps->paired = problem_kind(p) == (s == FROM ? BRIM_R2C : BRIM_C2R) && p->axes[p->rank - 1].n % 2 == 0;
    steps->maps = table_new(store, p->rank, sizeof *steps->maps);
    steps->factors = steps->maps ? table_new(store, own_factors + 2 * p->rank, sizeof *steps->factors) : NULL;
    if (!steps->factors)
        return BRIM_ERROR_MEMORY;
    for (int a = 0; a < p->rank; a++) {
        if (is_mapped(p, s, a))
            steps->maps[steps->map_count++] = map_axis(p, s, a, is_centered(p, s, a));
        if (s == FROM && p->load.window[a])
            TRY(add_window(store, p, a, steps));
        if (s == FROM && has_phases(p, a))
            TRY(add_phases(store, p, a, steps));
    }
    for (int slot = 0; slot < own_factors; slot++)
        TRY(add_problem_factor(store, p, s, slot, steps));
    return BRIM_OK;
}

brim_status translate_steps(table_store *store, const problem *p, const schedule *s, problem_steps *steps)
{
    static const output_form forms[] = {
        [BRIM_OUTPUT_VALUES] = FORM_COMPLEX, [BRIM_OUTPUT_POWER] = FORM_POWER, [BRIM_OUTPUT_DECIBELS] = FORM_DECIBELS};
    const bool scaled = p->store.output != BRIM_OUTPUT_DECIBELS && scale_in_twiddles(p) == 1;

    *steps = (problem_steps){.rank = p->rank,
                             .dimension_count = p->rank + p->batch_rank,
                             .last_length = p->axes[p->rank - 1].n,
                             .load = {.type = p->in.scalar, .zero = p->load.zero},
                             .folded = folded_distance(p),
                             .scale = wide_power(scaled ? p->store.scale : 1, 1),
                             .store = {forms[p->store.output], p->out.scalar, .gain = wide_power(p->store.scale, 2)}};
    for (side end = FROM; end < SIDE_COUNT; end++)
        if (steps_need_index(p, end))
            TRY(translate_indexed_steps(store, p, end, &steps->indexed[end]));
    return list_real_bins(store, p, s, steps);
}
