/* A complex transform as a pass for each factor of its length. Within a line this is the four-step method: the first
 * pass ends with twiddles and the only transposition. */
#include "cpu/plan/writer.h"

#include "cpu/plan/register_steps.h"

#include <string.h>

/* Rows at a multiple of this distance would crowd into a few of a cache's sets. */
enum { CROWDED_PITCH = 512 };

/* Between the elements that butterflies reach where they lie. */
static ptrdiff_t butterfly_stride(const pass *p, side s)
{
    const bool reached = !p->endpoint[s].staged && !p->endpoint[s].woven && p->endpoint[s].layout != LAYOUT_ROWS &&
                         !(s == TO && p->transposed);

    return reached ? p->elements.stride[s] : 0;
}

/* Where a transform lies between its passes. The index of factor i moves by stride[i]. */
typedef struct intermediate {
    view view;
    ptrdiff_t stride[MAX_FACTORS];
} intermediate;

static bool keeps_half(const writer *w)
{
    return is_odd_real(w->job) && !w->method->keeps_all_bins;
}

static int64_t factor_points(const writer *w, int which, bool transformed)
{
    const int64_t length = w->method->factors.length[which];

    return keeps_half(w) && which == 0 && transformed ? length / 2 + 1 : length;
}

static int64_t factors_product(const factorization *f, int first, int end)
{
    int64_t product = 1;

    for (int i = first; i < end; i++)
        product *= f->length[i];
    return product;
}

static ptrdiff_t uncrowded(ptrdiff_t pitch, const kernel_set *kernels)
{
    return pitch % CROWDED_PITCH == 0 ? pitch + max64(vector_bytes(kernels), CACHE_LINE_BYTES) : pitch;
}

/* The later passes then work in place, which spares the cache a third array but leaves no way to pad their runs. That
 * matters for a ragged line, and for one that comes from afar but could then stay near. */
static bool can_work_in_destination(const writer *w, const view *from, const view *to, int64_t bytes)
{
    const costs *k = costs_of(w->kernels);
    const bool ragged = w->method->factors.length[0] % w->kernels->lanes != 0;
    const bool is_dense = w->method->factors.length[0] * complex_bytes(w->kernels) <= k->resident_run_bytes;
    const bool passing = w->job->reach > k->unhinted_bytes && bytes > k->short_line_bytes;
    const bool is_from_memory = w->job->reach > 4 * k->shared_cache_bytes;

    if (to->steps || to->symmetry != SYMMETRY_NONE || share_memory(w, from, to))
        return false;
    if (w->method->vectorization == ACROSS_LINES)
        return has_lanes_in_destination(w);
    if (w->job->small_tiles)
        return true;
    if (!is_contiguous(to))
        return bytes >= CPU_SPARE_BYTES;
    if (bytes > max64(k->buffered_line_bytes, is_from_memory && !w->job->low_memory ? k->passing_line_bytes : 0))
        return true;
    return !ragged && !passing &&
           (is_dense || bytes <= k->resident_line_bytes || w->job->reach > k->buffered_array_bytes);
}

static intermediate halfcomplex_intermediate(writer *w, const view *from, const view *to)
{
    const factorization *f = &w->method->factors;
    intermediate middle = {*to, {0}};

    if (share_memory(w, from, to)) {
        middle.view = new_line(w, (w->job->n / 2 + 1) * complex_bytes(w->kernels));
        middle.view.symmetry = SYMMETRY_HERMITIAN;
    }
    for (int i = 0; i < f->count; i++)
        middle.stride[i] = middle.view.stride * factors_product(f, 0, i);
    return middle;
}

static intermediate choose_intermediate(writer *w, const view *from, const view *to)
{
    const factorization *f = &w->method->factors;
    const int64_t bytes = factors_product(f, 0, f->count) * complex_bytes(w->kernels);
    const bool across_lines = w->method->vectorization == ACROSS_LINES;
    view bare = *to;

    if (w->job->to_is_spare)
        bare = without_steps(bare);

    const bool resident = can_work_in_destination(w, from, &bare, bytes);
    const bool padded = !resident && (across_lines || bytes < CPU_SPARE_BYTES);
    intermediate middle = {bare, {resident ? to->stride : complex_bytes(w->kernels)}};

    if (across_lines && !resident)
        middle.stride[0] =
            vector_bytes(w->kernels) * min64(w->tile_vectors + 1, divide_up(w->lanes.count, w->kernels->lanes));
    for (int i = 1; i < f->count; i++) {
        middle.stride[i] = middle.stride[i - 1] * factor_points(w, i - 1, true);
        if (padded && (across_lines || i == f->count - 1 || middle.stride[i] % vector_bytes(w->kernels) != 0))
            middle.stride[i] = uncrowded(round_up(middle.stride[i], vector_bytes(w->kernels)), w->kernels);
    }
    if (resident)
        return middle;
    if (w->middle_offset >= 0)
        w->line_bytes = w->middle_offset;
    middle.view = new_line(w, middle.stride[f->count - 1] * f->length[f->count - 1]);
    middle.view.padded = padded;
    w->middle_offset = middle.view.offset;
    return middle;
}

/* Factor `i` as a loop of the pass that transforms factor `current`. The first pass reads the input's order, where the
 * first factor varies slowest, and leaves the output's, where it varies fastest. */
static loop factor_loop(const writer *w, int i, int current, const view *from, const view *to,
                        const intermediate *middle)
{
    const factorization *f = &w->method->factors;
    const int64_t in_weight = factors_product(f, i + 1, f->count);
    const int64_t out_weight = factors_product(f, 0, i);

    return (loop){
        .count = factor_points(w, i, i < current),
        .stride = {current == 0 ? from->stride * in_weight : middle->stride[i],
                   current == f->count - 1 ? to->stride * out_weight : middle->stride[i]},
        .axis = w->job->axis,
        .index_stride = {from->index_stride * in_weight, to->index_stride * out_weight},
        .exponent = i > current ? in_weight : 0,
    };
}

/* Within a line, the finished factors give a later pass its lanes, as far as each continues the one before. */
static bool extends_lanes(const writer *w, loop *lanes, const loop *next)
{
    for (side s = FROM; s < SIDE_COUNT; s++)
        if (next->stride[s] != lanes->count * lanes->stride[s] || keeps_half(w))
            return false;
    lanes->count *= next->count;
    return true;
}

static void add_lanes_of_lines(const writer *w, pass *p)
{
    add_tile_loop(p, loop_for_pass(w, p, &w->lanes), w->tile_vectors);
    if (is_even_real(w->job))
        p->real_processing = w->job->kind == BRIM_R2C ? REAL_POSTPROCESS : REAL_PREPROCESS;
    p->stored += p->real_processing == REAL_POSTPROCESS;
    p->loaded += p->real_processing == REAL_PREPROCESS;
}

/* Even a short line may come from afar, and then unaligned runs of one vector would fetch each cache line twice. */
static int64_t vectors_within_line(const writer *w, const loop *along)
{
    const int64_t elements = along->count;
    const factorization *f = &w->method->factors;
    const costs *k = costs_of(w->kernels);
    const bool long_line = is_long_line(w->kernels, factors_product(f, 0, f->count));
    const int64_t run_bytes =
        is_far(w->job, w->kernels) ? min64(k->short_line_run_bytes, k->short_line_tile_bytes / elements) : 0;

    int64_t vectors = max64(choose_tile_vectors(w->kernels, elements, long_line), run_bytes / vector_bytes(w->kernels));

    for (side s = FROM; s < SIDE_COUNT; s++)
        vectors = max64(vectors, least_tile_vectors(w->kernels, elements, along->stride[s]));
    return vectors;
}

/* They take no scratch, so nothing but prefetching and threads gains from narrow ones. */
static void widen_direct_tiles(pass *p)
{
    const int64_t vectors = costs_of(p->kernels)->direct_tile_bytes / p->elements.count / CACHE_LINE_BYTES *
                            CACHE_LINE_BYTES / vector_bytes(p->kernels);

    resize_tiles(p, max64(p->tile_vectors, vectors));
}

static radix_sequence lone_stage(const kernel_set *kernels, int radix)
{
    const codelet *c = codelet_of(kernels, radix);

    return (radix_sequence){1, {{BY_CODELET, radix, c, 0}}, .cost = codelet_cost(kernels, c)};
}

static radix_sequence radices_for(const pass *p, ptrdiff_t out_stride)
{
    return choose_radices(
        p->kernels, (int)p->elements.count,
        (tile_ends){butterfly_stride(p, FROM), out_stride, p->tile_vectors * vector_bytes(p->kernels), p->period != 0});
}

/* Butterflies that store powers reach the output, although its steps have it marked as staged so far. */
static radix_sequence choose_stages(const pass *p, bool may_square)
{
    if (p->endpoint[FROM].step != STEP_NONE)
        return lone_stage(p->kernels, (int)p->elements.count);
    if (may_square) {
        const radix_sequence r = radices_for(p, p->elements.stride[TO]);

        if (squaring_kernel(&r))
            return r;
    }
    return radices_for(p, butterfly_stride(p, TO));
}

/* Of a line's last pass. One that works in place has just loaded those cache lines. */
static bool has_cold_stores(const writer *w, const pass *p)
{
    const costs *k = costs_of(w->kernels);

    return !p->in_place && !p->endpoint[TO].staged && p->lanes.count % p->vector_lanes == 0 &&
           complex_length(w->job) * p->unit > max64(k->warm_line_bytes, k->resident_line_bytes);
}

static pass *add_factor_pass(writer *w, int current, const view *from, const view *to, const intermediate *middle)
{
    const factorization *f = &w->method->factors;
    const bool last = current == f->count - 1;
    const bool across_lines = w->method->vectorization == ACROSS_LINES;
    const int lane_factor = current == 0 ? f->count - 1 : 0;
    pass *p = begin_pass(w, PASS_BUTTERFLIES, current == 0 ? from : &middle->view, last ? to : &middle->view);

    p->elements = factor_loop(w, current, current, from, to, middle);
    p->loaded = p->elements.count;
    p->stored = factor_points(w, current, true);

    p->period = last ? w->job->period : factors_product(f, current, f->count);
    p->transposed = !across_lines && current == 0;
    if (across_lines)
        add_lanes_of_lines(w, p);

    loop lanes = factor_loop(w, lane_factor, current, from, to, middle);

    for (int depth = 0; depth < f->count; depth++) {
        const int i = across_lines && current > 0 ? f->count - 1 - depth : depth; /* the next tile is the nearest */
        const loop l = factor_loop(w, i, current, from, to, middle);
        const bool is_in_lanes = !across_lines && (i == lane_factor || (i < current && extends_lanes(w, &lanes, &l)));

        if (i != current && !is_in_lanes)
            p->loops[p->loop_count++] = l;
    }
    if (!across_lines)
        add_tile_loop(p, lanes, w->job->small_tiles ? 1 : vectors_within_line(w, &p->elements));
    if (is_halfcomplex(w->job, w->method)) {
        p->endpoint[FROM].halfcomplex = current > 0 ? factors_product(f, 0, current) : 0;
        p->endpoint[TO].halfcomplex = factors_product(f, 0, current + 1);
        memcpy(p->factor_lengths, f->length, sizeof p->factor_lengths);
    }
    for (side s = FROM; s < SIDE_COUNT; s++) {
        if (s == FROM && current == 0 && f->loads) {
            take_step(p, FROM, from->step);
        } else if (has_odd_rows(w->job, w->method, s)) {
            lay_out_rows(p, s, &w->job->view[s]);
        } else {
            lay_out_endpoint(p, s);
        }
    }
    p->endpoint[w->job->period ? TO : FROM].woven = w->job->woven;
    p->radices = choose_stages(p, last && to->step == STEP_POWER && p->endpoint[TO].layout == LAYOUT_RUNS);
    if (last && !across_lines && to->step == STEP_POWER)
        square_in_butterflies(p);
    p->endpoint[TO].cold = last && !across_lines && has_cold_stores(w, p);
    p->whole_table = p->transposed && has_whole_table(w->kernels, p->period, f->count);
    if (is_direct(p) && w->job->reach <= costs_of(w->kernels)->direct_array_bytes && (!across_lines || f->count == 1))
        widen_direct_tiles(p);
    guess_cycles(w, p);
    return p;
}

/* Between two buffers it would have to prefetch both arrays for the passes around it, and can name only one. A sweep
 * of factors sees to its own. */
static bool takes_whole_line(const writer *w, const view *from, const view *to)
{
    const factorization *f = &w->method->factors;
    const bool is_inside = from->buffer == BUFFER_LINE && to->buffer == BUFFER_LINE && !w->job->view[FROM].needs_index;

    return f->whole_line && (is_contiguous(from) || f->loads) && (is_contiguous(to) || step_along(to) == STEP_POWER) &&
           !(is_inside && w->job->reach > costs_of(w->kernels)->unhinted_bytes);
}

/* The first factor's pass, which goes on to the second. */
static void add_whole_line(writer *w, const view *from, const view *to, int sign)
{
    const int radix = (int)w->method->factors.length[0];
    const intermediate middle = {*to, {to->stride, radix * to->stride}};
    pass *p = add_factor_pass(w, 0, from, to, &middle);

    p->sign = sign;
    p->whole_line = p->whole_table = true;
    p->radices = lone_stage(w->kernels, radix);
    p->radices.cost = w->method->factors.cost;
    if (to->step == STEP_POWER)
        take_step(p, TO, STEP_POWER);
    guess_cycles(w, p);
}

void add_transform(writer *w, const view *from, const view *to, int sign)
{
    const factorization *f = &w->method->factors;
    view target = *to;
    intermediate middle = {0};

    if (takes_whole_line(w, from, to)) {
        add_whole_line(w, from, to, sign);
        return;
    }
    if (f->count > 1 && factor_points(w, 0, true) != f->length[0] && target.symmetry == SYMMETRY_NONE)
        target.symmetry = SYMMETRY_HERMITIAN;
    if (f->count > 1)
        middle = is_halfcomplex(w->job, w->method) ? halfcomplex_intermediate(w, from, &target)
                                                   : choose_intermediate(w, from, &target);
    for (int i = 0; i < f->count; i++) {
        pass *p = add_factor_pass(w, i, from, &target, &middle);

        if (i == 1 && p[-1].transposed && first_negative_output(p - 1) < p[-1].stored)
            p->first_negative_lane = first_negative_output(p - 1);
        p->sign = sign;
    }
}
