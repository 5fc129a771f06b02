/* A pass's work on one tile, as a list of kernels and their arguments. */
#ifndef BRIM_CPU_RUN_KERNEL_LIST_H
#define BRIM_CPU_RUN_KERNEL_LIST_H

#include "cpu/plan/pass.h"

/* The stages, and at most three kernels before them and five after. */
enum { MAX_OPS = MAX_STAGES + 8 };

typedef struct kernel_list {
    int64_t lanes;
    int count;
    bool takes_lines; /* it is one kernel on one element, and would do a line for each further element */
    tile_op ops[MAX_OPS];
} kernel_list;

/* The pass has its tables. This allocates nothing, so a call with a smaller batch can list its own last tile. */
void list_kernels(const pass *p, tile_kind kind, int64_t lanes, kernel_list *r);

#endif
