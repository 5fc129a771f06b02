/* Prints each IR_IF_FUNCTION region as a function, and its call. */
#ifndef BRIM_GPU_CODEGEN_PTX_FUNCTIONS_H
#define BRIM_GPU_CODEGEN_PTX_FUNCTIONS_H

#include "gpu/codegen/ptx_instructions.h"

static inline bool starts_function(const ir_builder *b, ir_value v)
{
    return b->code[v].op == IR_IF && b->code[v].integer == IR_IF_FUNCTION;
}

/* `order` is that of order_instructions(), which leaves a region's start and end in their places. */
void ptx_print_function(const ptx_printer *p, const ir_value *order, ir_value start);

/* Gives the region's end. */
ir_value ptx_print_call(const ptx_printer *p, ir_value start);

#endif
