/* Surrounds the transform of one axis with the passes that make it real, or a convolution. */
#include "cpu/plan/writer.h"

#include "core/status.h"
#include "cpu/plan/register_steps.h"
#include "cpu/plan/short_rows.h"

/* Two transforms, and the seven passes along a line that can surround them. */
enum { MAX_AXIS_PASSES = 2 * MAX_FACTORS + 7 };

/* The kernel for that end of an odd real line does no steps, so those have a pass and a line of their own. */
static void add_odd_line_with_steps(writer *w, const view *from, const view *to, side end)
{
    const axis_job *job = w->job;
    view array = end == FROM ? *from : *to;
    view plain = new_line(w, (job->n / 2 + 1) * complex_bytes(w->kernels));

    array.of_reals = plain.of_reals = has_reals(job, end);
    array.symmetry = SYMMETRY_NONE;
    plain.stride = plain.unit /= plain.of_reals ? 2 : 1;
    if (end == TO)
        add_odd_line_pass(w, from, &plain, end);
    add_line_pass(w, PASS_COPY, end == FROM ? &array : &plain, end == FROM ? &plain : &array, line_numbers(job, end));
    if (end == FROM)
        add_odd_line_pass(w, &plain, to, end);
}

/* Between that end of the axis and a line of `count` complex numbers. */
static void add_copy(writer *w, const view *from, const view *to, side end, int64_t count)
{
    const view *array = &w->job->view[end];

    if (!has_odd_line(w->job, w->kernels, end) || (array->steps && array->symmetry == SYMMETRY_NONE))
        add_line_pass(w, PASS_COPY, from, to, count);
    else if (array->steps)
        add_odd_line_with_steps(w, from, to, end);
    else
        add_odd_line_pass(w, from, to, end);
}

/* `from` if kernels can use it as a line; otherwise `line`, after a copy to there. */
static view loaded_line(writer *w, const view *from, const view *line, int64_t count)
{
    if (is_contiguous(from))
        return *from;
    add_copy(w, from, line, FROM, count);
    return *line;
}

static pass *add_product(writer *w, multiplier_kind by, const view *from, const view *to, int64_t count, int64_t valid)
{
    pass *p = add_line_pass(w, PASS_MULTIPLY, from, to, count);

    p->multiplier = by;
    p->period = complex_length(w->job);
    p->valid = valid;
    return p;
}

/* The conjugate of a circular convolution of the method's padded length, in place. Its inverse transform is the forward
 * one of conjugates, which needs no tables of its own. */
static void add_convolution(writer *w, const view *line, multiplier_kind spectrum)
{
    schedule *s = w->schedule;
    const int first = s->pass_count;

    add_transform(w, line, line, -1);
    add_product(w, spectrum, line, line, w->method->padded, w->method->padded)->conjugates = true;

    const int second = s->pass_count;

    add_transform(w, line, line, -1);
    for (int i = second; i < s->pass_count; i++)
        s->passes[i].repeats = second - first;
}

static void add_bluestein(writer *w, const view *from, const view *to)
{
    const int64_t n = complex_length(w->job);
    const int64_t padded = w->method->padded;
    const int64_t kept = is_odd_real(w->job) ? n / 2 + 1 : n;
    const view line = new_line(w, padded * complex_bytes(w->kernels));
    const view source = loaded_line(w, from, &line, n);

    add_product(w, BY_CHIRP, &source, &line, padded, n);
    add_convolution(w, &line, BY_CHIRP_SPECTRUM);
    add_product(w, BY_CHIRP, &line, is_contiguous(to) ? to : &line, kept, kept)->conjugates = true;
    if (!is_contiguous(to))
        add_copy(w, &line, to, TO, kept);
}

/* Some store steps need every bin finished first. */
static bool stores_after_transform(const writer *w, const view *to)
{
    if (w->method->vectorization == ACROSS_LINES || !is_converted(to))
        return false;
    return is_halfcomplex(w->job, w->method) || !folds_in_tile(w->job, &w->method->factors) ||
           has_pass_for_steps(w->job, to, TO, w->kernels);
}

static void add_as_complex_line(writer *w, const view *from, const view *to)
{
    const view line = new_line(w, w->job->n * complex_bytes(w->kernels));

    add_copy(w, from, &line, FROM, w->job->n);
    add_transform(w, &line, &line, w->job->sign);
    add_copy(w, &line, to, TO, w->job->n / 2 + 1);
}

/* Only its last pass shows whether a transform can store powers. If not, this takes it back. */
static bool add_squaring_transform(writer *w, const view *from, const view *to)
{
    const factorization *f = &w->method->factors;
    const writer before = *w;
    const int pass_count = w->schedule->pass_count;

    if (w->method->vectorization != WITHIN_LINE || step_along(to) != STEP_POWER ||
        (f->whole_line && !whole_line_can_square(codelet_of(w->kernels, f->length[0]))))
        return false;
    add_transform(w, from, to, w->job->sign);
    if (has_register_step(w->schedule, TO))
        return true;
    *w = before;
    w->schedule->pass_count = pass_count;
    return false;
}

void add_complex_line(writer *w, const view *from, const view *to)
{
    if (w->method->keeps_all_bins) {
        (w->method->vectorization == WITHIN_CONVOLUTION ? add_bluestein : add_as_complex_line)(w, from, to);
        return;
    }

    const int64_t count = is_odd_real(w->job) ? w->job->n / 2 + 1 : complex_length(w->job);
    const int64_t bytes = count * complex_bytes(w->kernels);
    const bool loads_first = w->method->vectorization == WITHIN_LINE && !w->method->factors.loads &&
                             has_pass_for_steps(w->job, from, FROM, w->kernels);
    const view source = loads_first ? new_line(w, bytes) : *from;

    if (loads_first)
        add_line_pass(w, PASS_COPY, from, &source, count);
    if (add_squaring_transform(w, &source, to))
        return;

    const bool stores_after = stores_after_transform(w, to);
    const view bare = without_steps(*to);
    const bool multiplies_in_place = w->job->to_is_spare && is_contiguous(&bare) && !share_memory(w, &source, to);
    view target = !stores_after ? *to : multiplies_in_place ? bare : new_line(w, bytes);

    target.index_stride = to->index_stride;
    target.step = STEP_NONE;
    add_transform(w, &source, &target, w->job->sign);
    if (stores_after)
        add_line_pass(w, PASS_COPY, &target, to, count);
}

/* Its lanes are the bins from 1 to the middle, and its kernel finds them from the start of the line. */
static void add_real_processing(writer *w, const view *from, const view *to, real_processing direction)
{
    pass *p = add_line_pass(w, PASS_REAL, from, to, w->job->n / 4);

    p->real_processing = direction;
    p->period = w->job->n;
    p->endpoint[TO].cold = !p->in_place && complex_length(w->job) * p->unit > costs_of(w->kernels)->warm_line_bytes;
    if (step_along(to) == STEP_POWER)
        take_step(p, TO, STEP_POWER);
    for (side s = FROM; s < SIDE_COUNT; s++)
        p->loops[p->tile_loop].stride[s] = p->loops[p->tile_loop].index_stride[s] = 0;
}

/* The bins as they lie, if that pass can use them there. It can multiply them by one factor as it goes. */
static view usable_bins(const writer *w, const view *bins)
{
    return w->job->only_multiplies_bins ? without_steps(*bins) : *bins;
}

/* Lines of bins are seldom aligned, so a short one is written only once. But a lone line may fit the first cache level
 * only without a buffer, which shows where its stores then wait for the second. */
static bool buffers_bins(const writer *w)
{
    const costs *k = costs_of(w->kernels);
    const int64_t bytes = complex_length(w->job) * complex_bytes(w->kernels);

    if (w->job->around_count == 0 && bytes > k->warm_line_bytes && bytes <= k->resident_line_bytes)
        return false;
    return bytes < k->short_line_bytes;
}

static void add_from_real(writer *w, const view *from, const view *to)
{
    const int64_t bins = w->job->n / 2 + 1;
    const int64_t bytes = bins * complex_bytes(w->kernels);
    const view result = usable_bins(w, to);
    const bool direct = is_contiguous(&result);
    const bool is_last = direct || step_along(to) == STEP_POWER;
    const view line = direct && !buffers_bins(w) ? result : new_line(w, bytes);

    add_complex_line(w, from, &line);
    add_real_processing(w, &line, is_last ? to : &line, REAL_POSTPROCESS);
    if (!is_last)
        add_line_pass(w, PASS_COPY, &line, to, bins);
}

static void add_to_real(writer *w, const view *from, const view *to)
{
    const int64_t bins = w->job->n / 2 + 1;
    const view given = usable_bins(w, from);
    const bool direct = is_contiguous(&given);
    const view line = direct && w->job->from_is_spare ? given : new_line(w, bins * complex_bytes(w->kernels));

    if (!direct)
        add_line_pass(w, PASS_COPY, from, &line, bins);
    add_real_processing(w, direct ? from : &line, &line, REAL_PREPROCESS);
    add_complex_line(w, &line, to);
}

/* Every pass of the axis takes the same lines at a time. */
static void choose_lanes(writer *w)
{
    const axis_job *job = w->job;
    const factorization *f = &w->method->factors;
    const ptrdiff_t unit = vector_bytes(w->kernels) / viewed_lanes(job, w->kernels);
    const int64_t line_bytes = complex_length(job) * vector_bytes(w->kernels);

    w->lanes = w->method->lane_loop < 0 ? (loop){.count = 1, .axis = NO_AXIS} : job->around[w->method->lane_loop];
    w->shared = job->around_count + (w->method->lane_loop < 0);

    const bool in_columns = abs64(w->lanes.stride[FROM]) <= unit || abs64(w->lanes.stride[TO]) <= unit;
    const bool is_far_column = in_columns && job->reach > costs_of(w->kernels)->near_columns_bytes;

    if (job->small_tiles) {
        w->tile_vectors = 1;
        return;
    }
    if (job->kind == BRIM_R2R) {
        const bool is_wide = abs64(w->lanes.stride[FROM]) <= unit && abs64(w->lanes.stride[TO]) <= unit;

        w->tile_vectors = choose_r2r_tile_vectors(w->kernels, f->length[0], is_wide ? job->reach : 0);
        return;
    }
    w->tile_vectors =
        f->count > 1 && !has_lanes_in_destination(w) ? max64(1, CPU_SPARE_BYTES / 8 / line_bytes) : INT64_MAX;
    for (int i = 0; i < f->count; i++)
        w->tile_vectors = min64(w->tile_vectors, choose_tile_vectors(w->kernels, f->length[i], is_far_column));
    for (side s = FROM; s < SIDE_COUNT && f->count == 1; s++)
        if (abs64(w->lanes.stride[s]) <= unit)
            w->tile_vectors = max64(w->tile_vectors, least_tile_vectors(w->kernels, f->length[0], job->view[s].stride));
}

brim_status add_steps_pass(schedule *s, const axis_job *job, const kernel_set *kernels)
{
    const axis_method along = {WITHIN_LINE, .kernels = kernels};
    writer w = {s, job, &along, kernels, .first_pass = s->pass_count};

    TRY(make_room_for_passes(s, 1));
    add_line_pass(&w, PASS_COPY, &job->view[FROM], &job->view[TO], job->n);
    return BRIM_OK;
}

brim_status add_axis_passes(schedule *s, const axis_job *job, const axis_method *method)
{
    writer w = {s, job, method, method->kernels, s->pass_count, job->around_count, .middle_offset = -1};

    TRY(make_room_for_passes(s, MAX_AXIS_PASSES));
    if (method->row_kernel) {
        add_short_rows(&w);
        return BRIM_OK;
    }
    if (method->vectorization == ACROSS_LINES)
        choose_lanes(&w);
    if (job->kind == BRIM_R2R && method->vectorization == ACROSS_LINES)
        add_r2r_tiles(&w);
    else if (job->kind == BRIM_R2R)
        add_r2r_line(&w);
    else if (method->vectorization == ACROSS_LINES || !is_even_real(job))
        add_complex_line(&w, &job->view[FROM], &job->view[TO]);
    else if (job->kind == BRIM_R2C)
        add_from_real(&w, &job->view[FROM], &job->view[TO]);
    else
        add_to_real(&w, &job->view[FROM], &job->view[TO]);
    arrange_fetching(&w);
    for (int i = w.first_pass; i < s->pass_count; i++)
        s->passes[i].line_bytes = (size_t)w.line_bytes;
    return BRIM_OK;
}
