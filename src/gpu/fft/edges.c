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

    p.in_place = p.moves_lines = p.frugal = false;
    for (int axis = 0; axis < p.rank; axis++) {
        const problem_axis whole = p.axes[axis];
        const int64_t n = edge_length(s, axis);
        const int64_t step = whole.n / n;
        const int64_t packed = n > 1 ? edge_stride(s, axis) : 0;

        if (p.kind == BRIM_R2C)
            p.axes[axis] = (problem_axis){n, n, packed, whole.out_stride * step, NULL};
        else
            p.axes[axis] =
                (problem_axis){n, divide_up(whole.in_length, step), whole.in_stride * step, packed, whole.window};
    }
    if (p.kind == BRIM_R2C) {
        p.input = BRIM_INPUT_FLOATING;
        p.input_zero = 0;
    } else {
        p.scale = 1;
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
    if (edges->axes[last].window)
        edges->axes[last].window = *table =
            thinned(p->axes[last].window, 1, p->axes[last].in_length, s->edge_step, sizeof(double));
    else if (edges->spectrum)
        edges->spectrum = *table =
            thinned(p->spectrum, rows, problem_bins(p, last), s->edge_step, (size_t)element_bytes(s));
    else
        return BRIM_OK;
    return *table ? BRIM_OK : BRIM_ERROR_MEMORY;
}
