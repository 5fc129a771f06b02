/* Shares a tile's prefetching out among its kernels, so that memory is kept busy for as long as they run. */
#ifndef BRIM_CPU_RUN_HINTS_H
#define BRIM_CPU_RUN_HINTS_H

#include "cpu/run/list_writer.h"

/* To a list that is complete. */
void add_hints(const list_writer *w);

#endif
