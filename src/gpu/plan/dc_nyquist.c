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

problem dc_nyquist_problem(const gpu_schedule *s)
{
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
        p.out.length[axis] = problem_out_extent(&p, axis);
        p.out.stride[axis] = from_real ? p.out.stride[axis] * step : packed;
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
