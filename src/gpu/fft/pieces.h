/* Axes split into pieces, the order in which they are transformed, and where each lies between passes. */
#ifndef BRIM_GPU_FFT_PIECES_H
#define BRIM_GPU_FFT_PIECES_H

#include "gpu/fft/schedule.h"

enum { MAX_AXIS_PIECES = 8, MAX_MOVES = 2 * MAX_PIECES };

/* Shorter real pieces gain nothing from packing. */
enum { LEAST_PACKED_LENGTH = 4 };

typedef struct axis_split {
    int pieces;
    bool chirped; /* Bluestein's method over the whole axis: the pieces are those of its padded length */
} axis_split;

typedef struct piece {
    int axis;
    int64_t n;
    int64_t weight[SIDE_COUNT];
    int64_t middle_stride;
    bool real;
    bool edges_apart; /* see edges.h */
    bool chirped;
} piece;

/* Whether it travels as a complex piece of half the length. */
static inline bool is_packed(const piece *part)
{
    return part->real && part->n % 2 == 0 && part->n >= LEAST_PACKED_LENGTH;
}

/* How many of its values lie between passes. */
static inline int64_t kept_count(const piece *part)
{
    return !part->real ? part->n : part->edges_apart ? (part->n - 1) / 2 : part->n / 2 + 1;
}

/* Transforming one piece. A chirped axis goes down through its pieces and then back up. */
typedef struct move {
    int piece;
    bool back;
} move;

/* The first pass writes the middle buffer, the last reads it, and the others work in place there. */
typedef struct piece_plan {
    bool low_memory;
    int count;
    piece pieces[MAX_PIECES]; /* by axis, most significant input digit first */
    int move_count;
    move moves[MAX_MOVES];
    gpu_buffer middle;
    int64_t middle_batch_stride[BRIM_MAX_RANK];
    int64_t work_scalars;
    int64_t mirror_piece;
} piece_plan;

/* False if a length has too few prime factors for its split. */
bool split_axes(const problem *p, bool low_memory, const axis_split *splits, piece_plan *plan);

/* Describes the pass that makes moves `from` to `to` - 1, up to its shape. False if they cannot share a pass. Without
 * `merge`, dimension i is the same piece in every pass. */
bool describe_pass(const problem *p, const piece_plan *plan, int from, int to, bool merge, gpu_pass *pass);

#endif
