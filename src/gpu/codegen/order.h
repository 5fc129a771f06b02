/* The order in which a kernel's instructions are printed. Without its slower optimisations the assembler mostly keeps
 * to it, so this does what they would: each store follows its own arithmetic, and tables are read well ahead. */
#ifndef BRIM_GPU_CODEGEN_ORDER_H
#define BRIM_GPU_CODEGEN_ORDER_H

#include "ir/ir.h"

/* Gives every instruction's number once, from order[1] on, or NULL for lack of memory. The caller frees it. Only
 * loads from tables, with their addresses, cross a barrier or an IR_IF_NEEDED. Other accesses keep their order. */
ir_value *order_instructions(const ir_kernel *kernel);

#endif
