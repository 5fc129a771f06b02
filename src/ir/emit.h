/* The builder's own primitives, for the files of this folder. */
#ifndef BRIM_IR_EMIT_H
#define BRIM_IR_EMIT_H

#include "ir/ir.h"

/* The bounds of an IR_I64 that nothing is known of: far enough from overflow to add two. */
#define IR_UNBOUNDED ((int64_t)1 << 61)

typedef struct ir_op_traits {
    const char *name;
    int operands; /* those that must be present */
    bool pure;    /* equal instructions give equal values */
    bool effect;  /* needed even if nothing uses its result */
} ir_op_traits;

extern const ir_op_traits ir_ops[IR_OP_COUNT];

/* Appends the instruction, or finds an equal pure one that is in scope. Integers get their type's bounds, unless
 * `least` or `most` is set. */
ir_value ir_emit(ir_builder *b, ir_instruction instruction);

ir_value ir_emit_op(ir_builder *b, ir_op op, ir_type type, ir_value x, ir_value y, ir_value z);

/* Separates an integer into a value (IR_NONE for a constant) and a constant term. */
ir_value ir_split_term(const ir_builder *b, ir_value x, int64_t *term);

ir_value ir_integer_add(ir_builder *b, ir_value x, ir_value y);
ir_value ir_integer_mul(ir_builder *b, ir_value x, ir_value y);
ir_value ir_integer_neg(ir_builder *b, ir_value x);
ir_value ir_integer_convert(ir_builder *b, ir_type type, ir_value x);

static inline ir_type ir_type_of(const ir_builder *b, ir_value x)
{
    return ir_at(b, x)->type;
}

static inline bool ir_is_constant(const ir_builder *b, ir_value x)
{
    return ir_at(b, x)->op == IR_CONSTANT;
}

/* Brings two integers to one type. */
static inline void ir_match_widths(ir_builder *b, ir_value *x, ir_value *y)
{
    if (ir_type_of(b, *x) == IR_I64 || ir_type_of(b, *y) == IR_I64) {
        *x = ir_integer_convert(b, IR_I64, *x);
        *y = ir_integer_convert(b, IR_I64, *y);
    }
}

#endif
