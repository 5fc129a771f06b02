#include "gpu/plan/splits.h"

#include "core/factor.h"
#include "core/integers.h"
#include "gpu/plan/estimate.h"
#include "gpu/plan/grouping.h"
#include "gpu/plan/primes.h"
#include "gpu/plan/r2r.h"
#include "gpu/plan/tuning.h"

#include <math.h>
#include <string.h>

enum {
    MAX_TILED_PRIME = 199, /* up to here the workspace is promised to be small, so an axis is not convolved for speed */
    SHORT_AXIS_SHARE = 4,  /* an axis is short if this many of its column tiles fit in a block */
    MOST_UNEVEN_PARTS = 3, /* or one less in a convolved axis, whose many passes are slow to try */
    STEPS_IN_OCTAVE = 2,   /* of the lengths that are tried for an uneven sub-transform */
    LENGTH_STEPS = 18 * STEPS_IN_OCTAVE,
    ALIGNING_TWOS = 4 /* with this many factors of two, a sub-transform's runs are whole cache lines */
};

typedef struct split_search {
    const gpu_schedule *s;
    bool uneven;
    axis_split start[BRIM_MAX_RANK]; /* a trial changes one axis of these */
    axis_split *best;
    double time;
} split_search;

/* One fused pair needs only a ring. */
static bool has_large_work_array(const gpu_schedule *s, const decomposition *parts, const kernel_choice *choices)
{
    const double bytes = (double)parts->middle.work_scalars * (double)precision_bytes(s->problem.precision);

    return choices[0].end < parts->operation_count && bytes > LARGE_WORK_L2_MULTIPLE * (double)s->limits.l2_bytes;
}

/* Counts the axes that still fit no tile, then the time, so that mending one axis of two shows as progress. */
static double judge_splits(const gpu_schedule *s, const axis_split *splits, double best)
{
    decomposition parts;
    kernel_choice choices[MAX_OPERATIONS + 1];
    gpu_pass pass;
    uint32_t impossible_axes = 0;

    if (!split_axes(s, splits, &parts))
        return INFINITY;

    const double time = choose_kernels(s, &parts, best < IMPOSSIBLE_TIME ? best : INFINITY, choices);

    for (int m = 0; m < parts.operation_count && fmin(time, best) >= IMPOSSIBLE_TIME; m++)
        if (!parts.operations[m].inverse &&
            make_kernel(s, &parts, m, (kernel_choice){.end = m + 1 + turns_back_at(&parts, m + 1)}, &pass) >=
                IMPOSSIBLE_TIME)
            impossible_axes |= 1U << parts.list[parts.operations[m].subtransform].axis;
    if (impossible_axes)
        return IMPOSSIBLE_TIME * __builtin_popcount(impossible_axes);
    return time * (has_large_work_array(s, &parts, choices) ? LARGE_WORK_GAIN
                   : parts.merges_rows                      ? LATE_TWIDDLE_GAIN
                                                            : 1);
}

static void try_split(split_search *search, int axis, axis_split split)
{
    const size_t bytes = (size_t)search->s->problem.rank * sizeof split;
    axis_split trial[BRIM_MAX_RANK];

    memcpy(trial, search->start, bytes);
    trial[axis] = split;

    const double time = judge_splits(search->s, trial, search->time);

    if (time < search->time) {
        search->time = time;
        memcpy(search->best, trial, bytes);
    }
}

/* Some pass over a long line must transpose, and where there is a work array that may be the last. Of several axes, a
 * split one may give a part to the pass over the rows. A C2R may take the R2C's passes in reverse. */
static void try_orders(split_search *search, int axis, axis_split split)
{
    const gpu_schedule *s = search->s;

    try_split(search, axis, split);
    if (split.convolved || s->low_memory || s->filtering.role != FILTERING_NONE)
        return;
    if (problem_kind(&s->problem) == BRIM_C2R && axis == s->problem.rank - 2 && split.count == 2) {
        split.twiddles_late = split.transposes_last = true;
        try_split(search, axis, split);
        return;
    }
    split.transposes_last = s->problem.rank == 1;
    split.beside_rows = axis < s->problem.rank - 2 && problem_kind(&s->problem) != BRIM_R2R;
    if (split.transposes_last || split.beside_rows)
        try_split(search, axis, split);
}

static int aligning_twos(int64_t n, int64_t divisor)
{
    return (int)(min64(ALIGNING_TWOS, __builtin_ctzll((uint64_t)divisor)) +
                 min64(ALIGNING_TWOS, __builtin_ctzll((uint64_t)(n / divisor))));
}

/* Of the divisors of n in each step of size, keeps the one that leaves both sides best aligned. */
static void collect_divisors(int64_t n, const prime_factors *factors, int from, int64_t divisor, int64_t *chosen)
{
    const int step = (int)(STEPS_IN_OCTAVE * log2((double)divisor));

    if (step >= LENGTH_STEPS || divisor == n)
        return;
    if (divisor > 1 && (!chosen[step] || aligning_twos(n, divisor) > aligning_twos(n, chosen[step])))
        chosen[step] = divisor;
    for (int f = from; f < factors->count; f++)
        if (f == from || factors->prime[f] != factors->prime[f - 1])
            collect_divisors(n, factors, f + 1, divisor * factors->prime[f], chosen);
}

/* An uneven split lets passes take equal shares of several axes, or the passes of a fused pair be shorter than a
 * third. */
static void try_uneven(split_search *search, int axis, axis_split split)
{
    const int64_t n = split_length(&search->s->problem.axes[axis], split.convolved);
    const prime_factors factors = factorize(n);
    int64_t lengths[LENGTH_STEPS] = {0};

    collect_divisors(n, &factors, 0, 1, lengths);
    for (int step = 0; step < LENGTH_STEPS; step++) {
        split.end_length = lengths[step];
        for (int end = 0; split.end_length && end < split.count - 1; end++) {
            split.at_last_end = end;
            try_orders(search, axis, split);
        }
    }
}

static void try_counts(split_search *search, int axis, bool convolved, int most)
{
    const problem *p = &search->s->problem;

    /* A real-to-real line is gathered and scattered by different passes of a convolved axis. */
    for (int count = convolved && problem_kind(p) != BRIM_R2R ? 1 : 2; count <= most; count++) {
        const axis_split split = {.count = count, .convolved = convolved};
        const double before = search->time;

        /* A type I axis in three or more parts keeps twice as much between them. */
        if (search->s->low_memory && r2r_is_type1(&p->axes[axis]) && count > 2 && before < IMPOSSIBLE_TIME)
            break;
        try_orders(search, axis, split);
        if (count > 1 && count <= MOST_UNEVEN_PARTS - convolved && search->time < IMPOSSIBLE_TIME && search->uneven)
            try_uneven(search, axis, split);
        if (count > 2 && before < IMPOSSIBLE_TIME && search->time == before)
            break;
    }
}

static void split_one_axis(split_search *search, int axis)
{
    const gpu_schedule *s = search->s;
    const problem *p = &s->problem;
    const int64_t n = axis_fft(&p->axes[axis]).n;
    const int64_t prime = largest_prime_factor(n);
    double primes = (double)problem_items(p) / (double)prime;

    for (int other = 0; other < p->rank; other++)
        primes *= (double)axis_fft(&p->axes[other]).n;
    if (s->filtering.splits[axis].count > 1)
        return;
    if (n * GPU_LINE_BYTES * SHORT_AXIS_SHARE <= s->limits.shared_per_block) {
        /* It gains from a split only by sharing passes with its neighbours. */
        if (axis < p->rank - 1 && problem_kind(p) != BRIM_R2R && search->uneven &&
            (int64_t)problem_item_bytes(p) > s->limits.shared_per_block)
            try_counts(search, axis, false, 2);
        return;
    }
    try_counts(search, axis, false, MAX_AXIS_SUBTRANSFORMS);
    /* Over the whole axis, Bluestein's method reads tables that are larger than the axis. That beats a prime in a tile
     * only where too few tiles would leave multiprocessors idle. */
    if (search->start[axis].convolved || (prime > MAX_TILED_PRIME && primes < s->limits.multiprocessors) ||
        (prime > max_direct_prime(s, axis) && search->time >= IMPOSSIBLE_TIME))
        try_counts(search, axis, true, MAX_AXIS_SUBTRANSFORMS);
}

/* Long real-to-real butterflies pay only by sharing a pass, so they are tried for all axes at once. */
static double try_stretching(const gpu_schedule *s, axis_split *splits, double best)
{
    axis_split stretched[BRIM_MAX_RANK];

    for (int axis = 0; axis < s->problem.rank; axis++) {
        stretched[axis] = splits[axis];
        stretched[axis].stretched = true;
    }

    const double time = judge_splits(s, stretched, best) * STRETCHED_SLOWDOWN;

    if (time >= best)
        return best;
    memcpy(splits, stretched, (size_t)s->problem.rank * sizeof *splits);
    return time;
}

/* Each round splits the one axis that gains most, since a small gain on one may rule out a large gain on another. */
double choose_splits(const gpu_schedule *s, bool uneven, axis_split *splits)
{
    const problem *p = &s->problem;

    for (int axis = 0; axis < p->rank; axis++)
        splits[axis] = s->filtering.splits[axis].count ? s->filtering.splits[axis] : (axis_split){.count = 1};

    split_search search = {.s = s, .uneven = uneven, .best = splits, .time = judge_splits(s, splits, INFINITY)};
    double before;

    do {
        before = search.time;
        memcpy(search.start, splits, (size_t)p->rank * sizeof *splits);
        for (int axis = p->rank - 1; axis >= 0; axis--)
            split_one_axis(&search, axis);
        search.uneven &= before >= IMPOSSIBLE_TIME; /* one axis is enough to even out the passes */
    } while (search.time < before && p->rank > 1);
    return problem_kind(p) == BRIM_R2R ? try_stretching(s, splits, search.time) : search.time;
}
