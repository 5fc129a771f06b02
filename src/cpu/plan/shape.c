#include "cpu/plan/shape.h"

#include "core/factor.h"
#include "cpu/plan/job.h"
#include "cpu/plan/steps.h"

#include <string.h>

enum {
    /* Rows this long fill the tiles of a long column's factors. */
    WIDE_ROW_BYTES = 512,
    /* Up to this, rows are slower to stage for their steps than a whole item is to sweep. */
    NARROW_ROW_BYTES = 256,
    /* The most room that a column takes for each of its points when it is not factored: two of the widest vectors. */
    COLUMN_POINT_BYTES = 256,
    /* A vector's width of real-to-real blocks up to this size stays in the first cache level. */
    SMALL_BLOCK_POINTS = 256,
    /* A block that inner batch dimensions swell beyond this many times the usual size is no longer near. */
    LARGEST_BLOCK_SHARE = 4,
};

static dimension dimension_of(const problem *p, int64_t count, int64_t in_stride, int64_t out_stride)
{
    return (dimension){.count = count,
                       .n = count,
                       .index_stride = {1, 1},
                       .stride = {in_stride * (ptrdiff_t)scalar_bytes(p->in.scalar),
                                  out_stride * (ptrdiff_t)scalar_bytes(p->out.scalar)}};
}

static dimension batch_dimension(const problem *p, int b)
{
    dimension d = dimension_of(p, p->batch[b], p->in.batch_stride[b], p->out.batch_stride[b]);

    d.axis = p->rank + b;
    d.follows_batch = b == 0;
    return d;
}

static dimension axis_dimension(const problem *p, int a)
{
    dimension d = dimension_of(p, problem_bins(p, a), p->in.stride[a], p->out.stride[a]);

    d.n = p->axes[a].n;
    d.axis = a;
    return d;
}

/* The batch dimension whose output elements are nearer than those of any axis, or -1. */
static int interleaved_batch(const problem *p)
{
    int64_t nearest = INT64_MAX;
    int found = -1;

    for (int a = 0; a < p->rank; a++)
        if (problem_out_extent(p, a) > 1)
            nearest = min64(nearest, abs64(p->out.stride[a]));
    for (int b = 0; b < p->batch_rank; b++) {
        if (p->batch[b] > 1 && abs64(p->out.batch_stride[b]) < nearest) {
            nearest = abs64(p->out.batch_stride[b]);
            found = b;
        }
    }
    return found;
}

static void list_dimensions(array_shape *shape)
{
    const problem *p = shape->problem;
    const int inner = p->rank > 1 ? interleaved_batch(p) : -1;

    for (int b = 0; b < p->batch_rank; b++)
        if (b != inner && p->batch[b] > 1)
            shape->dimensions[shape->count++] = batch_dimension(p, b);
    shape->first_axis = shape->count;
    for (int a = 0; a < p->rank; a++)
        shape->dimensions[shape->count++] = axis_dimension(p, a);
    shape->end_axis = shape->count;
    if (inner >= 0)
        shape->dimensions[shape->count++] = batch_dimension(p, inner);
}

int64_t bytes_from(const array_shape *shape, int first)
{
    int64_t bytes = shape->unit;

    for (int i = first; i < shape->count; i++)
        bytes *= shape->dimensions[i].count;
    return bytes;
}

static bool has_near_block(const array_shape *shape)
{
    return bytes_from(shape, first_buffered(shape)) <= LARGEST_BLOCK_SHARE * shape->costs->batch_block_bytes;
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
           (bytes_from(shape, 0) <= k->near_columns_bytes || item_bytes <= k->far_item_bytes);
}

static buffer choose_between(const array_shape *shape)
{
    const problem *p = shape->problem;

    if (p->aliasing == ALIASING_ANY || (problem_in_place(p) && loads_from_other_lines(p)) ||
        has_no_room_for_load_steps(shape))
        return BUFFER_ITEM;
    if (problem_kind(p) == BRIM_C2R)
        return problem_in_place(p) && !array_is_split(&p->in) && !problem_converts_input(p) ? BUFFER_IN : BUFFER_ITEM;
    if (!output_holds_bins(p) || gains_from_workspace(shape))
        return BUFFER_ITEM;
    return array_is_split(&p->out) && bytes_from(shape, shape->first_axis) < CPU_SPARE_BYTES ? BUFFER_ITEM : BUFFER_OUT;
}

/* Otherwise, as in Fortran order, the rows take their lanes from the columns, which must stay whole. */
static bool has_near_rows(const problem *p)
{
    const int last = p->rank - 1;

    return (abs64(p->in.stride[last]) <= abs64(p->in.stride[last - 1]) || p->in.stride[last - 1] == 0) &&
           abs64(p->out.stride[last]) <= abs64(p->out.stride[last - 1]);
}

/* How many rows of the last axis to finish together, as a factor of the axis before it; 1 for none. */
static int64_t choose_row_group(const array_shape *shape)
{
    const costs *k = shape->costs;
    const int64_t column = shape->dimensions[shape->end_axis - 2].n;
    const int64_t row_bytes = bytes_from(shape, shape->end_axis - 1);
    const int64_t plane_bytes = column * row_bytes;
    /* Twiddles can centre a column only between two even factors. */
    const bool even = shape->centered_axes >> shape->dimensions[shape->end_axis - 2].axis & 1 && column % 4 == 0;
    int64_t group = 1;

    if (column <= (plane_bytes < k->shared_cache_bytes ? 2 * k->long_column : k->long_column) ||
        plane_bytes <= k->ungrouped_bytes)
        return 1;
    for (int64_t count = 2; count <= k->longest_row_group; count += even ? 2 : 1) {
        const int64_t enough = 2 * count > k->longest_row_group ? 2 * k->short_column : k->short_column;

        if (column % (even ? 2 * count : count) == 0 && column / count <= MAX_TILE_LENGTH && column / group > enough &&
            (count * row_bytes <= k->row_group_bytes || group < 4))
            group = count;
    }
    return group;
}

/* A column that is too long for a tile would need room of its own, which there may not be beside a whole item. */
static factorization choose_column_factors(const array_shape *shape, const kernel_set *kernels, int position)
{
    const int64_t n = shape->dimensions[position].n;
    const bool short_of_room = shape->between == BUFFER_ITEM && n * COLUMN_POINT_BYTES > CPU_SPARE_BYTES;
    const int64_t group =
        position == shape->end_axis - 2 && has_near_rows(shape->problem) ? choose_row_group(shape) : 1;

    if (n > MAX_TILE_LENGTH && (short_of_room || bytes_from(shape, shape->end_axis - 1) >= WIDE_ROW_BYTES))
        return choose_factors((factor_request){.kernels = kernels, .n = n});
    if (group == 1)
        return (factorization){.count = 1};
    return problem_kind(shape->problem) == BRIM_C2R ? (factorization){2, {n / group, group}, .cost = 0}
                                                    : (factorization){2, {group, n / group}, .cost = 0};
}

/* Makes each factor a dimension, to be transformed in place. The first varies slowest in the input and fastest in the
 * output; the rows move from the one order to the other while they are transformed. */
static void factor_column(array_shape *shape, int position, const factorization *f)
{
    const dimension whole = shape->dimensions[position];
    const bool rows_last = problem_kind(shape->problem) == BRIM_C2R;
    int64_t before = 1;

    for (int i = shape->count - 1; i > position; i--)
        shape->dimensions[i + f->count - 1] = shape->dimensions[i];
    shape->count += f->count - 1;
    shape->end_axis += f->count - 1;
    for (int i = 0; i < f->count; before *= f->length[i++]) {
        const int64_t after = whole.n / before / f->length[i];

        shape->dimensions[position + (rows_last ? i : f->count - 1 - i)] = (dimension){
            .count = f->length[i],
            .n = f->length[i],
            .stride = {whole.stride[BUFFER_IN] * after, whole.stride[BUFFER_OUT] * before},
            .axis = whole.axis,
            .index_stride = {after, before},
            .period = after > 1 ? after * f->length[i] : 0,
        };
    }
}

static size_t lay_out_item(array_shape *shape)
{
    const bool roomy = bytes_from(shape, shape->first_axis) < 2 * (int64_t)CPU_SPARE_BYTES;
    ptrdiff_t bytes = shape->unit;

    for (int i = shape->count - 1; i >= first_buffered(shape); i--) {
        if (roomy && i == shape->count - 2 && bytes >= shape->costs->padded_row_bytes)
            bytes = (divide_up(bytes, CACHE_LINE_BYTES) | 1) * CACHE_LINE_BYTES;
        shape->dimensions[i].stride[BUFFER_ITEM] = bytes;
        bytes *= shape->dimensions[i].count;
    }
    return (size_t)bytes;
}

static bool has_real_steps_apart(const array_shape *shape)
{
    const problem *p = shape->problem;
    const side end = is_real_side(p, FROM) ? FROM : TO;

    return shape->sweeps_items && is_real_side(p, end) && has_steps_for_a_pass(p, end) &&
           shape->end_axis == shape->count && (p->rank == 1 || has_near_block(shape));
}

static size_t lay_out_steps(array_shape *shape)
{
    ptrdiff_t bytes = shape->stages_reals ? shape->unit / 2 : shape->unit;

    for (int i = shape->count - 1; i >= first_buffered(shape); i--) {
        shape->dimensions[i].stride[BUFFER_STEPS] = bytes;
        bytes *= shape->stages_reals ? shape->dimensions[i].n : shape->dimensions[i].count;
    }
    return (size_t)bytes;
}

/* In place, a last vector that overlaps would have to go through scratch. */
void stage_last_bins(array_shape *shape)
{
    const problem *p = shape->problem;

    if (p->rank > 1 && problem_kind(p) < BRIM_C2R && !shape->stages_reals && has_near_block(shape) &&
        bytes_from(shape, shape->first_axis + 1) % shape->vector_bytes != 0)
        shape->steps_bytes = lay_out_steps(shape);
}

/* Other blocks must fill the lanes. In an array of more axes, only those of one item are at hand. */
static bool has_small_blocks(const array_shape *shape)
{
    const problem *p = shape->problem;
    const dimension *row = &shape->dimensions[shape->end_axis - 1];
    int64_t lanes = 0;

    if (problem_kind(p) != BRIM_R2R || p->rank < 2 || row[0].n == 1 || row[-1].n == 1 ||
        row[0].n * row[-1].n > SMALL_BLOCK_POINTS)
        return false;
    for (const dimension *d = shape->dimensions + (p->rank > 2 ? shape->first_axis : 0);
         d < shape->dimensions + shape->count; d++)
        lanes = d == row || d == row - 1 ? lanes : max64(lanes, d->count);
    return 2 * lanes >= min64(row[0].n, row[-1].n) + 1;
}

/* Their kernels do no steps, and staging them is slow. */
static bool has_odd_real_rows(const problem *p)
{
    return (is_real_side(p, FROM) || is_real_side(p, TO)) && p->axes[p->rank - 1].n % 2 != 0;
}

static bool has_short_rows_with_steps(const array_shape *shape)
{
    const problem *p = shape->problem;
    const int64_t least_block = shape->dimensions->follows_batch
                                    ? min64(bytes_from(shape, 0), 2 * bytes_from(shape, 1) * LEAST_TINY_ITEMS)
                                    : bytes_from(shape, 0);

    return (is_batch_of_short_rows(p) || has_odd_real_rows(p)) && shape->end_axis == shape->count &&
           least_block <= LARGEST_BLOCK_SHARE * shape->costs->batch_block_bytes &&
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
    return shape->problem->rank > 1 + shape->has_small_blocks && shape->end_axis == shape->count &&
           (bytes_from(shape, shape->end_axis - 1) <= NARROW_ROW_BYTES || has_odd_real_rows(shape->problem));
}

/* All axes then finish a block while it is in the cache. */
static void split_batch(array_shape *shape)
{
    dimension *blocks = shape->dimensions;
    const int64_t items =
        divide_up(shape->costs->batch_block_bytes, LEAST_TINY_ITEMS * bytes_from(shape, 1)) * LEAST_TINY_ITEMS;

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

void shape_problem(const problem *p, const kernel_set *kernels, uint32_t centered_axes, array_shape *shape)
{
    *shape = (array_shape){.problem = p,
                           .costs = costs_of(kernels),
                           .vector_bytes = vector_bytes(kernels),
                           .unit = problem_kind(p) == BRIM_R2R ? kernels->real_bytes : complex_bytes(kernels)};
    shape->centered_axes = centered_axes;
    list_dimensions(shape);
    shape->has_tiny_items = has_tiny_items(shape);
    if (shape->has_tiny_items)
        split_batch(shape);
    shape->has_small_blocks = has_small_blocks(shape);
    shape->sweeps_items = shape->has_tiny_items || has_narrow_items(shape);
    shape->between = choose_between(shape);

    /* Rows can change places only where they change arrays. */
    const bool factors_columns = problem_kind(p) != BRIM_R2R && (!problem_in_place(p) || shape->between == BUFFER_ITEM);

    for (int i = shape->end_axis - 2; i >= shape->first_axis && factors_columns; i--) {
        const factorization f = choose_column_factors(shape, kernels, i);

        if (f.count > 1) {
            factor_column(shape, i, &f);
            shape->sweeps_items = false;
        }
    }
    if ((p->rank > 1 + shape->has_small_blocks || shape->has_tiny_items) && shape->between == BUFFER_ITEM)
        shape->item_bytes = lay_out_item(shape);
    shape->stages_reals = has_real_steps_apart(shape);
    if (shape->stages_reals)
        shape->steps_bytes = lay_out_steps(shape);
}
