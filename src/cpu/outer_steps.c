#include "cpu/outer_steps.h"

#include "core/status.h"
#include "cpu/compile.h"
#include "cpu/few_lines.h"
#include "cpu/plan/multipliers.h"
#include "cpu/plan/register_steps.h"
#include "cpu/tiny.h"

#include <string.h>

static bool is_packed(const problem *p, const problem_array *array)
{
    return has_packed_strides(p, array, array->stride, array_scalars(array));
}

static bool suits_side(const problem *outer, side s)
{
    const problem_array *array = array_on(outer, s);
    const factor_list *given = given_factors(outer, s);
    const ptrdiff_t bytes = item_bytes(outer, s);
    bool packed = is_packed(outer, array);

    for (int slot = 0; slot < passed_factors(given); slot++) {
        const problem_array factor = factor_as_array(outer, &given->factor[slot], array);

        packed &= is_packed(outer, &factor);
    }
    return !has_steps(outer, s) ||
           (packed && bytes <= LONGEST_BYTES && bytes >= vector_bytes(isa_baseline()->kernels[outer->precision]));
}

problem inner_problem(const problem *p, kept_steps kept)
{
    const problem outer = outer_steps(p);
    problem inner = kept.spectrum ? *p : without_spectrum(p);

    if ((has_steps(&outer, FROM) && !kept.load) || (converts(p, TO) && !kept.power))
        inner.aliasing = ALIASING_NONE;
    if (!kept.load) {
        inner.in.scalar = precision_scalar(p->precision);
        inner.load.zero = 0;
        memset(inner.load.window, 0, sizeof inner.load.window);
        inner.load.before.count = 0;
    }
    if (kept.power)
        return inner;
    if (p->store.output != BRIM_OUTPUT_VALUES) {
        inner.out.form = ELEMENT_INTERLEAVED;
        for (int a = 0; a < p->rank; a++)
            inner.out.stride[a] *= 2;
    }
    inner.out.scalar = precision_scalar(p->precision);
    inner.store.scale = p->store.output == BRIM_OUTPUT_DECIBELS ? 1 : p->store.scale;
    inner.store.output = BRIM_OUTPUT_VALUES;
    return inner;
}

/* A cap may change between measuring a plan and making it, so it must not decide whether the plan is wrapped. */
static brim_status draft_uncapped(cpu_plan *draft, problem p, const isa *widest)
{
    p.max_workspace = SIZE_MAX;
    return cpu_plan_draft(draft, &p, widest);
}

/* Offers the inner plan the steps in `kept`, and leaves there those that its kernels took. */
static brim_status offer_steps(const problem *p, const isa *widest, kept_steps *kept, bool *is_direct)
{
    cpu_plan draft = {0};
    const brim_status status = draft_uncapped(&draft, inner_problem(p, *kept), widest);

    *is_direct = draft.nest.is_on_stack;
    if (status == BRIM_OK)
        *kept = (kept_steps){has_register_step(&draft.schedule, FROM), multiplies_spectrum(&draft.schedule),
                             has_register_step(&draft.schedule, TO)};
    cpu_plan_release(&draft);
    return status;
}

/* Refusing one step may change its answer to another. */
brim_status examine_inner(const problem *p, const isa *widest, bool *is_direct, kept_steps *kept)
{
    const problem bare = inner_problem(p, (kept_steps){0});
    const problem multiplied = inner_problem(p, (kept_steps){.spectrum = true});
    const problem outer = outer_steps(p);

    *kept = (kept_steps){0};
    *is_direct = tiny_suits(&bare, widest) || few_lines_suit(&bare, widest);
    if (*is_direct)
        return BRIM_OK;
    *kept = (kept_steps){register_step_of(&outer, FROM, p->rank - 1) != STEP_NONE, has_lone_spectrum(&multiplied),
                         register_step_of(&outer, TO, 0) != STEP_NONE};
    for (;;) {
        const kept_steps offered = *kept;

        TRY(offer_steps(p, widest, kept, is_direct));
        if (kept->load == offered.load && kept->spectrum == offered.spectrum && kept->power == offered.power)
            return BRIM_OK;
    }
}

problem between_shifts(const problem *p)
{
    problem inner = outer_steps(p);

    inner.aliasing = ALIASING_NONE;
    return inner;
}

/* For a line with no other steps. Copies are quicker than any centring but that in its twiddles. */
static brim_status shifts_suit(const problem *p, const isa *widest, bool *suit)
{
    bool is_free = true;

    if (p->rank > 1 || (!is_centered(p, FROM, 0) && !is_centered(p, TO, 0)))
        return BRIM_OK;
    for (side s = FROM; s < SIDE_COUNT; s++)
        if (is_centered(p, s, 0) && !(is_packed(p, array_on(p, s)) && item_bytes(p, s) <= LONGEST_BYTES))
            return BRIM_OK;

    cpu_plan draft = {0};
    const brim_status status = draft_uncapped(&draft, *p, widest);

    for (side s = FROM; s < SIDE_COUNT; s++)
        is_free &= !is_centered(p, s, 0) || draft.schedule.centered_axes[s];
    cpu_plan_release(&draft);
    if (status != BRIM_OK || is_free)
        return status;

    const problem unshifted = between_shifts(p);

    return examine_inner(&unshifted, widest, suit, &(kept_steps){0});
}

brim_status short_steps_suit(const problem *p, const isa *widest, bool *suit)
{
    *suit = false;
    if (problem_items(p) > 1 || array_is_split(&p->in) || array_is_split(&p->out) ||
        !(has_load_steps(p) || has_store_steps(p)))
        return BRIM_OK;

    const problem outer = outer_steps(p);
    kept_steps kept;

    if (!has_steps(&outer, FROM) && !has_steps(&outer, TO))
        return shifts_suit(p, widest, suit);
    if (!suits_side(&outer, FROM) || !suits_side(&outer, TO))
        return BRIM_OK;
    TRY(examine_inner(p, widest, suit, &kept));
    *suit &= (has_steps(&outer, FROM) && !kept.load) || (count_factors(&outer, TO) > 0 && !kept.spectrum) ||
             (converts(p, TO) && !kept.power);
    return BRIM_OK;
}
