#include "gpu/plan/dc_nyquist.h"

#include "core/integers.h"

static int64_t dc_nyquist_length(const gpu_schedule *s, int axis)
{
    return s->problem.axes[axis].n / (axis == s->problem.rank - 1 ? s->dc_nyquist_step : 1);
}

int64_t dc_nyquist_stride(const gpu_schedule *s, int axis)
{
    int64_t stride = 1;

    for (int inner = axis + 1; inner < s->problem.rank; inner++)
        stride *= dc_nyquist_length(s, inner);
    return stride;
}

int64_t nyquist_pair_stride(const problem *p, int dim)
{
    int64_t stride = 2;

    for (int inner = dim + 1; inner < p->batch_rank; inner++)
        stride *= p->batch[inner];
    return stride;
}

int64_t dc_nyquist_start(const gpu_schedule *s)
{
    return s->needs.nyquist_gap && !s->problem.store.centered[0] ? s->problem.store.modes[0] / 2 : 0;
}

static problem nyquist_sum_problem(problem p)
{
    p.in = (problem_array){precision_scalar(p.precision), ELEMENT_INTERLEAVED, {2}, {nyquist_pair_stride(&p, -1)}, {0}};
    for (int i = 0; i < p.batch_rank; i++)
        p.in.batch_stride[i] = p.batch[i] > 1 ? nyquist_pair_stride(&p, i) : 0;
    p.load = (load_steps){0};
    p.axes[0].n = 2;
    p.store.modes[0] = p.out.length[0] = 1;
    p.store.centered[0] = false;
    p.out.stride[0] = 0;
    return p;
}

/* Of m modes, every step-th. They have a Nyquist bin only if that of the m is among them. */
static int64_t thinned_modes(int64_t m, int64_t step)
{
    return m % (2 * step) == 0 ? m / step : m / 2 / step * 2 + 1;
}

static void thin_steps(problem *p, int axis, int64_t step)
{
    const bool from_real = problem_kind(p) == BRIM_R2C;
    factor_list *factors = from_real ? &p->store.after : &p->load.before;
    int64_t *modes = from_real ? &p->store.modes[axis] : &p->load.modes[axis];

    for (int f = 0; f < factors->count; f++)
        factors->factor[f].stride[axis] *= step;
    *modes = thinned_modes(*modes, step) % p->axes[axis].n; /* all of them is 0 */
}

problem dc_nyquist_problem(const gpu_schedule *s)
{
    if (s->needs.nyquist_gap)
        return nyquist_sum_problem(s->problem);

    problem p = s->problem;
    const bool from_real = problem_kind(&p) == BRIM_R2C;

    p.aliasing = ALIASING_NONE;
    p.max_workspace = SIZE_MAX;
    for (int axis = 0; axis < p.rank; axis++) {
        const int64_t n = dc_nyquist_length(s, axis);
        const int64_t step = p.axes[axis].n / n;
        const int64_t packed = n > 1 ? dc_nyquist_stride(s, axis) : 0;

        p.axes[axis].n = n;
        p.in.length[axis] = from_real ? n : divide_up(p.in.length[axis], step);
        p.in.stride[axis] = from_real ? packed : p.in.stride[axis] * step;
        p.out.length[axis] = from_real ? divide_up(p.out.length[axis], step) : n;
        p.out.stride[axis] = from_real ? p.out.stride[axis] * step : packed;
        thin_steps(&p, axis, step);
    }
    if (from_real) {
        p.in.scalar = precision_scalar(p.precision);
        p.load = (load_steps){0};
    } else {
        p.out.scalar = precision_scalar(p.precision);
        p.store = (store_steps){.scale = 1};
    }
    return p;
}
