#include "box.h"

int64_t box_volume(const box *b)
{
    int64_t volume = 1;

    for (int d = 0; d < DIMENSIONS; d++)
        volume *= b->count[d];
    return volume;
}

box box_intersection(const box *a, const box *b)
{
    box both;

    for (int d = 0; d < DIMENSIONS; d++) {
        both.start[d] = larger(a->start[d], b->start[d]);
        both.count[d] = smaller(a->start[d] + a->count[d], b->start[d] + b->count[d]) - both.start[d];
        if (both.count[d] <= 0)
            return (box){0};
    }
    return both;
}

int64_t box_shared_volume(const box *a, const box *b)
{
    const box both = box_intersection(a, b);

    return box_volume(&both);
}

box box_part(box whole, int dimension, int index, int parts)
{
    const int64_t least = whole.count[dimension] / parts, spare = whole.count[dimension] % parts;

    whole.start[dimension] += index * least + smaller(index, spare);
    whole.count[dimension] = least + (index < spare);
    return whole;
}

box grid_box(const grid *g, const box *whole, int rank)
{
    const box row = box_part(*whole, g->dimension[0], rank / g->parts[1], g->parts[0]);

    return box_part(row, g->dimension[1], rank % g->parts[1], g->parts[1]);
}

int64_t view_offset(const view *v, const box *b)
{
    int64_t offset = v->origin;

    for (int d = 0; d < DIMENSIONS; d++)
        offset += b->start[d] * v->stride[d] * v->element_bytes;
    return offset;
}

view view_placed(view v, const box *b, int64_t offset)
{
    v.origin += offset - view_offset(&v, b);
    return v;
}

view view_packed(array_name array, int64_t element_bytes, const box *b)
{
    view v = {.array = array, .element_bytes = element_bytes};
    int64_t stride = 1;

    for (int d = DIMENSIONS - 1; d >= 0; stride *= b->count[d--])
        v.stride[d] = stride;
    return view_placed(v, b, 0);
}

bool view_is_contiguous(const view *v, const box *b)
{
    int64_t stride = 1;

    for (int d = DIMENSIONS - 1; d >= 0; stride *= b->count[d--])
        if (b->count[d] > 1 && v->stride[d] != stride)
            return false;
    return true;
}

bool view_is_ordered(const view *v, const box *b)
{
    int64_t reach = 0;

    for (int d = DIMENSIONS - 1; d >= 0; d--) {
        if (b->count[d] > 1 && v->stride[d] <= reach)
            return false;
        reach += v->stride[d] * (b->count[d] - 1);
    }
    return true;
}
