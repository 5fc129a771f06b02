/* A pass's work on one tile, as a list of kernels and their arguments. */
#ifndef BRIM_CPU_RUN_KERNEL_LIST_H
#define BRIM_CPU_RUN_KERNEL_LIST_H

#include "cpu/plan/nest.h"
#include "cpu/run/list_writer.h"

#include <string.h>

/* The pass has its tables. This allocates nothing, so a call with a smaller batch can list its own last tile. */
void list_kernels(const pass *p, tile_kind kind, int64_t lanes, kernel_list *r);

/* How many iterations of the node's innermost loop one call of each of its passes' kernels does. */
static inline int lines_at_once(const nest_node *node)
{
    for (const nest_node *child = node->child; child; child = child->next)
        if (!child->pass->list[LAST_TILE]->takes_lines)
            return 1;
    return node->line_group;
}

/* The one kernel of a pass whose list `takes_lines`, for `lines` iterations of a loop. Each has its own part of the
 * line buffer. */
static inline void repeat_op(const pass *p, const loop *around, int64_t lines, tile_op *op)
{
    memcpy(op, p->list[LAST_TILE]->ops, sizeof *op);
    op->elements = lines;
    op->in.pitch = p->endpoint[FROM].buffer == BUFFER_LINE ? (ptrdiff_t)p->line_bytes : around->stride[FROM];
    op->out.pitch = p->endpoint[TO].buffer == BUFFER_LINE ? (ptrdiff_t)p->line_bytes : around->stride[TO];
}

#endif
