/* Joins a thread's global accesses of single scalars into vectors, where they are adjacent and provably aligned. */
#ifndef BRIM_GPU_CODEGEN_WIDEN_H
#define BRIM_GPU_CODEGEN_WIDEN_H

#include "ir/ir.h"

enum { WIDEST_ACCESS_BYTES = 16 };

/* For a complete kernel whose pointers are all multiples of WIDEST_ACCESS_BYTES. */
void widen_accesses(ir_builder *b);

#endif
