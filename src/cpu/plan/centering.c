#include "cpu/plan/centering.h"

/* The phases of a longer line would take more time to fetch than its output takes to move. */
enum { LONGEST_PHASED_LINE = 16384 };

bool is_centered(const problem *p, side s, int axis)
{
    return (s == FROM ? p->load.centered : p->store.centered)[axis];
}

/* Padding and modes shift a shorter array than the transform's. */
static bool shifts_whole_axis(const problem *p, side s, int axis)
{
    return is_centered(p, s, axis) && problem_kind(p) != BRIM_R2R &&
           (s == FROM ? p->in.length : p->out.length)[axis] == p->axes[axis].n;
}

/* A real axis shifts its complex transform, of half the length. */
static int64_t shifted_length(const problem_axis *axis)
{
    return axis_is_halved(axis) && axis->n % 2 == 0 ? axis->n / 2 : axis->n;
}

uint32_t axes_for_twiddles(const problem *p, side s)
{
    uint32_t axes = 0;

    for (int a = 0; a < p->rank; a++)
        axes |= (uint32_t)(shifts_whole_axis(p, s, a) && shifted_length(&p->axes[a]) % 2 == 0) << a;
    return axes;
}

problem without_centering(const problem *p, const uint32_t *axes)
{
    problem rest = *p;

    for (int a = 0; a < p->rank; a++) {
        rest.load.centered[a] &= !(axes[FROM] >> a & 1);
        rest.store.centered[a] &= !(axes[TO] >> a & 1);
    }
    return rest;
}

/* Twiddles that follow a first factor know the low part of the output's index and the low part of the input's, which
 * must each decide its parity. So it is with those of a tile's last stage. */
static bool can_center(const pass *first, side s, int64_t n)
{
    if (first->period == n)
        return (s == FROM ? first->elements.count : n / first->elements.count) % 2 == 0;

    const radix_sequence *r = &first->radices;

    return first->elements.count == n && r->count > 1 && (s == TO || n / r->stage[r->count - 1].radix % 2 == 0);
}

/* A lone stage has no twiddles. A second one costs less than a sweep on each side, unless one of the two is of radix 2
 * and the other odd, along rows. */
static void split_lone_stage(pass *p, bool is_row)
{
    const int radix = p->radices.stage[0].radix;
    const int second = radix % 4 != 0 ? radix / 2 : radix > 4 ? 4 : 2;
    const int first = radix / second;

    if (radix == 2 || (is_row && radix % 4 != 0))
        return;
    p->period = 0; /* if it was 1, for the scale, the new twiddles carry that */
    p->radices.count = 2;
    p->radices.stage[0] = (radix_choice){BY_CODELET, first, codelet_of(p->kernels, first), 0};
    p->radices.stage[1] = (radix_choice){BY_CODELET, second, codelet_of(p->kernels, second), 0};
}

/* The earlier stages must decide the parity of a bin. Some codelets can only come first. */
static void put_even_stage_early(radix_sequence *r, int64_t n)
{
    const radix_choice last = r->stage[r->count - 1];
    const codelet *first = r->stage[0].codelet;

    if (n / last.radix % 2 != 0 && (!first || first->variants[TWIDDLED])) {
        r->stage[r->count - 1] = r->stage[0];
        r->stage[0] = last;
    }
}

bool center_in_twiddles(const problem *p, schedule *s)
{
    bool all = true;

    for (int a = 0; a < p->rank; a++) {
        const int64_t n = shifted_length(&p->axes[a]);
        pass *first = s->passes;

        if (!((s->centered_axes[FROM] | s->centered_axes[TO]) >> a & 1))
            continue;
        while (first->kind != PASS_BUTTERFLIES || first->elements.axis != a)
            first++;
        if (first->elements.count == n && first->radices.count == 1)
            split_lone_stage(first, a == p->rank - 1);
        if (first->elements.count == n && first->radices.count > 1 && s->centered_axes[FROM] >> a & 1)
            put_even_stage_early(&first->radices, n);
        for (side end = FROM; end < SIDE_COUNT; end++) {
            first->centers[end] = s->centered_axes[end] >> a & 1;
            if (first->centers[end] && !can_center(first, end, n)) {
                s->centered_axes[end] &= ~(1U << a);
                all = false;
            }
        }
        if (first->centers[FROM] && first->centers[TO] && n / 2 % 2 != 0)
            first->scale = -first->scale;
    }
    return all;
}

static bool has_indexed_input(const problem *p)
{
    return p->load.before.count > 0 || p->load.window[0] || p->load.centered[0] || p->in.length[0] < p->axes[0].n;
}

/* With several axes, moving would cost a buffer, or fetch rows out of order. A line moves its input, and spares its
 * output a second staging. A real output is never moved, since its numbers are computed in pairs. */
bool centers_by_phases(const problem *p, side s, int axis)
{
    const brim_kind kind = problem_kind(p);

    if (!shifts_whole_axis(p, s, axis))
        return false;
    if (kind == BRIM_C2R || problem_has_modes(p))
        return kind == BRIM_C2R && s == TO;
    if (s == FROM)
        return p->rank > 1;
    if (p->store.output != BRIM_OUTPUT_VALUES || problem_converts_output(p))
        return false;
    if (p->rank > 1)
        return kind == BRIM_C2C || p->axes[axis].n % 2 == 0;
    return p->store.after.count == 0 && p->axes[0].n <= LONGEST_PHASED_LINE && has_indexed_input(p);
}

bool centers_by_moving(const problem *p, side s, int axis)
{
    return is_centered(p, s, axis) && !centers_by_phases(p, s, axis);
}
