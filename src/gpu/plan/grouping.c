#include "gpu/plan/grouping.h"

#include "core/integers.h"
#include "gpu/plan/estimate.h"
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

/* The first operation of a kernel's pass i, or for i = pass_count_of() the one after them all. */
static int start_of_pass(const decomposition *parts, int from, kernel_choice choice, int i)
{
    if (i == 0 || i == pass_count_of(parts, from, choice))
        return i ? choice.end : from;
    return i == 1 ? choice.fused_at : from + choice.end - choice.fused_at;
}

double make_kernel(const gpu_schedule *s, const decomposition *parts, int from, kernel_choice choice, gpu_pass *passes)
{
    const problem *p = &s->problem;

    if (!choice.fused_at) {
        if (!make_pass(p, parts, from, choice.end, UINT64_MAX, &passes[0]))
            return INFINITY;
        shape_pass(s, &passes[0]);
        return passes[0].time < IMPOSSIBLE_TIME ? estimate_kernel(s, passes) : IMPOSSIBLE_TIME;
    }

    const int count = pass_count_of(parts, from, choice);
    uint64_t transformed = 0; /* the other dimensions count units, so every pass must see them alike */

    for (int m = from; m < choice.end; m++)
        transformed |= UINT64_C(1) << parts->operations[m].subtransform;
    for (int i = 0; i < count; i++)
        if (!make_pass(p, parts, start_of_pass(parts, from, choice, i), start_of_pass(parts, from, choice, i + 1),
                       transformed, &passes[i]))
            return INFINITY;
    /* Two long real-to-real axes lay out the same memory differently, so one must finish before the other starts. */
    if (passes[0].lines[SIDE_OUT] && !passes[0].lines[SIDE_IN] && !passes[1].lines[SIDE_OUT])
        return INFINITY;

    const double time = shape_fused_passes(s, passes, count);

    return time < IMPOSSIBLE_TIME ? time : INFINITY;
}

/* The points of the sub-transforms that these operations touch. */
static double points_between(const decomposition *parts, int from, int end)
{
    uint64_t seen = 0;
    double points = 1;

    for (const operation *m = parts->operations + from; m < parts->operations + end; m++) {
        const subtransform *part = &parts->list[m->subtransform];

        if (!(seen >> m->subtransform & 1))
            points *= (double)part->n / (part->real || part->direct ? 2 : 1);
        seen |= UINT64_C(1) << m->subtransform;
    }
    return points;
}

/* A cheap lower bound on make_kernel(), which spares the search most of those. */
static double least_time(const gpu_schedule *s, const decomposition *parts, int from, kernel_choice choice)
{
    const int count = pass_count_of(parts, from, choice);
    const double value = (double)element_bytes(s);
    const double unit = points_between(parts, from, choice.end) * value;
    double tiles[MAX_KERNEL_PASSES];

    for (int i = 0; i < count; i++)
        tiles[i] =
            points_between(parts, start_of_pass(parts, from, choice, i), start_of_pass(parts, from, choice, i + 1)) *
            value;
    return least_kernel_time(s, parts->points * value, unit, tiles, count);
}

static int last_end(const decomposition *parts, int from)
{
    return (int)min64(parts->operation_count, from + 2 * MAX_PASS_SUBTRANSFORMS);
}

static kernel_choice kernel_of(int from, int middle, int end)
{
    return (kernel_choice){.fused_at = middle > from ? middle : 0, .end = end};
}

double choose_kernels(const gpu_schedule *s, const decomposition *parts, double limit, kernel_choice *choices)
{
    const int count = parts->operation_count;
    double least_before[MAX_OPERATIONS + 1] = {0};
    gpu_pass passes[MAX_KERNEL_PASSES];

    for (int m = 1; m <= count; m++)
        least_before[m] = INFINITY;
    for (int from = 0; from < count; from++)
        for (int end = from + 1; end <= last_end(parts, from); end++)
            for (int middle = from; middle < end && least_before[from] < fmin(limit, least_before[end]); middle++)
                least_before[end] = fmin(least_before[end],
                                         least_before[from] + least_time(s, parts, from, kernel_of(from, middle, end)));

    choices[count] = (kernel_choice){0};
    for (int from = count - 1; from >= 0; from--) {
        choices[from] = (kernel_choice){.time = INFINITY};
        for (int end = last_end(parts, from); end > from && least_before[count] < limit; end--) {
            for (int middle = from; middle < end && least_before[from] + choices[end].time < limit; middle++) {
                kernel_choice choice = kernel_of(from, middle, end);
                const double least = least_time(s, parts, from, choice) + choices[end].time;

                if (least >= choices[from].time || least_before[from] + least >= limit)
                    continue;
                choice.time = make_kernel(s, parts, from, choice, passes) + choices[end].time;
                if (choice.time < choices[from].time)
                    choices[from] = choice;
            }
        }
    }
    return choices[0].time;
}
