#include "gpu/plan/filtering.h"

#include "core/factor.h"
#include "core/integers.h"
#include "core/status.h"
#include "gpu/plan/estimate.h"
#include "gpu/plan/search.h"
#include "gpu/plan/tile.h"
#include "gpu/plan/tuning.h"

#include <math.h>
#include <string.h>

/* Lengths from here on are multiples of a cache line of values, so that strided tiles are full and aligned. */
enum { LEAST_ALIGNED_LENGTH = 256, ALIGNED_VALUES = 16 };

typedef struct length_search {
    const convolution_problem *c;
    const gpu_limits *limits;
    int64_t best[BRIM_MAX_RANK];
    double best_time;
} length_search;

/* The signal's elements for each value of the transform. */
static int packing(const convolution_problem *c, int axis)
{
    return c->signal.in.form == ELEMENT_REAL && axis == c->signal.rank - 1 ? 2 : 1;
}

/* Whether a transform of this length is the circular convolution itself. */
static bool is_own_period(const convolution_problem *c, int axis, int64_t length)
{
    return c->circular && packing(c, axis) == 1 && length == c->signal.in.length[axis] &&
           largest_prime_factor(length) <= MAX_PERIOD_PRIME;
}

/* The least period that takes the axis as one block. */
static int64_t least_period(const convolution_problem *c, int axis)
{
    return c->circular ? convolution_span(c, axis) + c->taps.length[axis] - 1 : convolution_least_period(c, axis);
}

static int64_t smooth_multiple(int64_t least, int64_t grain)
{
    return grain * next_smooth(divide_up(least, grain), 7);
}

static int64_t whole_length(const convolution_problem *c, int axis)
{
    const int64_t least = divide_up(least_period(c, axis), packing(c, axis));

    if (is_own_period(c, axis, c->signal.in.length[axis]))
        return c->signal.in.length[axis];
    return smooth_multiple(least, least < LEAST_ALIGNED_LENGTH ? 1 : ALIGNED_VALUES);
}

/* It has no blocks if the length is too short. */
static gpu_blocks blocks_of(const convolution_problem *c, int axis, int64_t length)
{
    const int64_t period = length * packing(c, axis);
    gpu_blocks blocks = {
        .count = 1, .slices = 1, .hop = period, .offset = c->offset[axis], .span = convolution_span(c, axis)};

    if (is_own_period(c, axis, length))
        return blocks;
    blocks.lead = c->taps.length[axis] - 1;
    if (period >= least_period(c, axis)) {
        blocks.lead = c->circular ? blocks.lead : c->offset[axis];
        return blocks;
    }

    const int64_t sector =
        GPU_SECTOR_BYTES / (int64_t)scalar_bytes(c->signal.out.scalar) / array_scalars(&c->signal.out);

    if (axis == c->signal.rank - 1 && 2 * round_up(blocks.lead, sector) <= period) /* so that stores fill sectors */
        blocks.lead = round_up(blocks.lead, sector);
    blocks.hop = period - blocks.lead;
    blocks.count = blocks.hop > 0 ? divide_up(blocks.span, blocks.hop) : 0;
    return blocks;
}

/* Packs a filter's axes in the output's order. */
static void lay_out_filter(const convolution_problem *c, filtering_job *job)
{
    const problem *p = &job->problem;
    problem_array *filter = &job->filtering.filter;

    *filter = (problem_array){.scalar = precision_scalar(p->precision), .form = ELEMENT_INTERLEAVED};
    for (int axis = 0; axis < p->rank; axis++) {
        filter->length[axis] = p->axes[axis].n;
        filter->stride[axis] = 2;
        for (int other = 0; other < p->rank; other++) {
            const int64_t gap = abs64(p->out.stride[axis]) - abs64(p->out.stride[other]);

            if (gap > 0 || (gap == 0 && other > axis))
                filter->stride[axis] *= p->axes[other].n;
        }
    }
    for (int i = 0; i < p->batch_rank; i++)
        filter->batch_stride[i] =
            c->filter_stride[i] * (int64_t)(problem_item_bytes(p) / precision_bytes(p->precision));
}

/* False if the lengths do not serve. */
static bool make_job(const convolution_problem *c, const int64_t *lengths, filtering_job *job)
{
    double points = (double)problem_items(&c->signal);

    *job = (filtering_job){c->signal, {.role = FILTERING_APPLIES, .circular = c->circular, .step = c->step}};
    job->problem.sign = -1;
    job->problem.store = (store_steps){.scale = 1};
    for (int axis = 0; axis < c->signal.rank; axis++) {
        job->problem.axes[axis] = (problem_axis){.kind = BRIM_C2C, .n = lengths[axis]};
        job->filtering.blocks[axis] = blocks_of(c, axis, lengths[axis]);
        points *= (double)lengths[axis] * (double)job->filtering.blocks[axis].count;
    }
    if (points == 0 || points > 8 * (double)BRIM_MAX_ELEMENTS)
        return false;
    lay_out_filter(c, job);
    return true;
}

static int64_t most_work_bytes(const gpu_limits *limits)
{
    return SLICE_L2_MULTIPLE * limits->l2_bytes;
}

/* Only a long filter needs a block that is larger than a slice. */
static bool is_oversized(const length_search *search, const problem *p)
{
    for (int axis = 0; axis < p->rank; axis++)
        if (p->axes[axis].n > MAX_TAPS_MULTIPLE * search->c->taps.length[axis])
            return (int64_t)problem_item_bytes(p) > most_work_bytes(search->limits);
    return false;
}

static int64_t odd_part(int64_t n)
{
    return n >> __builtin_ctzll((uint64_t)n);
}

static void try_lengths(length_search *search, const int64_t *lengths)
{
    const convolution_problem *c = search->c;
    filtering_job job;

    if (!make_job(c, lengths, &job) || is_oversized(search, &job.problem))
        return;

    const gpu_schedule s = {.problem = job.problem, .filtering = job.filtering, .limits = *search->limits};
    double time = gpu_schedule_estimate(&s) + FILTER_TRIPS * (double)c->filters *
                                                  (double)problem_item_bytes(&s.problem) / (double)s.limits.memory_rate;

    for (int axis = 0; axis < c->signal.rank; axis++)
        time *= 1 + MIXED_RADIX_COST * log2((double)odd_part(lengths[axis])) / c->signal.rank;
    if (c->signal.rank == 1 && lengths[0] < LEAST_ALIGNED_LENGTH && odd_part(lengths[0]) > 3)
        time *= SHORT_ODD_SLOWDOWN;
    if (time >= search->best_time)
        return;
    search->best_time = time;
    for (int axis = 0; axis < c->signal.rank; axis++)
        search->best[axis] = lengths[axis];
}

static int64_t power_of_two_from(int64_t least)
{
    return (int64_t)1 << floor_log2(2 * least - 1);
}

/* Blocks of the same multiple of the taps along every axis, growing until all axes are whole. */
static void try_multiples(length_search *search)
{
    const convolution_problem *c = search->c;
    int64_t lengths[BRIM_MAX_RANK] = {0};

    for (int64_t multiple = 2, blocked = 1; blocked; multiple *= 2) {
        blocked = 0;
        for (int axis = 0; axis < c->signal.rank; axis++) {
            const int64_t overlap = max64(1, c->taps.length[axis] - 1);
            const int64_t whole = whole_length(c, axis);

            if (lengths[axis] < whole)
                lengths[axis] = min64(whole, power_of_two_from(multiple * overlap / packing(c, axis)));
            blocked += lengths[axis] < whole;
        }
        try_lengths(search, lengths);
    }
}

static void try_length(length_search *search, int axis, int64_t length)
{
    int64_t lengths[BRIM_MAX_RANK];

    memcpy(lengths, search->best, sizeof lengths);
    lengths[axis] = length;
    if (length > 0 && length != search->best[axis])
        try_lengths(search, lengths);
}

/* Then, one axis at a time, the powers of two on either side, and the whole with ever more factors of two. */
static void try_neighbours(length_search *search, int axis)
{
    const int64_t length = search->best[axis];
    int64_t whole = whole_length(search->c, axis);

    try_length(search, axis, power_of_two_from(length + 1));
    try_length(search, axis, power_of_two_from(length) / 2);
    try_length(search, axis, whole);
    while (odd_part(whole) > 1 && !is_own_period(search->c, axis, whole)) {
        whole = smooth_multiple(whole, 2 * whole / odd_part(whole));
        try_length(search, axis, whole);
    }
}

brim_status gpu_filtering_choose(const convolution_problem *c, const gpu_limits *limits, filtering_job *job)
{
    length_search search = {c, limits, .best_time = IMPOSSIBLE_TIME};

    try_multiples(&search);
    if (search.best_time >= IMPOSSIBLE_TIME)
        return FAIL(BRIM_ERROR_LIMIT, "this convolution cannot be split to fit %lld bytes of shared memory",
                    (long long)limits->shared_per_block);
    for (int axis = c->signal.rank - 1; axis >= 0; axis--)
        try_neighbours(&search, axis);
    make_job(c, search.best, job);
    return BRIM_OK;
}

brim_status gpu_schedule_term_runs(gpu_schedule *s, const convolution_problem *c, const gpu_limits *limits)
{
    gpu_limits lone_blocks = *limits;
    convolution_problem unprepared = *c;
    filtering_job job;

    *s = (gpu_schedule){0};
    lone_blocks.max_cluster = 1;
    unprepared.filters = 0;
    TRY(gpu_filtering_choose(&unprepared, &lone_blocks, &job));
    job.filtering.run = c->run;
    job.filtering.taps = c->taps;
    job.filtering.conjugate_taps = c->conjugate;
    job.problem.store.scale = c->signal.store.scale;
    for (int axis = 0; axis < c->signal.rank; axis++) {
        job.problem.store.scale /= (double)job.problem.axes[axis].n;
        if (job.filtering.blocks[axis].count > 1)
            return BRIM_OK;
    }
    TRY(gpu_schedule_passes(s, &job.problem, &job.filtering, &(step_needs){0}, &lone_blocks));
    if (s->pass_count == 1)
        TRY(gpu_schedule_tiles(s));
    if (s->pass_count > 1 || s->tiles->resident_blocks == 0 || s->passes->dim_count == MAX_DIMS)
        s->pass_count = 0;
    return BRIM_OK;
}

/* Gives the size of equal slices of `count` that fit `*room`, and leaves there how many of those fit. */
static int64_t take_slice(int64_t count, int64_t *room)
{
    const int64_t slices = max64(1, divide_up(count, *room));
    const int64_t size = max64(1, divide_up(count, slices));

    *room = max64(1, *room / size);
    return size;
}

bool gpu_filtering_slice(const gpu_schedule *s, filtering_job *slice)
{
    const problem *p = &s->problem;
    gpu_filtering *f = &slice->filtering;

    if (s->filtering.role != FILTERING_APPLIES || s->filtering.loop_count ||
        s->work_bytes <= most_work_bytes(&s->limits))
        return false;

    int64_t room = max64(1, most_work_bytes(&s->limits) / (int64_t)problem_item_bytes(p));
    int cut = p->batch_rank - 1;

    *slice = (filtering_job){*p, s->filtering};
    for (int axis = p->rank - 1; axis >= 0; axis--) {
        const int64_t count = f->blocks[axis].count;

        f->blocks[axis].count = take_slice(count, &room);
        f->blocks[axis].slices = divide_up(count, f->blocks[axis].count);
    }
    while (cut > 0 && p->batch[cut] <= room)
        room /= p->batch[cut--];

    iodim batch[BRIM_MAX_RANK] = {0};

    for (int i = 0; i <= cut; i++)
        f->loops[f->loop_count++] = (gpu_batch_loop){problem_batch(p, i), f->filter.batch_stride[i]};
    for (int i = cut; i < p->batch_rank; i++) {
        batch[i - cut] = problem_batch(p, i);
        f->filter.batch_stride[i - cut] = f->filter.batch_stride[i];
    }
    batch[0].count = take_slice(batch[0].count, &room);
    problem_set_batch(&slice->problem, batch, p->batch_rank - cut);
    return true;
}

filtering_job gpu_filtering_preparation(const convolution_problem *c, const filtering_job *whole, const gpu_schedule *s)
{
    filtering_job job = {whole->problem, {.role = FILTERING_PREPARES, .conjugate = c->conjugate}};
    problem *p = &job.problem;
    iodim batch[BRIM_MAX_RANK] = {{.count = 1}};
    int batch_rank = 0;

    p->in = c->taps;
    p->load = (load_steps){0};
    p->store.scale = c->signal.store.scale;
    p->out = whole->filtering.filter;
    for (int axis = 0; axis < p->rank; axis++) {
        p->store.scale /= (double)p->axes[axis].n;
        job.filtering.blocks[axis] = (gpu_blocks){.count = 1, .slices = 1};
        job.filtering.splits[axis] = s->filtering.splits[axis];
    }
    for (int i = 0; i < p->batch_rank; i++)
        if (c->filter_stride[i])
            batch[batch_rank++] = problem_batch(p, i);
    problem_set_batch(p, batch, (int)max64(1, batch_rank));
    return job;
}
