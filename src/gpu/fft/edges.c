#include "gpu/fft/edges.h"

#include "core/integers.h"
#include "core/memory.h"

#include <string.h>

static int64_t edge_length(const gpu_schedule *s, int axis)
{
    return s->problem.axes[axis].n / (axis == s->problem.rank - 1 ? s->edge_step : 1);
}

int64_t edge_stride(const gpu_schedule *s, int axis)
{
    int64_t stride = 1;

    for (int inner = axis + 1; inner < s->problem.rank; inner++)
        stride *= edge_length(s, inner);
    return stride;
}

problem edge_problem(const gpu_schedule *s)
{
    problem p = s->problem;
    const bool from_real = problem_kind(&p) == BRIM_R2C;

    p.aliasing = ALIASING_NONE;
    p.max_workspace = SIZE_MAX;
    for (int axis = 0; axis < p.rank; axis++) {
        const int64_t n = edge_length(s, axis);
        const int64_t step = p.axes[axis].n / n;
        const int64_t packed = n > 1 ? edge_stride(s, axis) : 0;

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
        p.store.scale = 1;
    }
    return p;
}

/* Every `step`-th entry of each row. */
static void *thinned(const void *table, int64_t rows, int64_t length, int64_t step, size_t entry_bytes)
{
    char *kept = host_aligned((size_t)(rows * divide_up(length, step)), entry_bytes);
    char *next = kept;

    for (int64_t row = 0; kept && row < rows; row++)
        for (int64_t i = 0; i < length; i += step, next += entry_bytes)
            memcpy(next, (const char *)table + (size_t)(row * length + i) * entry_bytes, entry_bytes);
    return kept;
}

brim_status thin_edge_steps(const gpu_schedule *s, problem *edges, void **table)
{
    const problem *p = &s->problem;
    const int last = p->rank - 1;
    const int64_t rows = edge_stride(s, -1) / edge_length(s, last);

    *table = NULL;
    if (edges->load.window[last])
        edges->load.window[last] = *table =
            thinned(p->load.window[last], 1, p->in.length[last], s->edge_step, sizeof(double));
    else if (edges->store.factors)
        edges->store.factors = *table =
            thinned(p->store.factors, rows, problem_bins(p, last), s->edge_step, (size_t)element_bytes(s));
    else
        return BRIM_OK;
    return *table ? BRIM_OK : BRIM_ERROR_MEMORY;
}
