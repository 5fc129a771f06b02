#include "gpu/plan/decompose.h"

#include "core/factor.h"
#include "core/integers.h"
#include "core/workspace.h"
#include "gpu/plan/primes.h"
#include "gpu/plan/r2r.h"

/* A longer real sub-transform saves more workspace, but may fit no tile. */
enum { MAX_LENGTHENED_SUBTRANSFORM = 2048 };

/* Deals the primes out, largest first, to whichever sub-transform is shortest so far. */
static bool balance(int64_t n, int count, int even_at, int64_t *lengths)
{
    const bool keep_even = even_at != NO_INDEX && n % 2 == 0;
    const prime_factors factors = factorize(keep_even ? n / 2 : n);

    for (int i = 0; i < count; i++)
        lengths[i] = keep_even && i == even_at ? 2 : 1;
    for (int f = factors.count - 1; f >= 0; f--) {
        int shortest = count - 1;

        for (int i = count - 2; i >= 0; i--)
            if (lengths[i] < lengths[shortest])
                shortest = i;
        lengths[shortest] *= factors.prime[f];
    }
    for (int i = 0; i < count; i++)
        if (lengths[i] == 1 && count > 1)
            return false;
    return true;
}

/* False if the real sub-transform of an even length would be odd. */
static bool choose_lengths(int64_t n, axis_split split, int real_at, int64_t *lengths)
{
    if (!split.end_length)
        return balance(n, split.count, real_at, lengths);

    const int end = split.at_last_end ? split.count - 1 : 0;
    const int rest_at = !split.at_last_end;

    lengths[end] = split.end_length;
    return balance(n / split.end_length, split.count - 1,
                   real_at == NO_INDEX || real_at == end ? NO_INDEX : real_at - rest_at, lengths + rest_at) &&
           (real_at == NO_INDEX || lengths[real_at] % 2 == n % 2);
}

/* A real sub-transform keeps up to one bin more than half, so a short one swells the work array. It takes primes from
 * the other sub-transforms, and failing that trades places with the longest. */
static void lengthen_real_subtransform(const problem *p, int count, int real_at, int64_t *lengths)
{
    const int64_t wanted = divide_up(2 * (int64_t)problem_item_bytes(p), GPU_SURPLUS_BYTES);
    int64_t *real = &lengths[real_at];

    for (int i = 0; i < count; i++) {
        const prime_factors spare = factorize(i == real_at ? 1 : lengths[i]);

        for (int f = 0; f < spare.count - 1 && *real < wanted && *real * spare.prime[f] <= MAX_LENGTHENED_SUBTRANSFORM;
             f++) {
            *real *= spare.prime[f];
            lengths[i] /= spare.prime[f];
        }
    }
    for (int i = 0; i < count && *real < wanted; i++) {
        const int64_t longer = max64(*real, lengths[i]);

        lengths[i] = min64(*real, lengths[i]);
        *real = longer;
    }
}

static bool add_blocks(const gpu_blocks *blocks, int axis, decomposition *parts)
{
    if (blocks->count <= 1)
        return true;
    if (parts->count == MAX_SUBTRANSFORMS)
        return false;
    parts->list[parts->count++] =
        (subtransform){.axis = axis, .n = blocks->count, .weight = {blocks->hop, blocks->hop}, .counts_blocks = true};
    return true;
}

/* A convolution never reorders its signal's bins, and orders the filter's as the first schedule left them. That one's
 * sub-transforms each fit a block, so that a schedule without clusters can have the same. */
static bool order_bins(const gpu_schedule *s, int count, subtransform *part)
{
    const int first_count = s->filtering.splits[part->axis].count;

    if (s->filtering.role == FILTERING_NONE)
        return true;
    part->filter_weight = part->weight[first_count == 1 ? SIDE_OUT : SIDE_IN];
    part->weight[SIDE_OUT] = s->filtering.role == FILTERING_PREPARES ? part->filter_weight : part->weight[SIDE_IN];
    return count == 1 || part->n * element_bytes(s) <= s->limits.shared_per_block;
}

/* Factors of two let clusters divide the padded length of Bluestein's method, and keep the runs of its tiles aligned.
 */
int64_t split_length(const problem_axis *axis, bool convolved)
{
    const problem_axis fft = axis_fft(axis);
    const int64_t least = fft.kind == BRIM_R2C ? fft.n + fft.n / 2 : 2 * fft.n - 2;

    return convolved ? GPU_WARP * next_smooth(divide_up(least, GPU_WARP), 5) : fft.n;
}

static bool split_axis(const gpu_schedule *s, int axis, axis_split split, decomposition *parts)
{
    const problem *p = &s->problem;
    const bool direct = split.count == 1 && r2r_is_direct(&p->axes[axis], max_radix(s, false), split.stretched);
    const problem_axis fft = direct ? p->axes[axis] : axis_fft(&p->axes[axis]);
    const int real_at = !axis_is_halved(&fft) || split.convolved ? NO_INDEX
                        : fft.kind == BRIM_R2C                   ? 0
                                                                 : split.count - 1;
    const int64_t n = direct ? fft.n : split_length(&p->axes[axis], split.convolved);
    const bool keeps_apart = parts->low_memory && split.count > 1 && problem_kind(p) != BRIM_R2R;
    int64_t lengths[MAX_AXIS_SUBTRANSFORMS];
    int64_t done = 1;

    if (parts->count + split.count > MAX_SUBTRANSFORMS || !choose_lengths(n, split, real_at, lengths))
        return false;
    if (real_at != NO_INDEX)
        lengthen_real_subtransform(p, split.count, real_at, lengths);
    for (int i = 0; i < split.count; i++) {
        const int64_t rest = n / done / lengths[i];

        parts->list[parts->count++] =
            (subtransform){.axis = axis,
                           .n = lengths[i],
                           .weight = {rest, split.convolved ? rest : done},
                           .real = i == real_at,
                           .direct = direct,
                           .dc_nyquist_apart = i == real_at && keeps_apart && lengths[i] > 2,
                           .convolved = split.convolved,
                           .transposes_last = split.transposes_last,
                           .twiddles_late = split.twiddles_late,
                           .mirrored = i == 1 && split.count == 2 && !split.convolved && r2r_is_type1(&p->axes[axis])};
        if (!order_bins(s, split.count, &parts->list[parts->count - 1]))
            return false;
        done *= lengths[i];
    }
    if (real_at != NO_INDEX && split.count > 1)
        parts->symmetric_length[axis] = lengths[real_at];
    if (split.convolved && fft.kind == BRIM_C2R)
        parts->symmetric_length[axis] = fft.n;
    return true;
}

static void add_operations(decomposition *parts, int axis, bool with_real)
{
    for (int i = 0; i < parts->count; i++)
        if (parts->list[i].axis == axis && !parts->list[i].counts_blocks && (with_real || !parts->list[i].real))
            parts->operations[parts->operation_count++] = (operation){i, false};
    for (int i = parts->count - 1; i >= 0; i--)
        if (parts->list[i].axis == axis && parts->list[i].convolved)
            parts->operations[parts->operation_count++] = (operation){i, true};
}

/* Neighbours in memory are neighbours here, so that they can share a tile. The real sub-transform comes first for R2C
 * and last for C2R, which halves the data in between. */
static void order_operations(const problem *p, const axis_split *splits, decomposition *parts)
{
    int outwards[BRIM_MAX_RANK] = {p->rank - 1};
    int count = 1;

    for (int beside_rows = 1; beside_rows >= 0; beside_rows--)
        for (int axis = p->rank - 2; axis >= 0; axis--)
            if (splits[axis].beside_rows == beside_rows)
                outwards[count++] = axis;
    if (problem_kind(p) != BRIM_C2R) {
        /* A real-to-real axis of one point is a copy, which any other axis's pass makes anyway. */
        for (const int *axis = outwards; axis < outwards + count; axis++)
            if (problem_kind(p) != BRIM_R2R || p->axes[*axis].n > 1 || (*axis == 0 && parts->operation_count == 0))
                add_operations(parts, *axis, true);
        for (int m = parts->operation_count - 1; m >= 0 && parts->filtering->role == FILTERING_APPLIES; m--)
            parts->operations[parts->operation_count++] = (operation){parts->operations[m].subtransform, true};
        return;
    }
    add_operations(parts, p->rank - 1, false);
    while (--count > 0)
        add_operations(parts, outwards[count], true);
    if (parts->list[parts->count - 1].real)
        parts->operations[parts->operation_count++] = (operation){parts->count - 1, false};
}

/* Half a turn along a whole axis only permutes the values of its most significant sub-transform, if that is the only
 * one or is even. Gives that one's operation, or NO_INDEX. Conjugate symmetry needs every axis in its own order. */
static int operation_that_can_center(const problem *p, const decomposition *parts, side at, int axis)
{
    const int64_t n = p->axes[axis].n;

    if (problem_kind(p) == BRIM_R2R || parts->symmetric_length[p->rank - 1] || array_at(p, at)->length[axis] != n)
        return NO_INDEX;
    for (int m = 0; m < parts->operation_count; m++) {
        const subtransform *part = &parts->list[parts->operations[m].subtransform];

        if (part->axis == axis && !part->convolved && part->n * part->weight[at] == n &&
            (part->n == n || part->n % 2 == 0))
            return m;
    }
    return NO_INDEX;
}

/* A shift within a tile costs nothing and is safe in place. Any other is left to the first pass or the last. */
static void place_centering(const gpu_schedule *s, side at, decomposition *parts)
{
    parts->moves[at] = s->needs.moves[at];
    for (int axis = 0; axis < s->problem.rank; axis++) {
        const bool centered = s->needs.centered[at][axis];
        int *m = &parts->centering[at][axis];

        *m = centered ? operation_that_can_center(&s->problem, parts, at, axis) : NO_INDEX;
        if (centered && *m == NO_INDEX) {
            *m = at == SIDE_IN ? 0 : parts->operation_count - 1;
            parts->moves[at] = true;
        }
    }
}

typedef struct work_dim {
    int64_t count;
    int64_t order;
    bool paddable;
    int64_t *stride;
} work_dim;

/* Packs the dimensions in the output's order, so that the last pass reads as it writes, unless that pass transposes. */
static void lay_out_work(const problem *p, const decomposition *parts, int active_axis, meeting_array *array)
{
    const int64_t element_scalars = problem_kind(p) == BRIM_R2R && active_axis == NO_INDEX ? 1 : 2;
    work_dim dims[MAX_DIMS];
    int count = 0;
    double elements = 1;

    for (int i = 0; i < parts->count; i++) {
        const subtransform *part = &parts->list[i];
        /* A convolved axis must stay in one stretch, as other passes see it whole. */
        const int64_t weight = part->convolved ? 1
                               : part->counts_blocks
                                   ? p->axes[part->axis].n
                                   : weight_during(p, part, active_axis, part->transposes_last ? SIDE_IN : SIDE_OUT);
        const int64_t values = problem_kind(p) == BRIM_R2R ? count_during(p, part, active_axis) : kept_count(part);

        dims[count++] = (work_dim){values, weight * abs64(p->out.stride[part->axis]),
                                   !part->convolved && !parts->low_memory && !parts->merges_rows, &array->stride[i]};
    }
    for (int i = 0; i < p->batch_rank; i++)
        dims[count++] = (work_dim){p->batch[i], abs64(p->out.batch_stride[i]), true, &array->stride[parts->count + i]};
    for (int i = 0; i < count; i++)
        elements *= (double)dims[i].count;

    const int64_t bytes = element_scalars * (int64_t)precision_bytes(p->precision);
    int64_t scalars = element_scalars;

    for (int placed = 0; placed < count; placed++) {
        work_dim *next = NULL;

        for (int i = count - 1; i >= 0; i--)
            if (dims[i].stride && (!next || dims[i].order < next->order))
                next = &dims[i];

        const int64_t padded = round_up(next->count, GPU_LINE_BYTES / bytes);
        const double growth = (double)(padded - next->count) / (double)next->count;
        const bool pad = scalars == element_scalars && next->paddable && growth < 0.25 &&
                         growth * elements * (double)bytes <= GPU_PADDING_BYTES;

        *next->stride = scalars;
        next->stride = NULL;
        if (__builtin_mul_overflow(scalars, pad ? padded : next->count, &scalars) || scalars > 64 * BRIM_MAX_ELEMENTS)
            scalars = 64 * BRIM_MAX_ELEMENTS; /* no device has this, so borrowing it fails cleanly */
    }
    array->buffer = BUFFER_WORK;
    array->work_scalars = scalars;
}

/* Whether a convolution's output has a place for each value of its transforms. */
static bool output_holds_blocks(const problem *p, const gpu_filtering *filtering)
{
    for (int axis = 0; axis < p->rank; axis++)
        if (filtering->blocks[axis].count > 1 || p->out.length[axis] != p->axes[axis].n ||
            filtering->blocks[axis].lead > 0)
            return false;
    return p->out.form == ELEMENT_INTERLEAVED && filtering->step == 1;
}

static iodim rows_dimension(const problem *p, int i)
{
    return i < p->rank - 1 ? problem_axis_as_batch(p, i, p->axes[i].n) : problem_batch(p, i - (p->rank - 1));
}

int64_t output_row_pitch(const problem *p)
{
    int64_t pitch = INT64_MAX;

    for (int i = 0; i < p->rank - 1 + p->batch_rank; i++)
        if (rows_dimension(p, i).count > 1)
            pitch = min64(pitch, rows_dimension(p, i).out_stride);
    return pitch == INT64_MAX ? p->axes[p->rank - 1].n : pitch;
}

/* Whether the rows of a real output are of even length and evenly spaced, so that each holds all its bins but one, and
 * has a number by which to find that one. */
static bool rows_hold_bins(const problem *p, const decomposition *parts)
{
    const int last = p->rank - 1;
    const int64_t pitch = output_row_pitch(p);
    int64_t rows = 1;
    int64_t last_start = 0;

    if (problem_kind(p) != BRIM_C2R || problem_in_place(p) || problem_has_modes(p) || p->out.stride[last] != 1 ||
        !is_half_length(&parts->list[parts->count - 1]) || pitch < p->axes[last].n || pitch % 2 != 0)
        return false;
    for (int i = 0; i < last + p->batch_rank; i++) {
        const iodim dim = rows_dimension(p, i);

        if (dim.count > 1 && dim.out_stride % pitch != 0)
            return false;
        rows *= dim.count;
        last_start += (dim.count - 1) * dim.out_stride;
    }
    return last_start == (rows - 1) * pitch;
}

static gpu_buffer middle_buffer(const problem *p, const decomposition *parts)
{
    const bool moves_elements = parts->count > p->rank || parts->moves[SIDE_IN];

    if (parts->moves[SIDE_OUT] || parts->merges_rows || p->aliasing == ALIASING_ANY || problem_converts_output(p))
        return BUFFER_WORK;
    if (parts->filtering->role == FILTERING_APPLIES && !output_holds_blocks(p, parts->filtering))
        return BUFFER_WORK;
    if (problem_kind(p) == BRIM_R2R)
        return problem_in_place(p) && parts->moves[SIDE_IN] ? BUFFER_WORK : BUFFER_OUT;
    for (int i = 0; i < parts->count; i++)
        if (parts->list[i].convolved)
            return BUFFER_WORK;
    if (parts->symmetric_length[p->rank - 1] || (problem_in_place(p) && moves_elements))
        return BUFFER_WORK;
    if (p->out.form != ELEMENT_REAL || rows_hold_bins(p, parts))
        return BUFFER_OUT;
    return problem_in_place(p) ? BUFFER_IN : BUFFER_WORK;
}

static void lay_out_middle(const problem *p, decomposition *parts)
{
    meeting_array *middle = &parts->middle;

    middle->buffer = middle_buffer(p, parts);
    if (middle->buffer == BUFFER_WORK) {
        lay_out_work(p, parts, NO_INDEX, middle);
        return;
    }

    const problem_array *array = middle->buffer == BUFFER_IN ? &p->in : &p->out;

    for (int i = 0; i < parts->count; i++)
        middle->stride[i] = weight_during(p, &parts->list[i], NO_INDEX, SIDE_OUT) * array->stride[parts->list[i].axis];
    for (int i = 0; i < p->batch_rank; i++)
        middle->stride[parts->count + i] = array->batch_stride[i];
    if (middle->buffer == BUFFER_OUT && problem_kind(p) == BRIM_C2R) {
        middle->stride[parts->count - 1] = 2;
        middle->work_scalars = 2 * problem_items(p);
        for (int axis = 0; axis < p->rank - 1; axis++)
            middle->work_scalars *= p->axes[axis].n;
    }
}

bool split_axes(const gpu_schedule *s, const axis_split *splits, decomposition *parts)
{
    const problem *p = &s->problem;

    *parts = (decomposition){.filtering = &s->filtering, .low_memory = s->low_memory};
    for (int axis = 0; axis < p->rank; axis++)
        if (!add_blocks(&s->filtering.blocks[axis], axis, parts) || !split_axis(s, axis, splits[axis], parts))
            return false;
    for (int axis = 0; axis < p->rank; axis++)
        parts->merges_rows |= splits[axis].twiddles_late;
    parts->points = (double)problem_items(p) / (problem_kind(p) == BRIM_C2C ? 1 : 2);
    for (int axis = 0; axis < p->rank; axis++)
        parts->points *= (double)p->axes[axis].n * (double)max64(1, s->filtering.blocks[axis].count);
    order_operations(p, splits, parts);
    for (side at = SIDE_IN; at < SIDE_COUNT; at++)
        place_centering(s, at, parts);
    lay_out_middle(p, parts);
    for (int axis = 0; axis < p->rank && problem_kind(p) == BRIM_R2R; axis++)
        if (splits[axis].count > 1)
            lay_out_work(p, parts, axis, &parts->within_axis[axis]);
    return true;
}
