/* Lists the dimensions of a problem, and decides which of its batch go around the items and which inside. */
#ifndef BRIM_CPU_PLAN_DIMENSIONS_H
#define BRIM_CPU_PLAN_DIMENSIONS_H

#include "cpu/plan/shape.h"

void list_dimensions(array_shape *shape);

/* Fills `nesting`, once the list is final. */
void nest_dimensions(array_shape *shape);

/* In the output. */
static inline bool has_wider_stride(const dimension *a, const dimension *b)
{
    return abs64(a->stride[BUFFER_OUT]) > abs64(b->stride[BUFFER_OUT]);
}

#endif
