/* Decides where a problem's array lies between its axes, and in what blocks its batch goes. */
#ifndef BRIM_CPU_PLAN_SHAPE_H
#define BRIM_CPU_PLAN_SHAPE_H

#include "cpu/plan/dimensions.h"

/* Whether a tile does both axes of real-to-real blocks, where so many of those can be its lanes. */
static inline bool takes_whole_blocks(int64_t rows, int64_t row, int64_t lanes)
{
    enum { SMALL_BLOCK_POINTS = 256 }; /* a vector's width of those stays in the first cache level */

    return rows * row <= SMALL_BLOCK_POINTS && 2 * lanes > min64(rows, row);
}

void shape_problem(const problem *p, const kernel_set *kernels, uint32_t centered_axes, thrift saving,
                   array_shape *shape);

/* Moves one end of each column that would be slow in place to the second item buffer, if that is free.
 * `has_pass_beyond` says that a pass of steps or over mirrored rows lies between the columns and their array. */
void alternate_buffers(array_shape *shape, const kernel_set *kernels, bool has_pass_beyond);

#endif
