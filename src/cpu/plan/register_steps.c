#include "cpu/plan/register_steps.h"

#include "cpu/plan/steps.h"

register_step register_step_of(const problem *p, side s, int axis)
{
    const bool windowed = s == FROM && p->load.window[axis];
    const brim_kind kind = p->axes[axis].kind;

    if ((kind != BRIM_C2C && (kind != BRIM_R2C || p->axes[axis].n % 2 != 0)) || count_factors(p, s) != windowed ||
        mapped_axes(p, s) != 0)
        return STEP_NONE;
    if (s == TO) {
        const bool scaled = scale_in_twiddles(p) != p->store.scale;

        return p->store.output == BRIM_OUTPUT_POWER && !problem_converts_output(p) && !scaled ? STEP_POWER : STEP_NONE;
    }
    if (problem_converts_input(p))
        return p->in.scalar == SCALAR_INT16 && p->load.zero == 0 ? STEP_INT16 : STEP_NONE;
    return windowed ? STEP_WINDOW : STEP_NONE;
}

tile_kernel *loading_kernel(const codelet *c, register_step step, bool whole_line)
{
    if (step == STEP_WINDOW)
        return c->variants[whole_line ? WINDOWING_LINE : WINDOWING];
    return step == STEP_INT16 ? c->variants[whole_line ? CONVERTING_LINE : CONVERTING] : NULL;
}

tile_kernel *squaring_kernel(const radix_sequence *r)
{
    const codelet *last = r->count > 0 && !r->copies_out ? r->stage[r->count - 1].codelet : NULL;

    return last ? last->variants[r->count > 1 ? TWIDDLED_SQUARING : SQUARING] : NULL;
}

bool square_in_butterflies(pass *last)
{
    const endpoint *at = &last->endpoint[TO];

    if (last->kind != PASS_BUTTERFLIES || last->period || last->real_processing != REAL_NONE || last->in_place ||
        at->symmetry != SYMMETRY_NONE || at->layout != LAYOUT_RUNS || !has_fixed_lanes(last) ||
        last->lanes.count < last->vector_lanes || last->lanes.stride[TO] != last->kernels->real_bytes ||
        !squaring_kernel(&last->radices))
        return false;
    if (crowds_cache(last->kernels, last->elements.count, last->radices.stage[last->radices.count - 1].radix,
                     last->elements.stride[TO]))
        return false;
    take_step(last, TO, STEP_POWER);
    return true;
}

/* Without a window, every butterfly reads the same ones. */
brim_status make_window(table_store *store, const problem *p, pass *first)
{
    const kernel_set *kernels = first->kernels;
    const int axis = first->elements.axis;
    const double *window = p->load.window[axis];
    const int64_t radix = first->elements.count;
    const int64_t lanes = first->lanes.count;
    const int64_t butterflies = window ? vectors_for(kernels, lanes) : 1;
    const int halving = p->axes[axis].kind == BRIM_C2C; /* a real line has a weight for each part */
    const bool reversed = first->sign < 0 && !first->whole_line;
    char *table = table_new(store, butterflies * radix, vector_bytes(kernels));
    int64_t written = 0;

    if (!table)
        return BRIM_ERROR_MEMORY;
    for (int64_t b = 0; b < butterflies; b++) {
        for (int64_t input = 0; input < radix; input++) {
            const int64_t start =
                2 * ((reversed && input ? radix - input : input) * lanes + vector_start(b, lanes, kernels->lanes));

            for (int64_t part = start; part < start + 2 * (int64_t)kernels->lanes; part++)
                put_real(kernels->real_bytes, table, written++, window ? window[part >> halving] : 1);
        }
    }
    first->window = table;
    first->window_step = window ? radix * vector_bytes(kernels) : 0;
    return BRIM_OK;
}
