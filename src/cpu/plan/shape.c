#include "cpu/plan/shape.h"

#include "cpu/plan/axis_factors.h"
#include "cpu/plan/job.h"
#include "cpu/plan/mirroring.h"
#include "cpu/plan/steps.h"

#include <string.h>

enum {
    /* Up to this, rows are slower to stage for their steps than a whole item is to sweep. For loading from the cache,
     * that holds up to twice this. */
    NARROW_ROW_BYTES = 256,
    /* Of longer runs, the ragged end is too small a part to repay a second buffer. */
    ALTERNATING_RUN_BYTES = 512,
    /* A block that inner batch dimensions swell beyond this many times the usual size is no longer near. */
    LARGEST_BLOCK_SHARE = 4,
    /* An array of up to this many times `shared_cache_bytes` is still partly there, and loses by small blocks. */
    PARTLY_CACHED_SHARE = 4,
};

static int64_t block_bytes(const array_shape *shape)
{
    const costs *k = shape->costs;

    return bytes_from(shape, 0) > PARTLY_CACHED_SHARE * k->shared_cache_bytes ? k->far_block_bytes
                                                                              : k->batch_block_bytes;
}

static bool is_near_block(const array_shape *shape, int64_t bytes)
{
    return bytes <= LARGEST_BLOCK_SHARE * max64(shape->costs->batch_block_bytes, block_bytes(shape));
}

static bool has_near_block(const array_shape *shape)
{
    return is_near_block(shape, bytes_from(shape, first_buffered(shape)));
}

/* A pass of load steps writes packed items, and never over its input. */
static bool has_no_room_for_load_steps(const array_shape *shape)
{
    const problem *p = shape->problem;
    const ptrdiff_t stride = shape->dimensions[shape->end_axis - 1].stride[BUFFER_OUT];

    return shape->sweeps_items && !is_real_side(p, FROM) && has_steps_for_a_pass(p, FROM) &&
           (p->rank == 1 || has_near_block(shape)) &&
           (problem_in_place(p) || array_is_split(&p->out) || stride != shape->unit);
}

/* A small item stays nearer there, and is aligned. */
static bool gains_from_workspace(const array_shape *shape)
{
    const bool ragged = bytes_from(shape, shape->end_axis - 1) % CACHE_LINE_BYTES != 0;
    const costs *k = shape->costs;
    const int64_t item_bytes = bytes_from(shape, shape->first_axis);

    if (shape->has_tiny_items) /* in place, a last vector that overlaps would have to go through scratch */
        return shape->problem->rank > 1 && has_near_block(shape) &&
               bytes_from(shape, shape->end_axis - 1) % shape->vector_bytes != 0;
    return shape->problem->rank > 1 && problem_kind(shape->problem) != BRIM_R2R &&
           item_bytes <= (ragged ? k->ragged_item_bytes : k->buffered_item_bytes) &&
           (bytes_from(shape, 0) <= k->buffered_batch_bytes || item_bytes <= k->far_item_bytes);
}

/* Every axis would convert its numbers there, since no vector can take them as they lie. */
static bool has_scattered_output(const array_shape *shape)
{
    bool is_strided = shape->problem->rank > 1 && shape->thrift == THRIFT_NONE && !shape->has_tiny_items;

    for (const dimension *d = shape->dimensions; d < shape->dimensions + shape->count; d++)
        is_strided &= d->stride[BUFFER_OUT] != shape->unit;
    return array_is_split(&shape->problem->out) || is_strided;
}

static buffer choose_between(const array_shape *shape)
{
    const problem *p = shape->problem;

    if (shape->has_complex_output)
        return BUFFER_OUT;
    if (shape->is_mirrored || p->aliasing == ALIASING_ANY || (problem_in_place(p) && loads_from_other_lines(p)) ||
        has_no_room_for_load_steps(shape))
        return BUFFER_ITEM;
    if (problem_kind(p) == BRIM_C2R)
        return problem_in_place(p) && !array_is_split(&p->in) && !problem_converts_input(p) ? BUFFER_IN : BUFFER_ITEM;
    if (!output_holds_bins(p) || (shape->thrift != THRIFT_TILES && gains_from_workspace(shape)))
        return BUFFER_ITEM;
    return has_scattered_output(shape) && bytes_from(shape, shape->first_axis) < CPU_SPARE_BYTES ? BUFFER_ITEM
                                                                                                 : BUFFER_OUT;
}

/* The dimensions from `first` on, with aligned rows. */
static void lay_out_padded(array_shape *shape, buffer b, int first)
{
    const bool roomy = bytes_from(shape, max64(first, shape->first_axis)) < 2 * (int64_t)CPU_SPARE_BYTES;
    ptrdiff_t bytes = shape->unit;

    for (int i = shape->count - 1; i >= first; i--) {
        if (roomy && i == shape->count - 2 && bytes >= shape->costs->padded_row_bytes)
            bytes = (divide_up(bytes, CACHE_LINE_BYTES) | 1) * CACHE_LINE_BYTES;
        shape->dimensions[shape->nesting[i]].stride[b] = bytes;
        bytes *= shape->dimensions[shape->nesting[i]].count;
    }
    shape->bytes[b] = (size_t)bytes;
}

static bool has_real_steps_apart(const array_shape *shape)
{
    const problem *p = shape->problem;
    const side end = is_real_side(p, FROM) ? FROM : TO;

    return shape->sweeps_items && is_real_side(p, end) && has_steps_for_a_pass(p, end) &&
           !has_interleaved_batch(shape) && (p->rank == 1 || has_near_block(shape));
}

/* Rows of that many numbers, of `unit` bytes each. */
static void lay_out_packed(array_shape *shape, buffer b, ptrdiff_t unit, int64_t row)
{
    ptrdiff_t bytes = unit;

    for (int i = shape->count - 1; i >= first_buffered(shape); i--) {
        shape->dimensions[i].stride[b] = bytes;
        bytes *= i == shape->end_axis - 1 ? row : shape->dimensions[i].count;
    }
    shape->bytes[b] = (size_t)bytes;
}

/* In place, the last vector of a lone stage would overlap numbers that it has changed, so it goes through scratch. */
static bool is_slow_in_place(const array_shape *shape, const kernel_set *kernels, int column)
{
    const dimension *d = &shape->dimensions[column];
    const bool is_packed = d->stride[shape->between] == bytes_from(shape, column + 1);
    const int64_t run_bytes = bytes_from(shape, is_packed ? column + 1 : shape->end_axis - 1);
    /* Short runs are likely to get narrower vectors, if those divide them. */
    const int64_t widest = run_bytes < LINE_PAIR_BYTES ? min64(run_bytes, CACHE_LINE_BYTES / 2) : run_bytes;

    return codelet_of(kernels, d->n) && run_bytes <= ALTERNATING_RUN_BYTES &&
           run_bytes % min64(shape->vector_bytes, (int64_t)1 << floor_log2(widest)) != 0;
}

void alternate_buffers(array_shape *shape, const kernel_set *kernels, bool has_pass_beyond)
{
    const problem *p = shape->problem;
    const int row = shape->end_axis - 1;
    /* Whether the end of the column that is further from the rows lies where the other would. */
    bool is_in_place = has_pass_beyond || shape->between != BUFFER_ITEM;

    if (shape->thrift != THRIFT_NONE || problem_kind(p) == BRIM_R2R || shape->bytes[BUFFER_SECOND_ITEM] ||
        !has_near_block(shape) || bytes_from(shape, shape->first_axis) > shape->costs->alternating_item_bytes ||
        row - shape->first_axis >= p->rank || shape->dimensions[row].stride[shape->between] != shape->unit)
        return;
    for (int column = shape->first_axis; column < row; column++) {
        shape->dimensions[column].ends_apart = is_in_place && is_slow_in_place(shape, kernels, column);
        is_in_place = !shape->dimensions[column].ends_apart;
        if (!is_in_place)
            lay_out_packed(shape, BUFFER_SECOND_ITEM, shape->unit, shape->dimensions[row].count);
    }
}

/* Other blocks must fill the lanes. In an array of more axes, only those of one item are at hand. */
static bool has_small_blocks(const array_shape *shape)
{
    const problem *p = shape->problem;
    const dimension *row = &shape->dimensions[shape->end_axis - 1];
    int64_t lanes = 0;

    if (problem_kind(p) != BRIM_R2R || p->rank < 2 || row[0].n == 1 || row[-1].n == 1)
        return false;
    for (const dimension *d = shape->dimensions + (p->rank > 2 ? shape->first_axis : 0);
         d < shape->dimensions + shape->count; d++)
        lanes = d == row || d == row - 1 ? lanes : max64(lanes, d->count);
    return takes_whole_blocks(row[-1].n, row[0].n, lanes);
}

static bool has_short_rows_with_steps(const array_shape *shape)
{
    const problem *p = shape->problem;
    const int64_t least_block = shape->dimensions->follows_batch
                                    ? min64(bytes_from(shape, 0), 2 * bytes_from(shape, 1) * LEAST_TINY_ITEMS)
                                    : bytes_from(shape, 0);

    return is_batch_of_short_rows(p) && !has_interleaved_batch(shape) && is_near_block(shape, least_block) &&
           (has_load_steps(p) || has_store_steps(p));
}

/* Their axes cannot give each other a vector of lanes, or too few to repay starting a pass. */
static bool has_tiny_items(const array_shape *shape)
{
    const problem *p = shape->problem;
    const int64_t item_bytes = bytes_from(shape, shape->first_axis);
    const costs *k = shape->costs;
    const bool far = bytes_from(shape, 0) > k->shared_cache_bytes;

    const bool is_tiny = item_bytes <= (far ? k->far_tiny_item_bytes : k->tiny_item_bytes);

    return (p->rank > 1 ? is_tiny : has_short_rows_with_steps(shape)) && problem_kind(p) != BRIM_R2R &&
           bytes_from(shape, 0) >= (p->rank > 1 ? 2 : LEAST_TINY_ITEMS) * item_bytes;
}

static bool has_narrow_items(const array_shape *shape)
{
    const bool loads_near = has_load_steps(shape->problem) && bytes_from(shape, 0) <= shape->costs->unhinted_bytes;
    const int most_bytes = NARROW_ROW_BYTES * (loads_near ? 2 : 1);

    return shape->problem->rank > 1 + shape->has_small_blocks && !has_interleaved_batch(shape) &&
           bytes_from(shape, shape->end_axis - 1) <= most_bytes;
}

/* All axes then finish a block while it is in the cache. */
static int64_t tiny_items_in_block(const array_shape *shape)
{
    return divide_up(block_bytes(shape), LEAST_TINY_ITEMS * bytes_from(shape, 1)) * LEAST_TINY_ITEMS;
}

/* Lines that no tile holds are separated, and a block of them needs less room for that. */
static bool has_long_channels(const array_shape *shape)
{
    const problem *p = shape->problem;
    const ptrdiff_t *stride = shape->dimensions->stride;
    const bool is_near[] = {abs64(stride[BUFFER_IN]) <= shape->unit, abs64(stride[BUFFER_OUT]) <= shape->unit};

    if (p->rank > 1 || shape->first_axis != 1)
        return false;
    if (problem_kind(p) == BRIM_C2C) /* otherwise its factors find lanes */
        return p->axes->n > MAX_TILE_LENGTH && !is_near[FROM] && is_near[TO];
    return p->axes->n > (p->axes->n % 2 ? 1 : 2) * MAX_TILE_LENGTH && (is_near[FROM] || is_near[TO]);
}

static void split_batch(array_shape *shape, int64_t items)
{
    dimension *blocks = shape->dimensions;

    if (!blocks->follows_batch || blocks->count < 2 * items)
        return;
    memmove(blocks + 1, blocks, (size_t)shape->count * sizeof *blocks);
    blocks[1].count = blocks[1].n = items;
    blocks->count = blocks->n = divide_up(blocks->count, items);
    blocks->batch_step = blocks->index_stride[FROM] = blocks->index_stride[TO] = items;
    blocks->stride[BUFFER_IN] *= items;
    blocks->stride[BUFFER_OUT] *= items;
    shape->count++;
    shape->first_axis++;
    shape->end_axis++;
    shape->first_in_block = 1;
}

void shape_problem(const problem *p, const kernel_set *kernels, uint32_t centered_axes, thrift saving,
                   array_shape *shape)
{
    *shape = (array_shape){.problem = p,
                           .costs = costs_of(kernels),
                           .vector_bytes = vector_bytes(kernels),
                           .unit = problem_kind(p) == BRIM_R2R ? kernels->real_bytes : complex_bytes(kernels)};
    shape->centered_axes = centered_axes;
    shape->thrift = saving;
    list_dimensions(shape);
    if (saving == THRIFT_NONE)
        consider_mirroring(shape, kernels);
    shape->has_tiny_items = has_tiny_items(shape);
    if (shape->has_tiny_items)
        split_batch(shape, tiny_items_in_block(shape));
    else if (has_long_channels(shape))
        split_batch(shape, CHANNEL_BLOCK);
    shape->has_small_blocks = has_small_blocks(shape);
    if (shape->has_small_blocks)
        shape->dimensions[shape->end_axis - 2].is_folded_in = true;
    shape->sweeps_items = shape->has_tiny_items || has_narrow_items(shape);
    shape->between = choose_between(shape);

    if (factor_axes(shape, kernels))
        shape->sweeps_items = false;
    nest_dimensions(shape);
    if ((p->rank > 1 + shape->has_small_blocks || shape->has_tiny_items) && shape->between == BUFFER_ITEM)
        lay_out_padded(shape, BUFFER_ITEM, first_buffered(shape));
    if (shape->square_side)
        lay_out_padded(shape, BUFFER_SECOND_ITEM, shape->first_axis + 1);
    shape->has_reals_apart = has_real_steps_apart(shape);
    shape->reals = problem_kind(p) == BRIM_C2R && output_holds_bins(p) ? BUFFER_OUT : BUFFER_SECOND_ITEM;
    if (shape->has_reals_apart && shape->reals == BUFFER_SECOND_ITEM)
        lay_out_packed(shape, BUFFER_SECOND_ITEM, shape->unit / 2, p->axes[p->rank - 1].n);
    shape->bins = problem_kind(p) == BRIM_R2C && only_multiplies_packed_items(p) ? BUFFER_OUT : BUFFER_BINS;
    if (shape->is_mirrored && shape->bins == BUFFER_BINS && has_steps_on(p, side_of_columns(p)))
        lay_out_packed(shape, BUFFER_BINS, shape->unit, problem_bins(p, p->rank - 1));
}
