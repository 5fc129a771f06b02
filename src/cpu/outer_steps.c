#include "cpu/outer_steps.h"

#include "core/memory.h"
#include "core/status.h"
#include "cpu/few_lines.h"
#include "cpu/matrix_choice.h"
#include "cpu/plan/multipliers.h"
#include "cpu/plan/register_steps.h"
#include "cpu/plan/steps.h"
#include "cpu/tiny.h"

#include <string.h>

/* Complex rows up to this long, or real ones of twice that, are shifted sooner than twiddles would centre them. */
enum { NARROW_ROW_NUMBERS = 8 };

/* Whether that side's array is packed, and its whole batch fits the stack. */
static bool can_stage(const problem *p, side s)
{
    const problem_array *array = array_on(p, s);

    return has_packed_strides(p, array, array->stride, array_scalars(array)) &&
           item_bytes(p, s) <= LONGEST_BYTES / p->batch[0] &&
           (p->batch[0] == 1 || array->batch_stride[0] == item_numbers(p, s) * array_scalars(array));
}

/* Moves `*axis` outwards for as long as the factor steps evenly by `pitch`, and counts those steps. */
static int64_t even_steps(const int64_t *length, const factor_array *f, int64_t pitch, int *axis)
{
    int64_t steps = 1;

    for (; *axis >= 0 && f->stride[*axis] == steps * pitch; --*axis)
        steps *= length[*axis];
    return steps;
}

/* Axis -1 is the batch. */
static int64_t stride_at(const factor_array *f, int axis)
{
    return axis >= 0 ? f->stride[axis] : f->batch_stride[0];
}

factor_rows cut_into_rows(const problem *p, side s, const factor_array *f)
{
    const int64_t *length = array_on(p, s)->length;
    int axis = p->rank - 1;
    factor_rows rows = {.varies = f->stride[axis] != 0};

    rows.numbers = even_steps(length, f, rows.varies ? 1 + f->complex : 0, &axis);
    rows.pitch = stride_at(f, axis);

    const int64_t group = even_steps(length, f, rows.pitch, &axis);

    if (axis < 0 && (p->batch[0] == 1 || f->batch_stride[0] == group * rows.pitch))
        return rows;
    rows.group = group;
    rows.group_pitch = stride_at(f, axis);

    const int64_t groups = even_steps(length, f, rows.group_pitch, &axis);

    return axis < 0 && (p->batch[0] == 1 || f->batch_stride[0] == groups * rows.group_pitch) ? rows : (factor_rows){0};
}

static bool suits_side(const problem *outer, side s)
{
    const factor_list *given = given_factors(outer, s);
    int64_t shortest_row = item_numbers(outer, s);

    for (int slot = 0; slot < passed_factors(given); slot++)
        shortest_row = min64(shortest_row, cut_into_rows(outer, s, &given->factor[slot]).numbers);
    return !has_steps(outer, s) ||
           (can_stage(outer, s) && fills_a_vector(outer, shortest_row * number_bytes(outer, s)));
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
        inner.out.batch_stride[0] *= 2;
    }
    inner.out.scalar = precision_scalar(p->precision);
    inner.store.scale = p->store.output == BRIM_OUTPUT_DECIBELS ? 1 : p->store.scale;
    inner.store.output = BRIM_OUTPUT_VALUES;
    return inner;
}

brim_status draft_uncapped(cpu_plan *draft, const problem *p, const isa *widest)
{
    problem uncapped = *p;

    uncapped.max_workspace = SIZE_MAX;
    return cpu_plan_draft(draft, &uncapped, widest);
}

/* Offers the inner plan the steps in `kept`, and leaves there those that its kernels took. */
static brim_status offer_steps(const problem *p, const isa *widest, kept_steps *kept, bool *is_direct)
{
    cpu_plan draft = {0};
    problem inner = inner_problem(p, *kept);

    inner.max_workspace = SIZE_MAX; /* as in draft_uncapped() */

    const brim_status status = cpu_plan_draft(&draft, &inner, widest);

    *is_direct = draft.nest.is_on_stack;
    if (status == BRIM_OK)
        *kept = (kept_steps){has_register_step(&draft.schedule, FROM), multiplies_spectrum(&draft.schedule),
                             has_register_step(&draft.schedule, TO)};
    cpu_plan_release(&draft);
    return status;
}

OWN_STACK_FRAME static bool has_kernel_of_its_own(const problem *p, const isa *widest)
{
    const problem bare = inner_problem(p, (kept_steps){0});

    return tiny_suits(&bare, widest) || few_lines_suit(&bare, widest) || matrices_suit(&bare, widest);
}

OWN_STACK_FRAME static kept_steps steps_to_offer(const problem *p)
{
    const problem multiplied = inner_problem(p, (kept_steps){.spectrum = true});
    const problem outer = outer_steps(p);

    return (kept_steps){register_step_of(&outer, FROM, p->rank - 1) != STEP_NONE, has_lone_spectrum(&multiplied),
                        register_step_of(&outer, TO, 0) != STEP_NONE};
}

/* Refusing one step may change its answer to another. */
brim_status examine_inner(const problem *p, const isa *widest, bool *is_direct, kept_steps *kept)
{
    *kept = (kept_steps){0};
    *is_direct = has_kernel_of_its_own(p, widest);
    if (*is_direct)
        return BRIM_OK;
    *kept = steps_to_offer(p);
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

/* Twiddles centre for nothing, unless that costs narrow rows their own kernel, or a line its direct sum. */
OWN_STACK_FRAME static brim_status centers_for_free(const problem *p, const problem *unshifted, const isa *widest,
                                                    bool *is_free)
{
    const problem_axis *row = &p->axes[p->rank - 1];

    *is_free = axis_is_halved(row) ? row->n > 2 * NARROW_ROW_NUMBERS : p->rank == 1 || row->n > NARROW_ROW_NUMBERS;
    *is_free &= row->n <= 2 * NARROW_ROW_NUMBERS || !tiny_suits(unshifted, widest);
    if (!*is_free)
        return BRIM_OK;

    cpu_plan draft = {0};
    const brim_status status = draft_uncapped(&draft, p, widest);

    for (side s = FROM; s < SIDE_COUNT; s++)
        for (int a = 0; a < p->rank; a++)
            *is_free &= !is_centered(p, s, a) || draft.schedule.centered_axes[s] >> a & 1;
    cpu_plan_release(&draft);
    return status;
}

/* For a problem with no other steps. Copies are quicker than any centring that is not free. */
OWN_STACK_FRAME static brim_status shifts_suit(const problem *p, const isa *widest, bool *suit)
{
    bool is_free;

    if (!centers_side(p, FROM) && !centers_side(p, TO))
        return BRIM_OK;
    for (side s = FROM; s < SIDE_COUNT; s++)
        if (centers_side(p, s) && !can_stage(p, s))
            return BRIM_OK;

    const problem unshifted = between_shifts(p);

    TRY(centers_for_free(p, &unshifted, widest, &is_free));
    return is_free ? BRIM_OK : examine_inner(&unshifted, widest, suit, &(kept_steps){0});
}

brim_status short_steps_suit(const problem *p, const isa *widest, bool *suit)
{
    *suit = false;
    if (p->batch_rank > 1 || array_is_split(&p->in) || array_is_split(&p->out) ||
        !(has_load_steps(p) || has_store_steps(p)))
        return BRIM_OK;

    const problem outer = outer_steps(p);
    kept_steps kept;

    if (!has_steps(&outer, FROM) && !has_steps(&outer, TO))
        return shifts_suit(p, widest, suit);
    if (!suits_side(&outer, FROM) || !suits_side(&outer, TO) ||
        (p->batch[0] > 1 && (only_multiplies_real_axis(p, FROM) || only_multiplies_real_axis(p, TO))))
        return BRIM_OK;
    TRY(examine_inner(p, widest, suit, &kept));
    *suit &= (has_steps(&outer, FROM) && !kept.load) || (count_factors(&outer, TO) > 0 && !kept.spectrum) ||
             (converts(p, TO) && !kept.power);
    return BRIM_OK;
}
