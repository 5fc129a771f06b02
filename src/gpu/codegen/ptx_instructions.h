/* Prints single instructions as PTX. */
#ifndef BRIM_GPU_CODEGEN_PTX_INSTRUCTIONS_H
#define BRIM_GPU_CODEGEN_PTX_INSTRUCTIONS_H

#include "core/text.h"
#include "ir/ir.h"

/* From this architecture on, the text is for sm_90, and before it for sm_75. These are the oldest targets that have
 * what we use, so that old drivers accept the text; newer GPUs run it as well. */
enum { NEWER_TARGET = 90, OLDER_TARGET = 75 };

typedef struct ptx_printer {
    const ir_builder *b;
    int architecture;
    bool quick;
    text *out;
} ptx_printer;

/* Opens a function's body, and declares the registers that its instructions name. */
void ptx_print_registers(const ptx_printer *p);

void ptx_print_instruction(const ptx_printer *p, ir_value v);

/* A value goes to a function as the argument "value" and its number. */
void ptx_print_passing(const ptx_printer *p, ir_value v);
void ptx_print_receiving(const ptx_printer *p, ir_value v);

#endif
