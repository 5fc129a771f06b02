#include "api/normalize.h"

#include "core/integers.h"

#include <stdlib.h>

static int falling(int64_t a, int64_t b)
{
    return (abs64(a) < abs64(b)) - (abs64(a) > abs64(b));
}

static int compare_batches(const void *a, const void *b)
{
    return falling(((const problem_batch *)a)->out_stride, ((const problem_batch *)b)->out_stride);
}

static int compare_axes(const void *a, const void *b)
{
    return falling(((const problem_axis *)a)->out_stride, ((const problem_axis *)b)->out_stride);
}

/* Appends `inner`, or merges it into the last of `batch` where that continues it. Returns the new rank. */
static int append_merging(problem_batch *batch, int rank, problem_batch inner)
{
    if (rank > 0 && batch[rank - 1].in_stride == inner.in_stride * inner.count &&
        batch[rank - 1].out_stride == inner.out_stride * inner.count)
        inner.count *= batch[--rank].count;
    batch[rank] = inner;
    return rank + 1;
}

/* Merges neighbours and drops those of count 1, keeping their order. */
static int merge_batches(problem_batch *batch, int rank)
{
    int kept = 0;

    for (int i = 0; i < rank; i++)
        if (batch[i].count > 1)
            kept = append_merging(batch, kept, batch[i]);
    return kept;
}

int batch_normalize(problem_batch *batch, int rank)
{
    qsort(batch, (size_t)rank, sizeof *batch, compare_batches);
    return merge_batches(batch, rank);
}

static void normalize_axes(problem *p)
{
    const bool real = p->kind != BRIM_C2C;
    int kept = 0;

    for (int i = 0; i < p->rank; i++)
        if (p->axes[i].n > 1 || p->axes[i].window || (i == p->rank - 1 && (real || kept == 0)))
            p->axes[kept++] = p->axes[i];
    p->rank = kept;

    /* Complex axes commute, but a spectrum is packed in the caller's order. */
    if (!p->spectrum)
        qsort(p->axes, (size_t)(real ? kept - 1 : kept), sizeof p->axes[0], compare_axes);
}

void problem_normalize(problem *p)
{
    normalize_axes(p);
    if (p->batch_rank > 1)
        p->batch_rank = 1 + batch_normalize(p->batch + 1, p->batch_rank - 1);
    p->batch_rank = merge_batches(p->batch, p->batch_rank);
    if (p->batch_rank == 0)
        p->batch[p->batch_rank++] = (problem_batch){.count = 1};
}
