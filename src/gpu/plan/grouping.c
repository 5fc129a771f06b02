#include "gpu/plan/grouping.h"

#include "core/integers.h"
#include "gpu/plan/pass.h"
#include "gpu/plan/shape.h"

#include <math.h>

/* Around a pass that filters, a third pass may mirror the first. */
int pass_count_of(const decomposition *parts, int from, kernel_choice choice)
{
    const int middle = (from + choice.end) / 2;
    const bool mirrored = from + choice.end == 2 * middle && turns_back_at(parts, middle) && choice.fused_at < middle;

    return !choice.fused_at ? 1 : mirrored ? MAX_KERNEL_PASSES : 2;
}

double make_kernel(const gpu_schedule *s, const decomposition *parts, int from, kernel_choice choice, gpu_pass *passes)
{
    const problem *p = &s->problem;

    if (!choice.fused_at) {
        if (!make_pass(p, parts, from, choice.end, UINT64_MAX, &passes[0]))
            return INFINITY;
        shape_pass(s, &passes[0]);
        return passes[0].time;
    }

    const int count = pass_count_of(parts, from, choice);
    const int starts[] = {from, choice.fused_at, count == 2 ? choice.end : from + choice.end - choice.fused_at,
                          choice.end};

    uint64_t transformed = 0; /* the other dimensions count units, so every pass must see them alike */

    for (int m = from; m < choice.end; m++)
        transformed |= UINT64_C(1) << parts->operations[m].subtransform;
    for (int i = 0; i < count; i++)
        if (!make_pass(p, parts, starts[i], starts[i + 1], transformed, &passes[i]))
            return INFINITY;
    /* Two long real-to-real axes lay out the same memory differently, so one must finish before the other starts. */
    if (passes[0].lines[SIDE_OUT] && !passes[0].lines[SIDE_IN] && !passes[1].lines[SIDE_OUT])
        return INFINITY;

    const double time = shape_fused_passes(s, passes, count);

    return time < IMPOSSIBLE_TIME ? time : INFINITY;
}

double choose_kernels(const gpu_schedule *s, const decomposition *parts, kernel_choice *choices)
{
    gpu_pass passes[MAX_KERNEL_PASSES];

    choices[parts->operation_count] = (kernel_choice){0};
    for (int from = parts->operation_count - 1; from >= 0; from--) {
        choices[from] = (kernel_choice){.time = INFINITY};
        for (int end = from + 1; end <= min64(parts->operation_count, from + 2 * MAX_PASS_SUBTRANSFORMS); end++) {
            for (int middle = from; middle < end; middle++) {
                kernel_choice choice = {.fused_at = middle > from ? middle : 0, .end = end};

                choice.time = make_kernel(s, parts, from, choice, passes) + choices[end].time;
                if (choice.time < choices[from].time)
                    choices[from] = choice;
            }
        }
    }
    return choices[0].time;
}
