#include "cpu/plan/mirroring.h"

#include "cpu/kernels/tiny.h"
#include "cpu/plan/steps.h"

enum {
    /* A row that is its own mirror takes as long as two, which shows among fewer than this. */
    LEAST_MIRRORED_ROWS = 12,
    /* Longer rows hardly feel one more vector. */
    MOST_ROW_VECTORS = 32,
    /* A row of this size fills a narrower vector. */
    HALF_LINE_BYTES = CACHE_LINE_BYTES / 2,
    /* A larger item would be further away by the time of its last pass. */
    MOST_ITEM_BYTES = 256 << 10,
    /* The columns of a smaller one are done too soon to prefetch the next. */
    LEAST_FAR_ITEM_BYTES = 8 << 10,
    /* A C2R that works in its output loses by the added pass if it has fewer rows, or shorter ones. */
    LEAST_OUTPUT_ROWS = 32,
    LEAST_OUTPUT_ROW_BYTES = 256,
};

static bool has_whole_vectors(const dimension *row, const kernel_set *kernels)
{
    const int64_t bytes = row->n * kernels->real_bytes;
    const bool is_narrow = vector_bytes(kernels) < CACHE_LINE_BYTES;
    /* The kernels of short real rows are then as good. */
    const bool is_short = row->n <= LONGEST_SHORT_ROW && is_narrow && (kernels->lanes == 2 || bytes > CACHE_LINE_BYTES);

    if (kernels->lanes == 1 || is_short)
        return false;
    return (bytes % vector_bytes(kernels) == 0 || bytes == HALF_LINE_BYTES) &&
           bytes <= MOST_ROW_VECTORS * vector_bytes(kernels);
}

/* Whether the pass can reach them where they lie, or another can do their steps. */
static bool has_rows_of_bins(const array_shape *shape)
{
    const problem *p = shape->problem;
    const side end = side_of_columns(p);

    return has_steps_on(p, end) ||
           (!array_is_split(end == FROM ? &p->in : &p->out) &&
            shape->dimensions[shape->end_axis - 1].stride[end == FROM ? BUFFER_IN : BUFFER_OUT] == shape->unit);
}

static int64_t rows_of_item(const array_shape *shape)
{
    return bytes_from(shape, shape->first_axis) / bytes_from(shape, shape->end_axis - 1);
}

static bool gains_from_mirroring(const array_shape *shape, const kernel_set *kernels)
{
    const problem *p = shape->problem;
    const dimension *row = &shape->dimensions[shape->end_axis - 1];
    const int64_t rows = rows_of_item(shape);
    const int64_t item_bytes = rows * row->n * kernels->real_bytes;
    const bool is_near = bytes_from(shape, 0) <= shape->costs->unhinted_tile_bytes;
    const bool gains_from_afar = problem_kind(p) == BRIM_C2R && item_bytes >= LEAST_FAR_ITEM_BYTES;

    return rows >= LEAST_MIRRORED_ROWS && item_bytes <= MOST_ITEM_BYTES && has_whole_vectors(row, kernels) &&
           (is_near || gains_from_afar);
}

/* Whether a C2R's item buffer would crowd the second cache level, and its output can take that one's place. */
static bool gains_from_output(const array_shape *shape, const kernel_set *kernels)
{
    const problem *p = shape->problem;

    if (problem_kind(p) != BRIM_C2R || p->aliasing != ALIASING_NONE || has_load_steps(p) || has_store_steps(p) ||
        !has_packed_strides(p, &p->out, p->out.stride, 1) || rows_of_item(shape) < LEAST_OUTPUT_ROWS ||
        p->axes[p->rank - 1].n * kernels->real_bytes < LEAST_OUTPUT_ROW_BYTES)
        return false;
    return bytes_from(shape, shape->first_axis) > shape->costs->uncrowded_item_bytes &&
           bytes_from(shape, 0) <= shape->costs->resident_array_bytes;
}

void consider_mirroring(array_shape *shape, const kernel_set *kernels)
{
    const problem *p = shape->problem;
    dimension *row = &shape->dimensions[shape->end_axis - 1];

    if (p->rank < 2 || p->rank > 3 || p->axes->n == 1 || !axis_is_halved(&p->axes[p->rank - 1]) || row->n % 2 != 0 ||
        has_interleaved_batch(shape) || !has_rows_of_bins(shape))
        return;
    shape->has_complex_output = gains_from_output(shape, kernels);
    shape->is_mirrored = shape->has_complex_output || gains_from_mirroring(shape, kernels);
    row->count -= shape->is_mirrored;
    row->stride[BUFFER_OUT] *= shape->has_complex_output ? 2 : 1;
}
