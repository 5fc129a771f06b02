#include "cpu/plan/channels.h"

#include "core/status.h"
#include "cpu/plan/writer.h"

enum {
    /* More fill the runs of tiles across lines. */
    MOST_CHANNELS = 63,
    /* Of the array, at a time: more spares calls, and fewer divide more evenly among threads. */
    CHANNEL_TILE_BYTES = 32 << 10,
};

static bool is_real(const axis_job *job, side s)
{
    return job->kind == (s == FROM ? BRIM_R2C : BRIM_C2R);
}

static ptrdiff_t number_bytes(const problem *p, const axis_job *job, side s)
{
    return (ptrdiff_t)precision_bytes(p->precision) * (is_real(job, s) ? 1 : 2);
}

static const loop *channels_of(const axis_job *job)
{
    return &job->around[job->around_count - 1];
}

/* The widest that can transpose so few channels without moving each number alone. NULL if there is none. */
static const kernel_set *transposing_kernels(const problem *p, const isa *set, const axis_job *job, side s)
{
    for (; set; set = isa_narrower(set)) {
        const kernel_set *k = set->kernels[p->precision];

        if ((is_real(job, s) ? 2 * k->chunk_lanes : s == FROM ? k->chunk_lanes : k->lanes) <= channels_of(job)->count)
            return k;
    }
    return NULL;
}

static int64_t row_bytes(const problem *p, const axis_job *job)
{
    const int64_t bytes = (complex_length(job) + 1) * 2 * (int64_t)precision_bytes(p->precision);

    return (divide_up(bytes, CACHE_LINE_BYTES) | 1) * CACHE_LINE_BYTES;
}

bool separates_channels(const problem *p, const isa *widest, const axis_job *job)
{
    if (job->kind == BRIM_R2R || is_odd_real(job) || job->low_memory || job->around_count == 0 ||
        complex_length(job) <= MAX_TILE_LENGTH || channels_of(job)->count > MOST_CHANNELS ||
        row_bytes(p, job) > CPU_SPARE_BYTES / 2 || array_is_split(&p->in) || array_is_split(&p->out))
        return false;
    for (side s = FROM; s < SIDE_COUNT; s++)
        if (job->view[s].steps || channels_of(job)->stride[s] != number_bytes(p, job, s) ||
            !transposing_kernels(p, widest, job, s))
            return false;
    return true;
}

/* Between the array on side `s` and the rows of `separate`. Its lanes run along the lines, and its elements across. */
static void add_transposition(schedule *all, const problem *p, const isa *widest, const axis_job *job, side s,
                              const axis_job *separate)
{
    const side other = s == FROM ? TO : FROM;
    const axis_method along = {WITHIN_LINE, .kernels = transposing_kernels(p, widest, job, s)};
    const ptrdiff_t unit = number_bytes(p, job, s);
    axis_job outer = *job;
    writer w = {all, &outer, &along, along.kernels, .first_pass = -1, .shared = s == FROM ? 0 : separate->fixed};
    loop line = {is_real(job, s) || job->kind == BRIM_C2C ? job->n : job->n / 2 + 1, .axis = job->axis};

    outer.view[other] = separate->view[other];
    outer.around_count--;
    for (int i = 0; i < job->around_count; i++)
        outer.around[i].stride[other] = separate->around[i].stride[other];
    line.stride[s] = job->view[s].stride / (is_real(job, s) ? 2 : 1);
    line.stride[other] = unit;

    pass *made = begin_pass(&w, PASS_CHANNELS, &outer.view[FROM], &outer.view[TO]);

    made->unit = unit;
    made->vector_lanes = (int)(vector_bytes(w.kernels) / unit);
    made->elements = outer.around[outer.around_count];
    made->endpoint[s].staged = false;
    made->endpoint[s].layout = LAYOUT_ROWS;
    add_tile_loop(made, line, CHANNEL_TILE_BYTES / vector_bytes(w.kernels) / made->elements.count);
    guess_cycles(&w, made);
}

brim_status add_separated_channels(schedule *s, const problem *p, const isa *widest, const axis_job *job)
{
    const ptrdiff_t unit = 2 * (ptrdiff_t)precision_bytes(p->precision);
    axis_job separate = *job;

    separate.fixed = separate.joined = job->around_count - 1;
    separate.from_is_spare = separate.to_is_spare = true;
    for (side end = FROM; end < SIDE_COUNT; end++) {
        separate.view[end] = (view){BUFFER_ITEM, .stride = unit, .index_stride = 1, .packed = true, .unit = unit};
        for (int i = 0; i < job->around_count; i++)
            separate.around[i].stride[end] = i < separate.fixed ? 0 : row_bytes(p, job);
    }
    s->item_bytes = (size_t)(channels_of(job)->count * row_bytes(p, job));

    const axis_method method = choose_method(&separate, widest, p->precision);

    TRY(make_room_for_passes(s, 1));
    add_transposition(s, p, widest, job, FROM, &separate);
    TRY(add_axis_passes(s, &separate, &method));
    TRY(make_room_for_passes(s, 1));
    add_transposition(s, p, widest, job, TO, &separate);
    return BRIM_OK;
}
