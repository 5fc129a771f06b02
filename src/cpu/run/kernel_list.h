/* A pass's work on one tile, as a list of kernels and their arguments. */
#ifndef BRIM_CPU_RUN_KERNEL_LIST_H
#define BRIM_CPU_RUN_KERNEL_LIST_H

#include "cpu/run/list_writer.h"

/* The pass has its tables. This allocates nothing, so a call with a smaller batch can list its own last tile. */
void list_kernels(const pass *p, tile_kind kind, int64_t lanes, kernel_list *r);

#endif
