#include "cpu/plan/dimensions.h"

#include "cpu/plan/tiles.h"

/* Longer runs make good use of the caches wherever they lie. */
enum { SHORT_RUN_BYTES = 256 };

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

/* Whether a batch dimension cuts that array's items into short runs, which do not stay near until the next item needs
 * what lies beside them. */
static bool scatters_items(const problem *p, const dimension *batch, buffer b)
{
    const ptrdiff_t run_bytes = abs64(batch->stride[b]);
    ptrdiff_t pitch = PTRDIFF_MAX;
    int64_t runs = 1;

    for (int a = 0; a < p->rank; a++) {
        const dimension axis = axis_dimension(p, a);

        if (abs64(axis.stride[b]) > run_bytes) {
            runs *= axis.count;
            pitch = min64(pitch, abs64(axis.stride[b]));
        }
    }
    return run_bytes > 0 && run_bytes < SHORT_RUN_BYTES && room_in_cache(runs, pitch) > FIRST_CACHE_BYTES;
}

static bool is_nearest_in_output(const problem *p, const dimension *batch)
{
    bool nearest = true;

    for (int d = 0; d < p->rank + p->batch_rank; d++) {
        const dimension other = d < p->rank ? axis_dimension(p, d) : batch_dimension(p, d - p->rank);

        nearest &= other.n == 1 || !has_wider_stride(batch, &other);
    }
    return nearest;
}

static bool is_interleaved(const problem *p, const dimension *batch)
{
    return p->rank > 1 && (is_nearest_in_output(p, batch) || scatters_items(p, batch, BUFFER_IN) ||
                           scatters_items(p, batch, BUFFER_OUT));
}

static void insert_interleaved(array_shape *shape, const dimension *batch)
{
    dimension *slot = &shape->dimensions[shape->count++];

    for (; slot > &shape->dimensions[shape->end_axis] && has_wider_stride(batch, slot - 1); slot--)
        *slot = slot[-1];
    *slot = *batch;
}

void list_dimensions(array_shape *shape)
{
    const problem *p = shape->problem;
    dimension interleaved[BRIM_MAX_RANK];
    int count = 0;

    for (int b = 0; b < p->batch_rank; b++) {
        const dimension d = batch_dimension(p, b);

        if (d.count > 1)
            *(is_interleaved(p, &d) ? &interleaved[count++] : &shape->dimensions[shape->count++]) = d;
    }
    shape->first_axis = shape->count;
    for (int a = 0; a < p->rank; a++)
        shape->dimensions[shape->count++] = axis_dimension(p, a);
    shape->end_axis = shape->count;
    for (int i = 0; i < count; i++)
        insert_interleaved(shape, &interleaved[i]);
}

/* An interleaved batch dimension goes between the axes, where the output has it. */
void nest_dimensions(array_shape *shape)
{
    const dimension *d = shape->dimensions;

    for (int depth = 0, other = 0, batch = shape->end_axis; depth < shape->count; depth++) {
        const bool takes_batch = other >= shape->first_axis && batch < shape->count &&
                                 (other == shape->end_axis || has_wider_stride(&d[batch], &d[other]));

        shape->nesting[depth] = takes_batch ? batch++ : other++;
    }
}

int64_t bytes_from(const array_shape *shape, int first)
{
    int64_t bytes = shape->unit;

    for (int i = first; i < shape->count; i++)
        bytes *= shape->dimensions[i].count;
    return bytes;
}
