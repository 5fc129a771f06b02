/* The second half of an inverse STFT, as every device sees it: from frames in the workspace to the signal.
 *
 * The signal is cut into rows of one hop, so frame f starts at row f. Each sample adds up its own frames, the latest
 * first, so nothing depends on which thread takes it. Lengths here count scalars, of which a complex sample has two. */
#ifndef BRIM_CORE_OVERLAP_ADD_H
#define BRIM_CORE_OVERLAP_ADD_H

#include "core/integers.h"
#include "core/problem.h"

typedef struct overlap_add {
    brim_precision precision;
    int parts; /* scalars in a sample */
    int64_t n; /* of a frame */
    int64_t hop;
    int64_t frames;
    int64_t frame_stride; /* in the input */
    int64_t start;        /* the part of the signal that is stored */
    int64_t end;
    int64_t out_stride; /* from one sample to the next */
    int64_t out_item_stride;

    /* A slice is so many rows of at most so many items. The workspace has room for so many packed frames of each. */
    int64_t slice_rows;
    int64_t slice_items;
    int64_t slice_frames;

    /* In the precision, and valid only while planning: the window, then rows of gains, which undo the sum of its
     * squares. All rows that have every frame share one, and so do all that have none, which is the last. */
    const void *table;
} overlap_add;

typedef struct overlap_add_slice {
    const void *frames; /* aligned as a workspace is */
    void *out;          /* sample `start` of the slice's first item */
    int64_t items;
    int64_t first_row;
    int64_t first_frame;
    brim_stream stream;
} overlap_add_slice;

/* The most frames that a sample has. */
static inline int64_t overlap_depth(const overlap_add *o)
{
    return divide_up(o->n, o->hop);
}

static inline int64_t overlap_stored_rows(const overlap_add *o)
{
    return divide_up(o->end, o->hop) - o->start / o->hop;
}

/* Rows that have every frame, but for the first such. */
static inline int64_t overlap_repeated_rows(const overlap_add *o)
{
    return max64(o->frames - overlap_depth(o), 0);
}

static inline int64_t overlap_gain_rows(const overlap_add *o)
{
    return o->frames - overlap_repeated_rows(o) + overlap_depth(o);
}

static inline int64_t overlap_gain_row(const overlap_add *o, int64_t row)
{
    const int64_t skipped = min64(max64(row - overlap_depth(o) + 1, 0), overlap_repeated_rows(o));

    return min64(row - skipped, overlap_gain_rows(o) - 1);
}

static inline size_t overlap_table_bytes(const overlap_add *o)
{
    return (size_t)(o->n + overlap_gain_rows(o) * o->hop) * precision_bytes(o->precision);
}

#endif
