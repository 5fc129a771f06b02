/* A problem's array as the passes see it: which dimensions it has, and where they lie in each buffer. */
#ifndef BRIM_CPU_PLAN_DIMENSIONS_H
#define BRIM_CPU_PLAN_DIMENSIONS_H

#include "cpu/plan/pass.h"

/* Long channels that are separated together. More make longer runs, and take more room. */
enum { CHANNEL_BLOCK = 32 };

/* An axis, a factor of its length, or a batch dimension. */
typedef struct dimension {
    int64_t count; /* on the frequency side */
    int64_t n;
    ptrdiff_t stride[BUFFER_COUNT];
    int axis;
    int64_t index_stride[SIDE_COUNT];
    bool follows_batch;
    int64_t batch_step; /* as a loop's */
    int64_t period;     /* for a factor that others follow: its length times theirs */
    bool is_folded_in;  /* the pass of a neighbour transforms it too: that of small blocks, or a woven one */
    bool ends_apart;    /* a column that is not in place: its end towards the rows lies in BUFFER_SECOND_ITEM */
} dimension;

/* The batch dimensions around an item, then the axes, then the batch dimensions that are interleaved with them. */
typedef struct array_shape {
    const problem *problem;
    const costs *costs;
    ptrdiff_t unit;
    ptrdiff_t vector_bytes;
    dimension dimensions[MAX_LOOPS];
    int nesting[MAX_LOOPS]; /* their positions, from the outermost loop inwards */
    uint32_t centered_axes; /* a bit for each whose twiddles are to centre it */
    thrift thrift;
    int count;
    int first_axis;
    int end_axis;
    buffer between;          /* where the data lies between two axes */
    bool has_tiny_items;     /* each axis takes a block of the batch, which gives it lanes; the item buffer holds one */
    int first_in_block;      /* 1 if the first dimension counts those blocks, and 0 if the batch is one */
    bool sweeps_items;       /* steps may be a pass along whole items, since their rows are slow to stage */
    bool has_small_blocks;   /* one pass transforms the last two axes */
    int64_t square_side;     /* if not 0, rows in place are finished in squares of this side: see axis_factors.c */
    bool is_mirrored;        /* the axes take a real item as a complex one: see mirroring.h */
    bool has_complex_output; /* and a C2R's lies in its output, whose strides then count pairs of reals */
    size_t bytes[BUFFER_COUNT]; /* of those that hold items */
    bool has_reals_apart;       /* a pass of its own does the steps of a real side */
    buffer reals;               /* where they lie between that pass and their rows */
    buffer bins;                /* where mirrored rows have those, between their steps and their real processing */
} array_shape;

/* Those of the batch go around the items or inside them. */
void list_dimensions(array_shape *shape);

/* Fills `nesting`, once the list is final. */
void nest_dimensions(array_shape *shape);

/* Of dimension `first` and all after it, on the frequency side. */
int64_t bytes_from(const array_shape *shape, int first);

/* In the output. */
static inline bool has_wider_stride(const dimension *a, const dimension *b)
{
    return abs64(a->stride[BUFFER_OUT]) > abs64(b->stride[BUFFER_OUT]);
}

/* The first axis is transformed last, except by a C2R. */
static inline side side_of_columns(const problem *p)
{
    return problem_kind(p) == BRIM_C2R ? FROM : TO;
}

static inline bool has_axis_at(const array_shape *shape, int position)
{
    return position >= shape->first_axis && position < shape->end_axis;
}

static inline bool has_interleaved_batch(const array_shape *shape)
{
    return shape->end_axis < shape->count;
}

/* Whether that dimension is the short factor of a column, whose rows lie far apart in an input from main memory. */
static inline bool is_far_row_group(const array_shape *shape, int position)
{
    return position == shape->end_axis - 2 && position > shape->first_axis &&
           shape->dimensions[position - 1].axis == shape->dimensions[position].axis &&
           problem_kind(shape->problem) != BRIM_C2R && bytes_from(shape, 0) > shape->costs->shared_cache_bytes;
}

/* The nearest with a pass of its own, towards the rows for a `step` of 1 and away from them for -1. */
static inline int next_dimension(const array_shape *shape, int own, int step)
{
    return own + (has_axis_at(shape, own + step) && shape->dimensions[own + step].is_folded_in ? 2 * step : step);
}

/* The first of the dimensions that the workspace holds between two axes. */
static inline int first_buffered(const array_shape *shape)
{
    return shape->has_tiny_items ? shape->first_in_block : shape->first_axis;
}

#endif
