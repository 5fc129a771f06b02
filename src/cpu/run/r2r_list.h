/* The kernels of a pass that transforms a tile of real-to-real lines. */
#ifndef BRIM_CPU_RUN_R2R_LIST_H
#define BRIM_CPU_RUN_R2R_LIST_H

#include "cpu/run/list_writer.h"

void list_r2r_kernels(list_writer *w);

#endif
