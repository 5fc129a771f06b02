#include "cpu/plan/real_bins.h"

/* A convolution sends every bin through complex factors, and twiddles do that to bin n/2 unless n is a power of two.
 * An even real axis is safe from both, since its post-processing writes those two bins as real numbers. */
static bool keeps_bins_real(const problem *p, const pass *step)
{
    const int axis = step->kind == PASS_BUTTERFLIES ? step->elements.axis : step->lanes.axis;
    const int64_t n = p->axes[axis].n;
    bool convolves = step->kind == PASS_CONVOLVE;

    for (int i = 0; i < step->recipe.count; i++)
        convolves |= step->recipe.stage[i].convolution != 0;
    if (n % 2 != 0)
        return !convolves;
    return p->axes[axis].kind == BRIM_R2C || (n & (n - 1)) == 0 || step->recipe.stage[0].radix == n;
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
    const int64_t shift = p->store.centered && p->axes[axis].kind == BRIM_C2C ? n / 2 : 0;

    for (int64_t k = 0; k < n; k += n % 2 ? n : n / 2)
        list_from(p, axis + 1, offset + (k + shift) % n * p->out.stride[axis], bin * problem_bins(p, axis) + k, bins);
}

brim_status list_real_bins(table_store *store, const problem *p, const schedule *s, const real_bins **bins)
{
    bool exact = true;
    size_t most = 1;

    for (int i = 0; i < s->pass_count; i++)
        exact &= keeps_bins_real(p, &s->passes[i]);
    if (exact || problem_kind(p) != BRIM_R2C || p->out.form == ELEMENT_REAL)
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
