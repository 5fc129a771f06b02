/* The kernels that need to know where in the problem their tile lies. */
#ifndef BRIM_CPU_RUN_TILE_H
#define BRIM_CPU_RUN_TILE_H

#include "cpu/plan/plan.h"
#include "cpu/run/sharing.h"

typedef struct cursor cursor;

/* It is shown a tile's kernels, which then do not run. */
typedef void tile_visitor(void *context, const cursor *at, const tile_op *ops, const tile_op *end);

/* Where one thread is in one call. The tile_state that these kernels are given is the start of one. */
struct cursor {
    tile_state tile;
    const pass *pass;
    const cpu_plan *plan;
    int64_t whole_batch;
    int64_t batch;                          /* or the block of it that the passes are in */
    const void *const *factors[SIDE_COUNT]; /* the call's */
    sharing_turn turn;
    double call_cycles; /* until its first job has told the threads */
    char *base[BUFFER_COUNT];
    ptrdiff_t imaginary[BUFFER_COUNT];
    tile_visitor *visit; /* or NULL */
    void *context;
    int64_t index[MAX_LOOPS];
};

static inline int64_t count_in_call(const cursor *at, const loop *l)
{
    return l->follows_batch ? at->batch * l->per_item : l->count;
}

/* Of the tile's first number, along the axis of its elements. */
static inline int64_t first_index(const cursor *at, side s)
{
    const pass *p = at->pass;
    int64_t first = 0;

    for (int i = 0; i < p->loop_count; i++)
        first += p->loops[i].axis == p->elements.axis ? at->index[i] * p->loops[i].index_stride[s] : 0;
    return first;
}

/* Convert the tile's numbers from its source into packed runs or rows, or from those to its destination. Storing may
 * change what it reads. */
tile_kernel load_tile;
tile_kernel store_tile;

/* Either of those, whatever its steps. */
void convert_tile(const tile_op *op, const cursor *at, side s);

/* Either of those, for `count` reals from `first` on of the line that a pass packs or unpacks. */
void convert_reals(const cursor *at, side s, int64_t first, int64_t count, char *staging);

/* Either of those, for a half-complex line. */
tile_kernel convert_halfcomplex;

/* The step between a real line and a complex one, with the one factor of its bins. */
tile_kernel multiply_real_line;

/* Makes the tile's multipliers each element's twiddle for its first lane, repeated if its last stage applies them. */
tile_kernel find_twiddles;

/* Makes them its part of the spectrum. */
tile_kernel find_multipliers;

/* Writes the root for that lane to AREA_TWIDDLES. */
tile_kernel compute_real_twiddle;

/* Packs or unpacks a tile's groups of a real-to-real line. */
tile_kernel convert_line_tile;

/* Like load_tile(), where the numbers are those that such a line is packed into. */
tile_kernel load_packed;

/* A tile of PASS_CHANNELS, with as many channels as the call has. Unless those follow the batch, it needs no cursor. */
tile_kernel transpose_channels;

/* The same as load_tile() and store_tile(), for the edge tile of peeling.h. */
tile_kernel load_edge;
tile_kernel store_edge;

/* Copies between a woven endpoint and padded runs. They need no cursor. */
tile_kernel load_woven;
tile_kernel store_woven;

/* Multiplies a line by the pass's table, and pads it with zeros. */
tile_kernel multiply_line;

#endif
