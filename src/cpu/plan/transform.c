/* A complex transform as a pass for each digit of its length. */
#include "cpu/plan/writer.h"

#include <string.h>

enum {
    /* Rows at a multiple of this distance would crowd into a few of a cache's sets. */
    CROWDED_PITCH = 512,
    /* For a short line from afar: longer runs waste less of each cache line, and smaller tiles stay nearer. */
    SHORT_LINE_RUN_BYTES = 256,
    SHORT_LINE_TILE_BYTES = 32 << 10,
};

static void choose_layout(pass *p, side s)
{
    const ptrdiff_t unit = complex_bytes(p->kernels);
    const bool single = (s == FROM ? p->loaded : p->stored) == 1;
    const bool lanes_nearer =
        stages_along_lanes(p->elements.count, &p->lanes, p->lanes.stride[s], p->elements.stride[s]);
    const bool may_run = p->lanes.count > 1 && !(s == TO && p->turned);
    port *at = &p->port[s];

    if (at->layout == LAYOUT_PADDED)
        return;
    if (!at->staged && may_run && p->lanes.stride[s] == unit) {
        at->layout = LAYOUT_RUNS;
    } else if (!at->staged && (single || p->elements.stride[s] == unit)) {
        at->layout = LAYOUT_ROWS;
    } else {
        at->layout = may_run && lanes_nearer ? LAYOUT_RUNS : LAYOUT_ROWS;
        at->staged = true;
    }
}

/* Between the elements that butterflies reach where they lie. */
static ptrdiff_t leg_stride(const pass *p, side s)
{
    const bool reached = !p->port[s].staged && p->port[s].layout != LAYOUT_ROWS && !(s == TO && p->period);

    return reached ? p->elements.stride[s] : 0;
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
    return pitch % CROWDED_PITCH == 0 ? pitch + max64(vector_bytes(kernels), CACHE_LINE_BYTES) : pitch;
}

/* The later passes then work in place, which spares the cache a third array but leaves no way to pad their runs. That
 * matters for a ragged line, and for one that comes from afar but could then stay near. */
static bool can_stop_at_destination(const writer *w, const view *from, const view *to, int64_t bytes)
{
    const costs *k = costs_of(w->kernels);
    const bool ragged = w->method->digits.length[0] % w->kernels->lanes != 0;
    const bool passing = w->job->reach > k->unhinted_bytes && bytes > SHORT_LINE_BYTES;

    if (w->method->way == WAY_ACROSS || to->steps || to->symmetry != SYMMETRY_NONE || share_memory(w, from, to))
        return false;
    if (!is_contiguous(to))
        return bytes >= CPU_SPARE_BYTES;
    return bytes > k->near_line_bytes || (bytes <= k->resident_line_bytes && !ragged && !passing);
}

static stopover folded_stopover(writer *w, const view *from, const view *to)
{
    const digits *d = &w->method->digits;
    stopover via = {*to, {0}};

    if (share_memory(w, from, to)) {
        via.view = new_line(w, (w->job->n / 2 + 1) * complex_bytes(w->kernels));
        via.view.symmetry = SYMMETRY_MIRROR;
    }
    for (int i = 0; i < d->count; i++)
        via.stride[i] = via.view.stride * digits_product(d, 0, i);
    return via;
}

static stopover choose_stopover(writer *w, const view *from, const view *to)
{
    const digits *d = &w->method->digits;
    const int64_t bytes = digits_product(d, 0, d->count) * complex_bytes(w->kernels);
    const bool across = w->method->way == WAY_ACROSS;
    const bool resident = can_stop_at_destination(w, from, to, bytes);
    const bool padded = !resident && (across || bytes < CPU_SPARE_BYTES);
    stopover via = {*to, {resident ? to->stride : complex_bytes(w->kernels)}};

    if (across)
        via.stride[0] =
            vector_bytes(w->kernels) * min64(w->tile_vectors + 1, divide_up(w->lanes.count, w->kernels->lanes));
    for (int i = 1; i < d->count; i++) {
        via.stride[i] = via.stride[i - 1] * digit_count(w, i - 1, true);
        if (padded)
            via.stride[i] = uncrowded(round_up(via.stride[i], vector_bytes(w->kernels)), w->kernels);
    }
    if (resident)
        return via;
    if (w->via_offset >= 0)
        w->line_bytes = w->via_offset;
    via.view = new_line(w, via.stride[d->count - 1] * d->length[d->count - 1]);
    via.view.padded = padded;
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
    add_tile_loop(p, loop_for_pass(w, p, &w->lanes), w->tile_vectors);
    if (is_tangled(w->job))
        p->tangling = w->job->kind == AXIS_FROM_REAL ? TANGLE_FROM_REAL : TANGLE_TO_REAL;
    p->stored += p->tangling == TANGLE_FROM_REAL;
    p->loaded += p->tangling == TANGLE_TO_REAL;
}

/* Even a short line may come from afar, and then unaligned runs of one vector would fetch each cache line twice. */
static int64_t vectors_along(const writer *w, int64_t elements)
{
    const digits *d = &w->method->digits;
    const bool long_line = is_long_line(w->kernels, digits_product(d, 0, d->count));
    const int64_t run_bytes = is_far(w->job) ? min64(SHORT_LINE_RUN_BYTES, SHORT_LINE_TILE_BYTES / elements) : 0;

    return max64(choose_tile_vectors(w->kernels, elements, long_line), run_bytes / vector_bytes(w->kernels));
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

    p->period = last ? w->job->period : digits_product(d, current, d->count);
    p->turned = !across && current == 0;
    if (across)
        add_lanes_across(w, p);
    for (int i = 0; i < d->count; i++)
        if (i != current && (across || i != lane_digit))
            p->loops[p->loop_count++] = digit_loop(w, i, current, from, to, via);
    if (!across)
        add_tile_loop(p, digit_loop(w, lane_digit, current, from, to, via), vectors_along(w, p->elements.count));
    if (is_folded(w->job, w->method)) {
        p->port[FROM].folded = current > 0 ? digits_product(d, 0, current) : 0;
        p->port[TO].folded = digits_product(d, 0, current + 1);
        memcpy(p->digit_lengths, d->length, sizeof p->digit_lengths);
    }
    choose_layout(p, FROM);
    choose_layout(p, TO);
    p->recipe = choose_recipe(w->kernels, (int)p->elements.count, (tile_ends){leg_stride(p, FROM), leg_stride(p, TO)});
    p->whole_table = p->turned && has_whole_table(w->kernels, p->period, d->count);
    guess_cycles(w, p);
    return p;
}

void add_transform(writer *w, const view *from, const view *to, int sign)
{
    const digits *d = &w->method->digits;
    view target = *to;
    stopover via = {0};

    if (d->count > 1 && digit_count(w, 0, true) != d->length[0] && target.symmetry == SYMMETRY_NONE)
        target.symmetry = SYMMETRY_MIRROR;
    if (d->count > 1)
        via = is_folded(w->job, w->method) ? folded_stopover(w, from, &target) : choose_stopover(w, from, &target);
    for (int i = 0; i < d->count; i++)
        add_digit_pass(w, i, from, &target, &via)->sign = sign;
}
