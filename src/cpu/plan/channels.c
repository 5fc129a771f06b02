#include "cpu/plan/channels.h"

#include "core/status.h"
#include "cpu/plan/writer.h"

/* Cycles for starting a transposition, and finding the lines that it makes. */
#define TRANSPOSITION_START_COST 100.0
/* For each run of channels that lies far from the next. */
#define DISTANT_RUN_COST 10.0
/* Beside passes across lines, the rows take room in the caches that no price counts. */
#define SEPARATION_MARGIN 1.2

enum {
    /* More fill the runs of tiles that have whole lines. */
    MOST_CHANNELS = 63,
    /* The most of which a transposition takes a few vectors at a time. */
    MOST_LONG_CHANNELS = 1024,
    /* Fewer make runs that are too short. */
    LEAST_CHANNEL_BLOCK = 8,
    /* Runs lie far apart from this many times their size. */
    GAP_RATIO = 4,
    /* Of the array, at a time: more spares calls, and fewer divide more evenly among threads. */
    CHANNEL_TILE_BYTES = 32 << 10,
    /* Lines that span more come from main memory in each pass. */
    FAR_SPAN_BYTES = 16 << 20,
    /* Lines that span a multiple of this have no factor whose stride spreads over a cache's sets. */
    CROWDED_SPAN_BYTES = 64 * CACHE_WAY_BYTES,
};

static ptrdiff_t number_bytes(const axis_job *job, side s, ptrdiff_t real_bytes)
{
    return real_bytes * (has_reals(job, s) ? 1 : 2);
}

static const loop *channels_of(const axis_job *job)
{
    return &job->around[job->around_count - 1];
}

/* The widest that can transpose the side without moving each number alone. NULL if there is none. */
static const kernel_set *transposing_kernels(const problem *p, const isa *set, const axis_job *job, side s)
{
    const view *v = &job->view[s];
    const int64_t channels = channels_of(job)->count;
    const ptrdiff_t unit = number_bytes(job, s, (ptrdiff_t)precision_bytes(p->precision));

    if (v->steps || !(v->packed || has_reals(job, s)) || abs64(channels_of(job)->stride[s]) != unit ||
        line_numbers(job, s) * unit < 2 * CACHE_LINE_BYTES)
        return NULL;
    for (; set; set = isa_narrower(set)) {
        const kernel_set *k = set->kernels[p->precision];

        if (can_shuffle(channels, v->stride / numbers_per_view(job, s), unit) ||
            channels >= (has_reals(job, s) ? 2 * k->chunk_lanes
                         : s == FROM       ? k->chunk_lanes
                                           : k->lanes))
            return k;
    }
    return NULL;
}

/* An odd number of cache lines, which spreads the rows over a cache's sets. */
static int64_t row_bytes(const axis_job *job, ptrdiff_t real_bytes)
{
    const side wider = job->kind == BRIM_R2C ? TO : FROM;

    return (divide_up(line_numbers(job, wider) * number_bytes(job, wider, real_bytes), CACHE_LINE_BYTES) | 1) *
           CACHE_LINE_BYTES;
}

static void move_to_rows(axis_job *job, side s, ptrdiff_t real_bytes)
{
    const ptrdiff_t unit = number_bytes(job, s, real_bytes) * numbers_per_view(job, s);
    view *v = &job->view[s];

    *v = (view){BUFFER_CHANNELS, .stride = unit,          .index_stride = 1,
                .packed = true,  .symmetry = v->symmetry, .unit = unit};
    for (int i = 0; i < job->around_count; i++)
        job->around[i].stride[s] = i < job->fixed ? 0 : row_bytes(job, real_bytes);
    *(s == FROM ? &job->from_is_spare : &job->to_is_spare) = true;
    job->in_place = false;
}

/* For each number of the complex transform. */
static double transposition_cost(const axis_job *job, const kernel_set *kernels, side s)
{
    const double vectors =
        (double)(line_numbers(job, s) * number_bytes(job, s, kernels->real_bytes)) / (double)vector_bytes(kernels);
    const loop *channels = channels_of(job);
    const bool has_gaps = abs64(job->view[s].stride) > GAP_RATIO * channels->count * abs64(channels->stride[s]);
    const double shared = TRANSPOSITION_START_COST + (has_gaps ? DISTANT_RUN_COST * (double)line_numbers(job, s) : 0);

    return (vectors * costs_of(kernels)->transpose + shared / (double)channels->count) / (double)complex_length(job);
}

/* Passes across long lines have short runs, and no price counts their waiting where those are far or crowded. */
static bool defeats_caches(const axis_job *job)
{
    const int64_t bytes = abs64(viewed_length(job) * job->view[FROM].stride);

    return job->n > MAX_TILE_LENGTH && (bytes > FAR_SPAN_BYTES || bytes % CROWDED_SPAN_BYTES == 0);
}

/* Many channels go a block at a time, if they divide evenly. The shape splits those that follow the batch. */
static void divide_into_blocks(axis_job *job)
{
    loop *blocks = &job->around[job->around_count - 1];
    int64_t count;

    if (blocks->count <= MOST_CHANNELS || blocks->follows_batch)
        return;
    for (count = CHANNEL_BLOCK; blocks->count % count != 0; count--)
        if (count == LEAST_CHANNEL_BLOCK)
            return;
    blocks[1] = *blocks;
    blocks[1].count = count;
    blocks->count /= count;
    for (side s = FROM; s < SIDE_COUNT; s++) {
        blocks->stride[s] *= count;
        blocks->index_stride[s] *= count;
    }
    job->around_count++;
}

bool separates_channels(const problem *p, const isa *widest, const axis_job *whole, const axis_method *usual,
                        separation *result)
{
    const bool has_whole_lines = usual->vectorization == ACROSS_LINES && usual->factors.count == 1;

    if (whole->low_memory || whole->period || whole->r2r[1] || whole->around_count <= whole->fixed ||
        (channels_of(whole)->count > MOST_CHANNELS && has_whole_lines))
        return false;
    result->outer = *whole;
    divide_into_blocks(&result->outer);

    const axis_job *job = &result->outer;

    if (channels_of(job)->count > MOST_LONG_CHANNELS)
        return false;

    const ptrdiff_t real_bytes = (ptrdiff_t)precision_bytes(p->precision);
    const int64_t bytes = row_bytes(job, real_bytes) * channels_of(job)->count;
    const kernel_set **kernels = result->kernels;
    /* A plan is promised as much workspace as its array, which that buffer would use up. */
    const bool has_item_buffer = job->view[FROM].buffer == BUFFER_ITEM || job->view[TO].buffer == BUFFER_ITEM;
    double cost = 0;

    for (side s = FROM; s < SIDE_COUNT; s++)
        kernels[s] = transposing_kernels(p, widest, job, s);
    if (!(kernels[FROM] || kernels[TO]) || (has_item_buffer ? bytes : row_bytes(job, real_bytes)) > CPU_SPARE_BYTES / 2)
        return false;
    result->job = *job;
    result->job.fixed = job->around_count - 1;
    result->job.joined = kernels[FROM] ? result->job.fixed : job->joined;
    result->job.reach = kernels[FROM] && kernels[TO] ? bytes : job->reach;
    for (side s = FROM; s < SIDE_COUNT; s++) {
        if (kernels[s]) {
            move_to_rows(&result->job, s, real_bytes);
            cost += transposition_cost(job, kernels[s], s);
        }
    }
    result->method = choose_method(&result->job, widest, p->precision);
    if (result->method.vectorization == ACROSS_LINES)
        return false;
    cost = (cost + result->method.cost) * (usual->vectorization == ACROSS_LINES ? SEPARATION_MARGIN : 1);
    return cost < usual->cost || defeats_caches(job);
}

/* Between the array on side `s` and the rows. Its lanes run along the lines, and its elements across. */
static brim_status add_transposition(schedule *all, const axis_job *job, const separation *how, side s)
{
    const side other = s == FROM ? TO : FROM;
    const axis_method along = {WITHIN_LINE, .kernels = how->kernels[s]};
    axis_job outer = *job;
    writer w = {all, &outer, &along, along.kernels, -1, .shared = s == FROM ? job->joined : how->job.fixed};

    if (!along.kernels)
        return BRIM_OK;
    TRY(make_room_for_passes(all, 1));

    const ptrdiff_t unit = number_bytes(job, s, along.kernels->real_bytes);
    loop line = {line_numbers(job, s), .axis = job->axis};

    outer.view[other] = how->job.view[s];
    outer.around_count--;
    for (int i = 0; i < job->around_count; i++)
        outer.around[i].stride[other] = how->job.around[i].stride[s];
    line.stride[s] = job->view[s].stride / numbers_per_view(job, s);
    line.stride[other] = unit;

    pass *made = begin_pass(&w, PASS_CHANNELS, &outer.view[FROM], &outer.view[TO]);

    made->unit = unit;
    made->vector_lanes = (int)(vector_bytes(w.kernels) / unit);
    made->elements = outer.around[outer.around_count];
    made->endpoint[FROM].staged = made->endpoint[TO].staged = false;
    made->endpoint[s].far = job->reach > costs_of(w.kernels)->unhinted_tile_bytes;
    add_tile_loop(made, line,
                  max64(CHANNEL_TILE_BYTES / made->elements.count, LINE_PAIR_BYTES) / vector_bytes(w.kernels));
    guess_cycles(&w, made);
    return BRIM_OK;
}

brim_status add_separated_channels(schedule *s, const separation *how)
{
    const axis_job *job = &how->outer;
    const int64_t bytes = channels_of(job)->count * row_bytes(job, how->method.kernels->real_bytes);

    s->bytes[BUFFER_CHANNELS] = max_size(s->bytes[BUFFER_CHANNELS], (size_t)bytes);
    TRY(add_transposition(s, job, how, FROM));
    TRY(add_axis_passes(s, &how->job, &how->method));
    return add_transposition(s, job, how, TO);
}
