/* Simplifying floating-point arithmetic. Signs and constant factors are put off until an addition can absorb them,
 * which makes a butterfly's multiplications fused multiply-adds. */
#include "ir/emit.h"

/* value * factor */
typedef struct multiple {
    ir_value value;
    double factor;
} multiple;

static bool is_real_constant(const ir_builder *b, ir_value x, double value)
{
    return ir_is_constant(b, x) && ir_at(b, x)->real == value;
}

static bool is_unit(double factor)
{
    return factor == 1 || factor == -1;
}

static bool is_half(double factor)
{
    return is_unit(2 * factor);
}

static multiple as_multiple(const ir_builder *b, ir_value x)
{
    const ir_instruction *i = ir_at(b, x);

    if (i->op == IR_NEG)
        return (multiple){i->arg[0], -1};
    if (i->op == IR_MUL && ir_is_constant(b, i->arg[1]))
        return (multiple){i->arg[0], ir_at(b, i->arg[1])->real};
    return (multiple){x, 1};
}

static ir_value emit_like(ir_builder *b, ir_op op, ir_value x, ir_value y, ir_value z)
{
    return ir_emit_op(b, op, ir_type_of(b, x), x, y, z);
}

static ir_value times(ir_builder *b, ir_value x, double factor)
{
    const ir_type type = ir_type_of(b, x);
    multiple m = as_multiple(b, x);

    if (factor == 0 || ir_is_constant(b, x))
        return ir_real(b, type, ir_at(b, x)->real * factor + 0.0);
    m.factor *= factor;
    if (is_unit(m.factor))
        return m.factor > 0 ? m.value : emit_like(b, IR_NEG, m.value, IR_NONE, IR_NONE);
    return emit_like(b, IR_MUL, m.value, ir_real(b, type, m.factor), IR_NONE);
}

static ir_value floating_add(ir_builder *b, ir_value x, ir_value y)
{
    const multiple u = as_multiple(b, x);
    const multiple v = as_multiple(b, y);

    if (is_real_constant(b, x, 0) || is_real_constant(b, y, 0))
        return is_real_constant(b, x, 0) ? y : x;
    if (u.value == v.value && (u.factor == v.factor || u.factor == -v.factor))
        return times(b, u.value, u.factor + v.factor);
    if (u.factor == v.factor)
        return times(b, emit_like(b, IR_ADD, u.value, v.value, IR_NONE), u.factor);
    if (u.factor == -v.factor && u.factor > 0)
        return times(b, emit_like(b, IR_SUB, u.value, v.value, IR_NONE), u.factor);
    if (u.factor == -v.factor)
        return times(b, emit_like(b, IR_SUB, v.value, u.value, IR_NONE), v.factor);
    if (is_half(u.factor) && !is_unit(v.factor)) /* it can be put off further, and exactly */
        return times(b, floating_add(b, u.value, times(b, y, 1 / u.factor)), u.factor);
    if (is_half(v.factor) && !is_unit(u.factor))
        return floating_add(b, y, x);
    if (is_unit(v.factor))
        return emit_like(b, IR_FMA, u.value, ir_real(b, ir_type_of(b, x), u.factor), y);
    return emit_like(b, IR_FMA, v.value, ir_real(b, ir_type_of(b, x), v.factor), x);
}

ir_value ir_add(ir_builder *b, ir_value x, ir_value y)
{
    return ir_is_floating(ir_type_of(b, x)) ? floating_add(b, x, y) : ir_integer_add(b, x, y);
}

ir_value ir_neg(ir_builder *b, ir_value x)
{
    return ir_is_floating(ir_type_of(b, x)) ? times(b, x, -1) : ir_integer_neg(b, x);
}

ir_value ir_sub(ir_builder *b, ir_value x, ir_value y)
{
    return ir_add(b, x, ir_neg(b, y));
}

ir_value ir_mul(ir_builder *b, ir_value x, ir_value y)
{
    if (!ir_is_floating(ir_type_of(b, x)))
        return ir_integer_mul(b, x, y);
    if (ir_is_constant(b, y))
        return times(b, x, ir_at(b, y)->real);
    if (ir_is_constant(b, x))
        return times(b, y, ir_at(b, x)->real);
    return emit_like(b, IR_MUL, x, y, IR_NONE);
}

ir_value ir_fma(ir_builder *b, ir_value x, ir_value y, ir_value z)
{
    if (ir_is_constant(b, x) || ir_is_constant(b, y) || is_real_constant(b, z, 0))
        return ir_add(b, z, ir_mul(b, x, y));
    return emit_like(b, IR_FMA, x, y, z);
}

ir_value ir_log2(ir_builder *b, ir_value x)
{
    return emit_like(b, IR_LOG2, x, IR_NONE, IR_NONE);
}

ir_value ir_convert(ir_builder *b, ir_type type, ir_value x)
{
    const ir_instruction from = *ir_at(b, x);

    if (from.type == type)
        return x;
    if (!ir_is_floating(type))
        return ir_integer_convert(b, type, x);
    if (from.op == IR_CONSTANT)
        return ir_real(b, type, ir_is_floating(from.type) ? from.real : (double)from.integer);
    return ir_emit_op(b, IR_CONVERT, type, x, IR_NONE, IR_NONE);
}
