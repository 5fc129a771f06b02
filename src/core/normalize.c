#include "core/normalize.h"

#include "core/integers.h"
#include "core/status.h"

#include <math.h>
#include <stdlib.h>

static int by_falling_output_stride(const void *left, const void *right)
{
    const int64_t a = abs64(((const iodim *)left)->out_stride);
    const int64_t b = abs64(((const iodim *)right)->out_stride);

    return (a < b) - (a > b);
}

static bool continues(const iodim *outer, const iodim *inner)
{
    bool all =
        outer->in_stride == inner->in_stride * inner->count && outer->out_stride == inner->out_stride * inner->count;

    for (int f = 0; f < MAX_STEP_FACTORS; f++)
        all &= outer->before_stride[f] == inner->before_stride[f] * inner->count &&
               outer->after_stride[f] == inner->after_stride[f] * inner->count;
    return all;
}

/* Appends `inner`, or merges it into the last of `batch` where that continues it. Returns the new rank. */
static int append_merging(iodim *batch, int rank, iodim inner)
{
    if (rank > 0 && continues(&batch[rank - 1], &inner))
        inner.count *= batch[--rank].count;
    batch[rank] = inner;
    return rank + 1;
}

/* Merges neighbours and drops those of count 1, keeping their order. */
static int merge_batches(iodim *batch, int rank)
{
    int kept = 0;

    for (int i = 0; i < rank; i++)
        if (batch[i].count > 1)
            kept = append_merging(batch, kept, batch[i]);
    return kept;
}

int batch_normalize(iodim *batch, int rank)
{
    qsort(batch, (size_t)rank, sizeof *batch, by_falling_output_stride);
    return merge_batches(batch, rank);
}

brim_status problem_fit_batch(problem *p, iodim *batch, int rank, const char *subject)
{
    rank = 1 + batch_normalize(batch + 1, rank - 1);
    if (rank > BRIM_MAX_RANK)
        return FAIL(BRIM_ERROR_LIMIT, "%s has %d separate dimensions, beyond BRIM_MAX_RANK", subject, rank);
    problem_set_batch(p, batch, rank);
    return BRIM_OK;
}

/* A real-to-real transform of one point only multiplies it, so that becomes part of the scale. */
static void scale_for_unit_axes(problem *p)
{
    for (problem_axis *axis = p->axes; axis < p->axes + p->rank; axis++) {
        const bool second = axis->r2r == BRIM_DCT2 || axis->r2r == BRIM_DST2;
        const bool third = axis->r2r == BRIM_DCT3 || axis->r2r == BRIM_DST3;

        if (axis->kind != BRIM_R2R || axis->n > 1)
            continue;
        if (axis->r2r == BRIM_DCT4 || axis->r2r == BRIM_DST4 || (axis->orthogonal && (second || third)))
            p->store.scale *= M_SQRT2;
        else if (second || axis->r2r == BRIM_DST1)
            p->store.scale *= 2;
        axis->r2r = BRIM_DHT;
    }
}

/* Drops those that do nothing, and sorts those that commute, all but a halved one, by falling output stride. */
static void normalize_axes(problem *p)
{
    const problem given = *p;

    p->rank = 0;
    for (int i = 0; i < given.rank; i++) {
        const bool whole = !axis_is_halved(&given.axes[i]);
        int place = p->rank;

        if (whole && given.axes[i].n == 1 && !given.load.window[i] && (i < given.rank - 1 || p->rank > 0))
            continue;
        for (; whole && place > 0 && abs64(p->out.stride[place - 1]) < abs64(given.out.stride[i]); place--)
            problem_copy_axis(p, place - 1, p, place);
        problem_copy_axis(&given, i, p, place);
        p->rank++;
    }
}

void problem_normalize_batch(problem *p)
{
    iodim batch[BRIM_MAX_RANK];
    int rank = p->batch_rank;

    for (int i = 0; i < rank; i++)
        batch[i] = problem_batch(p, i);
    if (rank > 1)
        rank = 1 + batch_normalize(batch + 1, rank - 1);
    rank = merge_batches(batch, rank);
    if (rank == 0)
        batch[rank++] = (iodim){.count = 1};
    problem_set_batch(p, batch, rank);
}

void problem_normalize(problem *p)
{
    scale_for_unit_axes(p);
    normalize_axes(p);
    problem_normalize_batch(p);
}
