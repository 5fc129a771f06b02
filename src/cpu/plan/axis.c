/* Writes down the passes of one axis. */
#include "cpu/plan/axis.h"

#include "core/memory.h"

enum {
    /* Two transforms and the five passes along a line that can surround them. */
    MAX_AXIS_PASSES = 2 * MAX_DIGITS + 6,
    /* What a pass along a line takes at once: its table for a real transform is this long too. */
    LINE_TILE_BYTES = 32 << 10,
    /* From this size on, a line is better kept in its destination between passes than in a third array. */
    RESIDENT_LINE_BYTES = 2 << 20,
    /* Up to this size, two lines in and two lines out fit the second cache level. */
    SHORT_LINE_BYTES = 128 << 10,
    /* Rows at a multiple of this distance would crowd into a few of a cache's sets. */
    CROWDED_PITCH = 512,
    /* A guess, for each pair, at any move but butterflies. */
    MOVE_CYCLES = 4,
};

typedef struct writer {
    schedule *schedule;
    const axis_job *job;
    const axis_method *method;
    const kernel_set *kernels;
    int first_pass;
    int shared;         /* loops around all of the axis's passes */
    loop lanes;         /* WAY_ACROSS */
    int64_t tile_pairs; /* likewise */
    ptrdiff_t line_bytes;
    ptrdiff_t via_offset; /* -1 until some transform has needed room between its passes */
} writer;

static view new_line(writer *w, int64_t bytes)
{
    const ptrdiff_t unit = complex_bytes(w->kernels);
    const view line = {.buffer = BUFFER_LINE, .offset = w->line_bytes, .stride = unit, .packed = true, .unit = unit};

    w->line_bytes += round_up(bytes, pair_bytes(w->kernels));
    return line;
}

static bool is_contiguous(const view *v)
{
    return is_plain(v) && v->stride == v->unit;
}

static bool share_memory(const writer *w, const view *a, const view *b)
{
    if (a->buffer == BUFFER_LINE || b->buffer == BUFFER_LINE)
        return a->buffer == b->buffer && a->offset == b->offset;
    return a->buffer == b->buffer || w->job->in_place;
}

/* One of the job's loops, as it moves through the buffers that `p` uses. */
static loop loop_for_pass(const writer *w, const pass *p, const loop *l)
{
    loop result = *l;

    for (side s = FROM; s < SIDE_COUNT; s++) {
        const buffer used = p->port[s].buffer;

        result.stride[s] = used == BUFFER_LINE ? 0 : l->stride[used == w->job->view[FROM].buffer ? FROM : TO];
    }
    return result;
}

static pass *begin_pass(writer *w, pass_kind kind, const view *from, const view *to)
{
    const view *views[] = {from, to};
    const bool first = w->schedule->pass_count == w->first_pass;
    pass *p = &w->schedule->passes[w->schedule->pass_count++];

    *p = (pass){.kind = kind, .kernels = w->kernels, .sign = w->job->sign, .scale = 1, .loaded = 1, .stored = 1};
    p->elements = (loop){.count = 1, .axis = NO_AXIS};
    p->in_place = share_memory(w, from, to);
    p->joined = first ? w->job->joined : w->shared;
    for (side s = FROM; s < SIDE_COUNT; s++)
        p->port[s] = (port){.buffer = views[s]->buffer,
                            .offset = views[s]->offset,
                            .staged = !is_plain(views[s]),
                            .layout = views[s]->unzipped ? LAYOUT_UNZIPPED : LAYOUT_ZIPPED,
                            .steps = views[s]->steps,
                            .symmetry = views[s]->symmetry,
                            .mirror_stride = views[s]->stride,
                            .mirror_period = w->method->way == WAY_BLUESTEIN ? w->job->n : w->method->digits.length[0]};
    for (int i = 0; i < w->job->around_count; i++)
        if (w->method->way != WAY_ACROSS || i != w->method->lane_loop)
            p->loops[p->loop_count++] = loop_for_pass(w, p, &w->job->around[i]);
    return p;
}

static void add_tile_loop(pass *p, loop lanes, int64_t tile_pairs)
{
    loop *tiles = &p->loops[p->loop_count];

    p->tile_loop = p->loop_count++;
    p->lanes = *tiles = lanes;
    p->tile_pairs = min64(tile_pairs, divide_up(lanes.count, p->kernels->lanes));
    tiles->over_tiles = true;
    tiles->count = tile_count(p, lanes.count);
    tiles->exponent *= tile_lanes(p);
    for (side s = FROM; s < SIDE_COUNT; s++) {
        tiles->stride[s] *= tile_lanes(p);
        tiles->step[s] *= tile_lanes(p);
    }
}

/* For deciding what is worth a thread. */
static void guess_cycles(const writer *w, pass *p)
{
    const int moves = (p->period != 0) + (p->port[FROM].layout == LAYOUT_ROWS) + (p->port[TO].layout == LAYOUT_ROWS) +
                      p->port[FROM].staged + p->port[TO].staged + w->job->far;

    p->tile_cycles = (p->recipe.cost + MOVE_CYCLES * (1 + moves)) * (double)(p->elements.count * p->tile_pairs);
}

static pass *add_line_pass(writer *w, pass_kind kind, const view *from, const view *to, int64_t count)
{
    pass *p = begin_pass(w, kind, from, to);
    const loop line = {count, {from->stride, to->stride}, w->job->axis, .step = {from->step, to->step}};

    add_tile_loop(p, line, LINE_TILE_BYTES / pair_bytes(w->kernels));
    p->port[FROM].staged = !is_contiguous(from);
    guess_cycles(w, p);
    return p;
}

static void choose_layout(pass *p, side s)
{
    const ptrdiff_t unit = complex_bytes(p->kernels);
    const bool single = (s == FROM ? p->loaded : p->stored) == 1;
    const bool lanes_nearer =
        stages_along_lanes(p->elements.count, &p->lanes, p->lanes.stride[s], p->elements.stride[s]);
    const bool may_zip = p->lanes.count > 1 && !(s == TO && p->turned);
    port *at = &p->port[s];

    if (at->layout == LAYOUT_UNZIPPED)
        return;
    if (!at->staged && may_zip && p->lanes.stride[s] == unit) {
        at->layout = LAYOUT_ZIPPED;
    } else if (!at->staged && (single || p->elements.stride[s] == unit)) {
        at->layout = LAYOUT_ROWS;
    } else {
        at->layout = may_zip && lanes_nearer ? LAYOUT_ZIPPED : LAYOUT_ROWS;
        at->staged = true;
    }
}

/* Where a transform of several digits lies between its passes. Digit i of the output moves by stride[i]. */
typedef struct stopover {
    view view;
    ptrdiff_t stride[MAX_DIGITS];
} stopover;

static int64_t digit_count(const writer *w, int digit, bool transformed)
{
    const int64_t length = w->method->digits.length[digit];
    const bool halved = is_odd_real(w->job) && w->method->way != WAY_BLUESTEIN && digit == 0 && transformed;

    return halved ? length / 2 + 1 : length;
}

static int64_t digits_product(const digits *d, int first, int end)
{
    int64_t product = 1;

    for (int i = first; i < end; i++)
        product *= d->length[i];
    return product;
}

static ptrdiff_t uncrowded(ptrdiff_t pitch, const kernel_set *kernels)
{
    return pitch % CROWDED_PITCH == 0 ? pitch + max64(pair_bytes(kernels), CACHE_LINE_BYTES) : pitch;
}

static bool can_stop_at_destination(const writer *w, const view *from, const view *to, int64_t bytes)
{
    if (w->method->way == WAY_ACROSS || to->steps || to->symmetry != SYMMETRY_NONE || share_memory(w, from, to))
        return false;
    return bytes >= (is_contiguous(to) ? RESIDENT_LINE_BYTES : SPARE_BYTES);
}

static stopover choose_stopover(writer *w, const view *from, const view *to)
{
    const digits *d = &w->method->digits;
    const int64_t bytes = digits_product(d, 0, d->count) * complex_bytes(w->kernels);
    const bool across = w->method->way == WAY_ACROSS;
    const bool resident = can_stop_at_destination(w, from, to, bytes);
    const bool padded = !resident && (across || bytes < SPARE_BYTES);
    stopover via = {*to, {resident ? to->stride : complex_bytes(w->kernels)}};

    if (across)
        via.stride[0] = pair_bytes(w->kernels) * min64(w->tile_pairs + 1, divide_up(w->lanes.count, w->kernels->lanes));
    for (int i = 1; i < d->count; i++) {
        via.stride[i] = via.stride[i - 1] * digit_count(w, i - 1, true);
        if (padded)
            via.stride[i] = uncrowded(round_up(via.stride[i], pair_bytes(w->kernels)), w->kernels);
    }
    if (resident)
        return via;
    if (w->via_offset >= 0)
        w->line_bytes = w->via_offset;
    via.view = new_line(w, via.stride[d->count - 1] * d->length[d->count - 1]);
    via.view.unzipped = padded;
    w->via_offset = via.view.offset;
    return via;
}

/* Digit `i` as a loop of the pass that transforms digit `current`. The first pass reads the digits in the input's
 * order, most significant first, and leaves them in the output's, where they stay. */
static loop digit_loop(const writer *w, int i, int current, const view *from, const view *to, const stopover *via)
{
    const digits *d = &w->method->digits;
    const int64_t in_weight = digits_product(d, i + 1, d->count);
    const int64_t out_weight = digits_product(d, 0, i);

    return (loop){
        .count = digit_count(w, i, i < current),
        .stride = {current == 0 ? from->stride * in_weight : via->stride[i],
                   current == d->count - 1 ? to->stride * out_weight : via->stride[i]},
        .axis = w->job->axis,
        .step = {from->step * in_weight, to->step * out_weight},
        .exponent = i > current ? in_weight : 0,
    };
}

static void add_lanes_across(const writer *w, pass *p)
{
    add_tile_loop(p, loop_for_pass(w, p, &w->lanes), w->tile_pairs);
    if (is_tangled(w->job)) {
        p->tangling = w->job->kind == AXIS_FROM_REAL ? TANGLE_FROM_REAL : TANGLE_TO_REAL;
        *(p->tangling == TANGLE_FROM_REAL ? &p->stored : &p->loaded) += 1;
    }
}

static pass *add_digit_pass(writer *w, int current, const view *from, const view *to, const stopover *via)
{
    const digits *d = &w->method->digits;
    const bool last = current == d->count - 1;
    const bool across = w->method->way == WAY_ACROSS;
    const int lane_digit = current == 0 ? d->count - 1 : 0;
    pass *p = begin_pass(w, PASS_BUTTERFLIES, current == 0 ? from : &via->view, last ? to : &via->view);

    p->elements = digit_loop(w, current, current, from, to, via);
    p->loaded = p->elements.count;
    p->stored = digit_count(w, current, true);
    p->recipe = choose_recipe(w->kernels, (int)p->elements.count);
    p->period = last ? w->job->period : digits_product(d, current, d->count);
    p->turned = !across && current == 0;
    if (across)
        add_lanes_across(w, p);
    for (int i = 0; i < d->count; i++)
        if (i != current && (across || i != lane_digit))
            p->loops[p->loop_count++] = digit_loop(w, i, current, from, to, via);
    if (!across) {
        const bool far = digits_product(d, 0, d->count) * complex_bytes(w->kernels) > SECOND_CACHE_BYTES;

        add_tile_loop(p, digit_loop(w, lane_digit, current, from, to, via),
                      choose_tile_pairs(w->kernels, p->elements.count, far));
    }
    choose_layout(p, FROM);
    choose_layout(p, TO);
    guess_cycles(w, p);
    return p;
}

static void add_transform(writer *w, const view *from, const view *to, int sign)
{
    const digits *d = &w->method->digits;
    view target = *to;
    stopover via = {0};

    if (d->count > 1 && digit_count(w, 0, true) != d->length[0] && target.symmetry == SYMMETRY_NONE)
        target.symmetry = SYMMETRY_MIRROR;
    if (d->count > 1)
        via = choose_stopover(w, from, &target);
    for (int i = 0; i < d->count; i++)
        add_digit_pass(w, i, from, &target, &via)->sign = sign;
}

/* `from` if kernels can use it as a line; otherwise `line`, after a copy to there. */
static view loaded_line(writer *w, const view *from, const view *line, int64_t count)
{
    if (is_contiguous(from))
        return *from;
    add_line_pass(w, PASS_COPY, from, line, count);
    return *line;
}

static void add_bluestein_product(writer *w, pass_kind kind, const view *from, const view *to, int64_t count)
{
    pass *p = add_line_pass(w, kind, from, to, count);

    p->period = complex_length(w->job);
    p->valid = kind == PASS_CHIRP ? min64(count, p->period) : count;
}

static void add_bluestein(writer *w, const view *from, const view *to)
{
    const int64_t n = complex_length(w->job);
    const int64_t padded = w->method->padded;
    const int64_t kept = is_odd_real(w->job) ? n / 2 + 1 : n;
    const view line = new_line(w, padded * complex_bytes(w->kernels));
    const view source = loaded_line(w, from, &line, n);

    add_bluestein_product(w, PASS_CHIRP, &source, &line, padded);
    add_transform(w, &line, &line, -1);
    add_bluestein_product(w, PASS_CONVOLVE, &line, &line, padded);
    add_transform(w, &line, &line, 1);
    add_bluestein_product(w, PASS_CHIRP, &line, is_contiguous(to) ? to : &line, kept);
    if (!is_contiguous(to))
        add_line_pass(w, PASS_COPY, &line, to, kept);
}

static void add_complex(writer *w, const view *from, const view *to)
{
    if (w->method->way == WAY_BLUESTEIN)
        add_bluestein(w, from, to);
    else
        add_transform(w, from, to, w->job->sign);
}

/* Its lanes are the bins from 1 to the middle, and its kernel finds them from the start of the line. */
static void add_tangle(writer *w, const view *from, const view *to, tangling direction)
{
    pass *p = add_line_pass(w, PASS_TANGLE, from, to, w->job->n / 4);

    p->tangling = direction;
    p->period = w->job->n;
    p->loops[p->tile_loop].stride[FROM] = p->loops[p->tile_loop].stride[TO] = 0;
}

/* Lines of bins are seldom aligned, so a short one is written only once. */
static void add_from_real(writer *w, const view *from, const view *to)
{
    const int64_t bins = w->job->n / 2 + 1;
    const int64_t bytes = bins * complex_bytes(w->kernels);
    const view line = is_contiguous(to) && bytes > SHORT_LINE_BYTES ? *to : new_line(w, bytes);

    add_complex(w, from, &line);
    add_tangle(w, &line, is_contiguous(to) ? to : &line, TANGLE_FROM_REAL);
    if (!is_contiguous(to))
        add_line_pass(w, PASS_COPY, &line, to, bins);
}

static void add_to_real(writer *w, const view *from, const view *to)
{
    const int64_t bins = w->job->n / 2 + 1;
    const bool reuse = is_contiguous(from) && w->job->from_is_spare;
    const view line = reuse ? *from : new_line(w, bins * complex_bytes(w->kernels));
    const view source = loaded_line(w, from, &line, bins);

    add_tangle(w, &source, &line, TANGLE_TO_REAL);
    add_complex(w, &line, to);
}

/* Every pass of the axis takes the same lines at a time. */
static void choose_lanes(writer *w)
{
    const axis_job *job = w->job;
    const digits *d = &w->method->digits;
    const ptrdiff_t unit = complex_bytes(w->kernels);
    const int64_t line_bytes = complex_length(job) * pair_bytes(w->kernels);

    w->lanes = w->method->lane_loop < 0 ? (loop){.count = 1, .axis = NO_AXIS} : job->around[w->method->lane_loop];
    w->shared = job->around_count + (w->method->lane_loop < 0);

    const bool in_columns = abs64(w->lanes.stride[FROM]) <= unit || abs64(w->lanes.stride[TO]) <= unit;

    w->tile_pairs = d->count > 1 ? max64(1, SPARE_BYTES / 8 / line_bytes) : INT64_MAX;
    for (int i = 0; i < d->count; i++)
        w->tile_pairs = min64(w->tile_pairs, choose_tile_pairs(w->kernels, d->length[i], job->far && in_columns));
}

/* The line at one end of the axis, `later` lines from now. */
static void look_ahead(const axis_job *job, pass *p, side end, int later)
{
    const view *v = &job->view[end];
    lookahead *ahead = &p->lookahead;

    if (!is_contiguous(v) || (later && job->around_count == 0))
        return;
    ahead->buffer = v->buffer;
    ahead->offset = later ? job->around[job->around_count - 1].stride[end] : 0;
    ahead->lane_bytes = divide_up(complex_length(job) * v->unit, p->lanes.count);
    for (int i = 0; i < job->around_count; i++)
        ahead->stride[i] = job->around[i].stride[end];
    ahead->stride[p->tile_loop] = ahead->lane_bytes * tile_lanes(p);
}

/* Short lines are fetched whole and in order: the destination during the first pass of butterflies, and the next
 * source during the last. Otherwise each tile fetches the next. */
static void aim_prefetches(const writer *w, pass *first, pass *last)
{
    const axis_job *job = w->job;

    if (!job->distant)
        return;
    if (w->method->way == WAY_ACROSS || complex_length(job) * complex_bytes(w->kernels) > SHORT_LINE_BYTES) {
        for (pass *p = first; p <= last; p++)
            for (side s = FROM; s < SIDE_COUNT; s++)
                p->port[s].far =
                    !p->port[s].staged && (p->port[s].buffer != BUFFER_LINE || w->line_bytes > SHARED_CACHE_BYTES);
        return;
    }
    while (first->kind != PASS_BUTTERFLIES)
        first++;
    while (last->kind != PASS_BUTTERFLIES)
        last--;
    if (!share_memory(w, &job->view[FROM], &job->view[TO]))
        look_ahead(job, first, TO, 0);
    look_ahead(job, last, FROM, 1);
}

brim_status add_axis_passes(schedule *s, const axis_job *job, const axis_method *method)
{
    writer w = {s, job, method, method->kernels, s->pass_count, job->around_count, .via_offset = -1};
    pass *passes = host_resized(s->passes, (size_t)s->pass_count + MAX_AXIS_PASSES, sizeof(pass));

    if (!passes)
        return BRIM_ERROR_MEMORY;
    s->passes = passes;
    if (method->way == WAY_ACROSS)
        choose_lanes(&w);
    if (method->way == WAY_ACROSS || !is_tangled(job))
        add_complex(&w, &job->view[FROM], &job->view[TO]);
    else if (job->kind == AXIS_FROM_REAL)
        add_from_real(&w, &job->view[FROM], &job->view[TO]);
    else
        add_to_real(&w, &job->view[FROM], &job->view[TO]);
    aim_prefetches(&w, &passes[w.first_pass], &passes[s->pass_count - 1]);
    for (int i = w.first_pass; i < s->pass_count; i++)
        s->passes[i].line_bytes = (size_t)w.line_bytes;
    return BRIM_OK;
}
