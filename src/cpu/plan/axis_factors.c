#include "cpu/plan/axis_factors.h"

#include "cpu/plan/job.h"
#include "cpu/plan/steps.h"

enum {
    /* Rows this long fill the tiles of a long column's factors. */
    WIDE_ROW_BYTES = 512,
    /* The most room that a column takes for each of its points when it is not factored: two of the widest vectors. */
    COLUMN_POINT_BYTES = 256,
    /* Fewer interleaved lines are quicker to separate. */
    LEAST_TRANSPOSED_LINES = 12,
    /* A square of rows may be this large, and this long on each side. */
    SQUARE_BYTES = 2200 << 10,
    LONGEST_SQUARE_SIDE = 16,
};

/* Otherwise, as in Fortran order, the rows take their lanes from the columns, which must stay whole. */
static bool has_near_rows(const problem *p)
{
    const int last = p->rank - 1;

    return (abs64(p->in.stride[last]) <= abs64(p->in.stride[last - 1]) || p->in.stride[last - 1] == 0) &&
           abs64(p->out.stride[last]) <= abs64(p->out.stride[last - 1]);
}

/* What lies between two elements of a column in the output. */
static int64_t bytes_of_row(const array_shape *shape, int column)
{
    int64_t bytes = shape->unit * shape->dimensions[shape->end_axis - 1].count;

    for (const dimension *d = &shape->dimensions[shape->end_axis]; d < &shape->dimensions[shape->count]; d++)
        bytes *= has_wider_stride(d, &shape->dimensions[column]) ? 1 : d->count;
    return bytes;
}

/* How many rows of the last axis to finish together, as a factor of the axis before it; 1 for none. */
static int64_t choose_row_group(const array_shape *shape)
{
    const costs *k = shape->costs;
    const int64_t column = shape->dimensions[shape->end_axis - 2].n;
    const int64_t row_bytes = bytes_of_row(shape, shape->end_axis - 2);
    const int64_t plane_bytes = column * row_bytes;
    /* Twiddles can centre a column only between two even factors. */
    const bool even = shape->centered_axes >> shape->dimensions[shape->end_axis - 2].axis & 1 && column % 4 == 0;
    /* The first factor has only a row's lanes, and that of a C2R is the long one. */
    const bool is_narrow =
        problem_kind(shape->problem) == BRIM_C2R ? row_bytes <= LINE_PAIR_BYTES : row_bytes < CACHE_LINE_BYTES;
    int64_t group = 1;

    if (column <= (plane_bytes < k->shared_cache_bytes ? 2 * k->long_column : k->long_column) ||
        plane_bytes <= k->ungrouped_bytes || is_narrow ||
        (column <= MAX_TILE_LENGTH && row_bytes < k->ungrouped_row_bytes))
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

    if (n > MAX_TILE_LENGTH && (short_of_room || bytes_of_row(shape, position) >= WIDE_ROW_BYTES))
        return choose_factors((factor_request){.kernels = kernels, .n = n});
    if (group == 1)
        return (factorization){.count = 1};
    return problem_kind(shape->problem) == BRIM_C2R ? (factorization){2, {n / group, group}, .cost = 0}
                                                    : (factorization){2, {group, n / group}, .cost = 0};
}

/* Makes each factor a dimension, to be transformed in place. The first varies slowest in the input and fastest in the
 * output; the rows move from the one order to the other while they are transformed. */
static bool factor_axis(array_shape *shape, int position, const factorization *f)
{
    const dimension whole = shape->dimensions[position];
    const bool rows_last = problem_kind(shape->problem) == BRIM_C2R;
    int64_t before = 1;

    if (f->count < 2)
        return false;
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
    return true;
}

/* A square costs two copies, which a column repays only if no tile holds it, or if its runs crowd the caches. */
static bool gains_from_squares(const array_shape *shape)
{
    const problem *p = shape->problem;
    const dimension *row = &shape->dimensions[shape->end_axis - 1];

    if (p->rank != 2 || has_interleaved_batch(shape) || array_is_split(&p->in) || array_is_split(&p->out) ||
        row->stride[shape->between] != shape->unit || row->count * shape->unit < WIDE_ROW_BYTES)
        return false;
    if (row[-1].stride[shape->between] % (CACHE_WAY_BYTES / 2) == 0)
        return row[-1].n > shape->costs->crowded_column;
    return row[-1].n > MAX_TILE_LENGTH && bytes_from(shape, shape->first_axis) > shape->costs->unsquared_bytes;
}

/* 1 for none. */
static int64_t choose_square_side(const array_shape *shape)
{
    const int64_t column = shape->dimensions[shape->first_axis].n;
    const int64_t row_bytes = bytes_from(shape, shape->first_axis + 1);
    int64_t best = 1;

    for (int64_t r = 3; r <= LONGEST_SQUARE_SIDE && r * r * row_bytes <= SQUARE_BYTES; r++)
        if (column % (r * r) == 0 && column / r <= MAX_TILE_LENGTH)
            best = r;
    return best;
}

/* In place, rows can change places only within a set that they fill again. With a column of r x s x r points, the rows
 * of one middle index are such a set: a square, which is transposed on its way through a buffer. That does one short
 * factor. The other two are one pass, which finds or leaves its elements woven by that transposition. */
static bool factor_in_squares(array_shape *shape)
{
    const int64_t r = gains_from_squares(shape) ? choose_square_side(shape) : 1;
    dimension *d = &shape->dimensions[shape->first_axis];
    const int64_t n = d->n;

    if (r == 1)
        return false;
    factor_axis(shape, shape->first_axis, &(factorization){3, {r, n / r / r, r}, .cost = 0});

    const dimension middle = d[1];

    d[1] = d[0];
    d[0] = middle;
    d[0].n *= r;
    d[0].period = problem_kind(shape->problem) == BRIM_C2R ? n : 0;
    d[1].is_folded_in = d[2].ends_apart = true;
    shape->square_side = r;
    return true;
}

/* Whether long rows are interleaved in the input alone. Passes across them would end by scattering single numbers,
 * whereas their first factor can transpose, and give the others their lanes. */
static bool transposes_long_rows(const array_shape *shape)
{
    const problem *p = shape->problem;
    const dimension *row = &shape->dimensions[shape->end_axis - 1];
    const ptrdiff_t near_bytes = min64(abs64(row->stride[BUFFER_IN]), CACHE_LINE_BYTES);
    bool has_lanes = false;

    if (row->n <= MAX_TILE_LENGTH || row->stride[BUFFER_OUT] != shape->unit || problem_kind(p) != BRIM_C2C ||
        shape->between != BUFFER_OUT || has_load_steps(p) || has_store_steps(p) || shape->centered_axes)
        return false;
    for (const dimension *d = shape->dimensions; d < shape->dimensions + shape->count; d++)
        has_lanes |=
            d->stride[BUFFER_IN] > 0 && d->stride[BUFFER_IN] < near_bytes && d->count >= LEAST_TRANSPOSED_LINES;
    return has_lanes;
}

bool factor_axes(array_shape *shape, const kernel_set *kernels)
{
    const problem *p = shape->problem;
    bool factored = false;

    if (problem_kind(p) == BRIM_R2R || shape->is_mirrored)
        return false;
    if (problem_in_place(p) && shape->between != BUFFER_ITEM)
        return shape->thrift == THRIFT_NONE && factor_in_squares(shape);
    for (int i = shape->end_axis - 2; i >= shape->first_axis; i--) {
        const factorization f = choose_column_factors(shape, kernels, i);

        factored |= factor_axis(shape, i, &f);
    }
    if (transposes_long_rows(shape)) {
        const int last = shape->end_axis - 1;
        const factorization f = choose_factors((factor_request){.kernels = kernels, .n = shape->dimensions[last].n});

        factored |= factor_axis(shape, last, &f);
    }
    return factored;
}
