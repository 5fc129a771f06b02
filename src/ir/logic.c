/* Simplifying comparisons, booleans and choices. */
#include "core/integers.h"
#include "ir/emit.h"

static bool is_integer(const ir_builder *b, ir_value x)
{
    return !ir_is_floating(ir_type_of(b, x));
}

ir_value ir_less(ir_builder *b, ir_value x, ir_value y)
{
    if (is_integer(b, x)) {
        ir_match_widths(b, &x, &y);
        if (ir_at(b, x)->most < ir_at(b, y)->least)
            return ir_bool(b, true);
        if (ir_at(b, x)->least >= ir_at(b, y)->most)
            return ir_bool(b, false);
    }
    return ir_emit_op(b, IR_LESS, IR_BOOL, x, y, IR_NONE);
}

ir_value ir_equal(ir_builder *b, ir_value x, ir_value y)
{
    if (is_integer(b, x)) {
        ir_match_widths(b, &x, &y);
        if (ir_at(b, x)->most < ir_at(b, y)->least || ir_at(b, y)->most < ir_at(b, x)->least)
            return ir_bool(b, false);
        if (x == y || (ir_is_constant(b, x) && ir_is_constant(b, y)))
            return ir_bool(b, true);
    }
    return ir_emit_op(b, IR_EQUAL, IR_BOOL, x, y, IR_NONE);
}

/* `decisive` is the constant that settles the result alone. */
static ir_value connect(ir_builder *b, ir_op op, bool decisive, ir_value x, ir_value y)
{
    if (ir_is_constant(b, x))
        return ir_at(b, x)->integer == decisive ? x : y;
    if (ir_is_constant(b, y))
        return ir_at(b, y)->integer == decisive ? y : x;
    return x == y ? x : ir_emit_op(b, op, IR_BOOL, x, y, IR_NONE);
}

ir_value ir_and(ir_builder *b, ir_value x, ir_value y)
{
    if (x == IR_NONE || y == IR_NONE)
        return x == IR_NONE ? y : x;
    return connect(b, IR_AND, false, x, y);
}

ir_value ir_or(ir_builder *b, ir_value x, ir_value y)
{
    return connect(b, IR_OR, true, x, y);
}

ir_value ir_not(ir_builder *b, ir_value x)
{
    if (ir_is_constant(b, x))
        return ir_bool(b, !ir_at(b, x)->integer);
    return ir_at(b, x)->op == IR_NOT ? ir_at(b, x)->arg[0] : ir_emit_op(b, IR_NOT, IR_BOOL, x, IR_NONE, IR_NONE);
}

ir_value ir_select(ir_builder *b, ir_value condition, ir_value x, ir_value y)
{
    if (ir_is_constant(b, condition))
        return ir_at(b, condition)->integer ? x : y;
    if (x == y)
        return x;
    ir_match_widths(b, &x, &y);
    return ir_emit(b, (ir_instruction){.op = IR_SELECT,
                                       .type = ir_type_of(b, x),
                                       .arg = {condition, x, y},
                                       .least = min64(ir_at(b, x)->least, ir_at(b, y)->least),
                                       .most = max64(ir_at(b, x)->most, ir_at(b, y)->most)});
}

static ir_value extreme(ir_builder *b, ir_op op, ir_value x, ir_value y)
{
    int64_t (*const pick)(int64_t, int64_t) = op == IR_MIN ? min64 : max64;

    ir_match_widths(b, &x, &y);

    const ir_instruction u = *ir_at(b, x);
    const ir_instruction v = *ir_at(b, y);

    if (is_integer(b, x) && (u.most <= v.least || v.most <= u.least))
        return (u.most <= v.least) == (op == IR_MIN) ? x : y;
    return ir_emit(
        b, (ir_instruction){
               .op = op, .type = u.type, .arg = {x, y}, .least = pick(u.least, v.least), .most = pick(u.most, v.most)});
}

ir_value ir_min(ir_builder *b, ir_value x, ir_value y)
{
    return extreme(b, IR_MIN, x, y);
}

ir_value ir_max(ir_builder *b, ir_value x, ir_value y)
{
    return extreme(b, IR_MAX, x, y);
}
