#include "cpu/run/tile.h"

#include <string.h>

void transpose_channels(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const cursor *at = (const cursor *)tile;
    const pass *p = at->pass;
    const tile_kernels *k = p->kernels->tile;
    const bool separates = p->endpoint[FROM].layout == LAYOUT_ROWS;
    const bool reals = p->unit == p->kernels->real_bytes;
    const tile_op vectors = {.in.pitch = (separates ? &p->lanes : &p->elements)->stride[FROM],
                             .out.pitch = (separates ? &p->elements : &p->lanes)->stride[TO],
                             .elements = p->elements.follows_batch ? at->batch : p->elements.count,
                             .lanes = op->lanes - op->lanes % p->vector_lanes,
                             .layers = 1};

    (separates ? (reals ? k->gather_reals : k->gather) : (reals ? k->scatter_reals : k->scatter))(&vectors, from, to,
                                                                                                  tile);
    for (ptrdiff_t lane = vectors.lanes; lane < op->lanes; lane++)
        for (ptrdiff_t e = 0; e < vectors.elements; e++)
            memcpy(to + lane * p->lanes.stride[TO] + e * p->elements.stride[TO],
                   from + lane * p->lanes.stride[FROM] + e * p->elements.stride[FROM], (size_t)p->unit);
}
