#include "cpu/plan/steps.h"

#include "core/status.h"

#include <string.h>

bool steps_need_index(const problem *p, side s)
{
    bool any = s == TO && (p->store.factors || problem_centers(p, p->store.centered));

    for (int a = 0; a < p->rank && s == FROM; a++)
        any |= p->load.window[a] || p->in.length[a] < problem_in_extent(p, a);
    return any;
}

bool has_load_steps(const problem *p)
{
    return problem_converts_input(p) || steps_need_index(p, FROM);
}

bool has_store_steps(const problem *p)
{
    return p->store.factors || !output_holds_bins(p) || scale_in_twiddles(p) != p->store.scale;
}

bool ends_with_factors(const problem *p)
{
    return p->store.factors && p->store.output == BRIM_OUTPUT_VALUES && !problem_converts_output(p) &&
           scale_in_twiddles(p) == p->store.scale;
}

/* Centring moves whole lines, so it cannot be done where the other axes are still being read. */
bool output_holds_bins(const problem *p)
{
    return p->store.output == BRIM_OUTPUT_VALUES && !problem_centers(p, p->store.centered) &&
           !problem_converts_output(p);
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

static int64_t centering_shift(const problem *p, int axis)
{
    return p->store.centered[axis] ? p->axes[axis].n / 2 : 0;
}

/* A convolution sends every bin through complex factors, and twiddles do that to bin n/2 unless n is a power of two.
 * An even real axis is safe from both, since its post-processing writes those two bins as real numbers. */
static bool keeps_bins_real(const problem *p, const pass *part)
{
    const int axis = part->kind == PASS_BUTTERFLIES ? part->elements.axis : part->lanes.axis;
    const int64_t n = p->axes[axis].n;
    bool convolves = part->kind == PASS_MULTIPLY && part->multiplier != BY_FACTORS;

    for (int i = 0; i < part->radices.count; i++)
        convolves |= part->radices.stage[i].convolution != 0;
    if (n % 2 != 0)
        return !convolves;
    return p->axes[axis].kind == BRIM_R2C || (n & (n - 1)) == 0 || part->radices.stage[0].radix == n;
}

/* `offset` and `bin` have come through the axes before `axis`. A complex factor makes its bin complex. */
static void list_from(const problem *p, int axis, int64_t offset, int64_t bin, real_bins *bins)
{
    if (axis == p->rank) {
        if (!p->store.factors || get_complex((int)precision_bytes(p->precision), p->store.factors, bin).im == 0)
            bins->offset[bins->count++] = offset;
        return;
    }

    const int64_t n = p->axes[axis].n;
    const int64_t shift = centering_shift(p, axis);

    for (int64_t k = 0; k < n; k += n % 2 ? n : n / 2)
        list_from(p, axis + 1, offset + (k + shift) % n * p->out.stride[axis], bin * problem_bins(p, axis) + k, bins);
}

static brim_status list_real_bins(table_store *store, const problem *p, const schedule *s, const real_bins **bins)
{
    bool exact = true;
    size_t most = 1;

    for (int i = 0; i < s->pass_count && problem_kind(p) == BRIM_R2C; i++)
        exact &= keeps_bins_real(p, &s->passes[i]);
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
    list_from(p, 0, 0, 0, listed);
    *bins = listed;
    return BRIM_OK;
}

static wide_real wide_power(double x, int power)
{
    const int exponent = isfinite(x) && x != 0 ? ilogb(x) : 0;

    return (wide_real){pow(ldexp(x, -exponent), power), exponent * power};
}

static brim_status translate_loading(table_store *store, const problem *p, int a, axis_steps *axis)
{
    const bool paired = p->axes[a].kind == BRIM_R2C && p->axes[a].n % 2 == 0;
    const int real_bytes = (int)precision_bytes(p->precision);

    axis->whole = paired ? p->in.length[a] / 2 : p->in.length[a];
    axis->half = paired && p->in.length[a] % 2;
    if (!p->load.window[a])
        return BRIM_OK;

    const int64_t parts = (p->axes[a].kind == BRIM_R2R ? 1 : 2) * (axis->whole + axis->half);
    char *window = table_new(store, parts, real_bytes);

    for (int64_t part = 0; window && part < parts; part++) {
        const int64_t index = paired || p->axes[a].kind == BRIM_R2R ? part : part / 2;

        put_real(real_bytes, window, part, index < p->in.length[a] ? p->load.window[a][index] : 0);
    }
    axis->window = window;
    return window ? BRIM_OK : BRIM_ERROR_MEMORY;
}

brim_status translate_steps(table_store *store, const problem *p, const schedule *s, problem_steps *steps)
{
    static const output_form forms[] = {
        [BRIM_OUTPUT_VALUES] = FORM_COMPLEX, [BRIM_OUTPUT_POWER] = FORM_POWER, [BRIM_OUTPUT_DECIBELS] = FORM_DECIBELS};
    const bool scaled = p->store.output != BRIM_OUTPUT_DECIBELS && scale_in_twiddles(p) == 1;
    ptrdiff_t factor_bytes = 2 * (ptrdiff_t)precision_bytes(p->precision);

    *steps = (problem_steps){.rank = p->rank,
                             .ends_with_factors = ends_with_factors(p),
                             .load = {.type = p->in.scalar, .zero = p->load.zero, .weight = {1, 1}},
                             .scale = wide_power(scaled ? p->store.scale : 1, 1),
                             .store = {forms[p->store.output], p->out.scalar, .gain = wide_power(p->store.scale, 2)}};
    for (int a = p->rank - 1; a >= 0; a--) {
        steps->axes[a] = (axis_steps){.n = p->axes[a].n,
                                      .shift = centering_shift(p, a),
                                      .out_stride = p->out.stride[a] * (ptrdiff_t)scalar_bytes(p->out.scalar),
                                      .factor_stride = factor_bytes};
        factor_bytes *= problem_bins(p, a);
        TRY(translate_loading(store, p, a, &steps->axes[a]));
    }
    if (p->store.factors) {
        char *copy = table_new(store, 1, factor_bytes);

        if (!copy)
            return BRIM_ERROR_MEMORY;
        steps->factors = memcpy(copy, p->store.factors, (size_t)factor_bytes);
    }
    return list_real_bins(store, p, s, &steps->real_bins);
}
