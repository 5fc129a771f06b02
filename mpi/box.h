/* Boxes of indices, and where their elements lie in an array. */
#ifndef BRIM_MPI_BOX_H
#define BRIM_MPI_BOX_H

#include <brimstone.h>
#include <stdbool.h>

/* Dimension 0 is the batch, and axis i is dimension i + 1. Those beyond the last axis have one index. */
enum { DIMENSIONS = BRIM_MAX_RANK + 1 };

/* A set of dimensions, with a bit for each. */
typedef unsigned dimensions;

static inline dimensions only(int dimension)
{
    return 1U << dimension;
}

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

typedef struct box {
    int64_t start[DIMENSIONS], count[DIMENSIONS];
} box;

int64_t box_volume(const box *b);
box box_intersection(const box *a, const box *b);
int64_t box_shared_volume(const box *a, const box *b);

/* Part `index` of `parts` along a dimension. Parts differ by at most one index, and none is larger than the first. */
box box_part(box whole, int dimension, int index, int parts);

/* An arrangement of ranks that splits two dimensions. Neighbouring ranks differ along the second. */
typedef struct grid {
    int dimension[2], parts[2];
} grid;

box grid_box(const grid *g, const box *whole, int rank);

/* The memory that a call works on. */
typedef enum array_name { INPUT, OUTPUT, FIRST_WORK, SECOND_WORK, PACKED, SCRATCH, ARRAYS } array_name;

typedef struct view {
    array_name array;
    int64_t element_bytes;
    int64_t origin;             /* bytes from the array to where index 0 of every dimension would be */
    int64_t stride[DIMENSIONS]; /* in elements */
} view;

/* Bytes from the array to the first element of `b`. */
int64_t view_offset(const view *v, const box *b);

/* Sets the origin, so that the first element of `b` is `offset` bytes into the array. */
view view_placed(view v, const box *b, int64_t offset);

view view_packed(array_name array, int64_t element_bytes, const box *b);

/* Whether the elements of `b` follow one another in the order of their indices: without gaps, or with any. */
bool view_is_contiguous(const view *v, const box *b);
bool view_is_ordered(const view *v, const box *b);

#endif
