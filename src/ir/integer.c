/* Simplifying integers. Constant terms move outwards and every value carries bounds, so the indices of an unrolled
 * kernel reduce to a few shared bases plus offsets that fit in its loads and stores. */
#include "core/integers.h"
#include "ir/emit.h"

typedef struct bounds {
    int64_t least;
    int64_t most;
} bounds;

static bounds bounds_of(const ir_builder *b, ir_value x)
{
    return (bounds){ir_at(b, x)->least, ir_at(b, x)->most};
}

static int64_t clamped(int64_t value)
{
    return max64(-IR_UNBOUNDED, min64(IR_UNBOUNDED, value));
}

static int64_t clamped_product(int64_t x, int64_t y)
{
    int64_t product;

    if (__builtin_mul_overflow(x, y, &product))
        return (x < 0) == (y < 0) ? IR_UNBOUNDED : -IR_UNBOUNDED;
    return clamped(product);
}

static bounds sum_bounds(bounds x, bounds y)
{
    return (bounds){clamped(x.least + y.least), clamped(x.most + y.most)};
}

static bounds product_bounds(bounds x, bounds y)
{
    const int64_t corner[] = {clamped_product(x.least, y.least), clamped_product(x.least, y.most),
                              clamped_product(x.most, y.least), clamped_product(x.most, y.most)};

    return (bounds){min64(min64(corner[0], corner[1]), min64(corner[2], corner[3])),
                    max64(max64(corner[0], corner[1]), max64(corner[2], corner[3]))};
}

static bool fits_32(bounds range)
{
    return range.least >= INT32_MIN && range.most <= INT32_MAX;
}

static ir_value emit_bounded(ir_builder *b, ir_op op, ir_type type, ir_value x, ir_value y, bounds range)
{
    if (type == IR_I32)
        range = (bounds){max64(range.least, INT32_MIN), min64(range.most, INT32_MAX)};
    if (range.least == range.most && abs64(range.least) < IR_UNBOUNDED) /* clamped bounds meet by chance */
        return ir_int(b, type, range.least);
    return ir_emit(b,
                   (ir_instruction){.op = op, .type = type, .arg = {x, y}, .least = range.least, .most = range.most});
}

ir_value ir_split_term(const ir_builder *b, ir_value x, int64_t *term)
{
    const ir_instruction *i = ir_at(b, x);

    *term = 0;
    if (i->op == IR_CONSTANT) {
        *term = i->integer;
        return IR_NONE;
    }
    if (i->op == IR_ADD && ir_is_constant(b, i->arg[1])) {
        *term = ir_at(b, i->arg[1])->integer;
        return i->arg[0];
    }
    return x;
}

static ir_value join_term(ir_builder *b, ir_type type, ir_value base, int64_t term)
{
    if (base != IR_NONE && term == 0)
        return base;

    const ir_value constant = ir_int(b, type, term);

    if (base == IR_NONE)
        return constant;
    return emit_bounded(b, IR_ADD, type, base, constant, sum_bounds(bounds_of(b, base), (bounds){term, term}));
}

ir_value ir_integer_add(ir_builder *b, ir_value x, ir_value y)
{
    int64_t x_term;
    int64_t y_term;

    ir_match_widths(b, &x, &y);

    const ir_type type = ir_type_of(b, x);
    const ir_value u = ir_split_term(b, x, &x_term);
    const ir_value v = ir_split_term(b, y, &y_term);
    ir_value base = u == IR_NONE ? v : u;

    if (u != IR_NONE && v != IR_NONE)
        base =
            emit_bounded(b, IR_ADD, type, u < v ? u : v, u < v ? v : u, sum_bounds(bounds_of(b, u), bounds_of(b, v)));
    return join_term(b, type, base, x_term + y_term);
}

static ir_value scaled(ir_builder *b, ir_value x, int64_t factor)
{
    const ir_type type = ir_type_of(b, x);
    int64_t term;
    ir_value base = ir_split_term(b, x, &term);
    const ir_instruction inner = *ir_at(b, base);

    term *= factor;
    if (inner.op == IR_MUL && ir_is_constant(b, inner.arg[1])) {
        base = inner.arg[0];
        factor *= ir_at(b, inner.arg[1])->integer;
    }
    if (factor == 0)
        base = IR_NONE;
    if (base != IR_NONE && factor != 1) {
        const ir_value constant = ir_int(b, type, factor);

        base =
            emit_bounded(b, IR_MUL, type, base, constant, product_bounds(bounds_of(b, base), (bounds){factor, factor}));
    }
    return join_term(b, type, base, term);
}

ir_value ir_integer_mul(ir_builder *b, ir_value x, ir_value y)
{
    ir_match_widths(b, &x, &y);
    if (ir_is_constant(b, y))
        return scaled(b, x, ir_at(b, y)->integer);
    if (ir_is_constant(b, x))
        return scaled(b, y, ir_at(b, x)->integer);
    return emit_bounded(b, IR_MUL, ir_type_of(b, x), x, y, product_bounds(bounds_of(b, x), bounds_of(b, y)));
}

ir_value ir_integer_neg(ir_builder *b, ir_value x)
{
    return scaled(b, x, -1);
}

ir_value ir_integer_convert(ir_builder *b, ir_type type, ir_value x)
{
    int64_t term;
    const ir_value base = ir_split_term(b, x, &term);

    if (ir_type_of(b, x) == type)
        return x;
    if (base == IR_NONE)
        return ir_int(b, type, term);
    if (type == IR_I32 && !(fits_32(bounds_of(b, base)) && fits_32((bounds){term, term})))
        return emit_bounded(b, IR_CONVERT, type, x, IR_NONE, bounds_of(b, x));
    return join_term(b, type, emit_bounded(b, IR_CONVERT, type, base, IR_NONE, bounds_of(b, base)), term);
}

static ir_value wide_enough(ir_builder *b, ir_value x, bounds result)
{
    return fits_32(result) ? x : ir_integer_convert(b, IR_I64, x);
}

/* A constant that can stand beside x. */
static ir_value constant_for(ir_builder *b, ir_value x, int64_t value)
{
    return ir_int(b, fits_32((bounds){value, value}) ? ir_type_of(b, x) : IR_I64, value);
}

/* The bounds of x together with those of its two halves, which are computed on their own. */
static bounds span_of(const ir_builder *b, ir_value x)
{
    int64_t term;
    const bounds base = bounds_of(b, ir_split_term(b, x, &term));

    return (bounds){clamped(min64(base.least, 0) + min64(term, 0)), clamped(max64(base.most, 0) + max64(term, 0))};
}

static ir_value widening_add(ir_builder *b, ir_value x, ir_value y)
{
    return ir_integer_add(b, wide_enough(b, x, sum_bounds(span_of(b, x), span_of(b, y))), y);
}

ir_value ir_plus(ir_builder *b, ir_value x, int64_t term)
{
    return widening_add(b, x, constant_for(b, x, term));
}

ir_value ir_times(ir_builder *b, ir_value x, int64_t factor)
{
    return scaled(b, wide_enough(b, x, product_bounds(span_of(b, x), (bounds){factor, factor})), factor);
}

ir_value ir_mad(ir_builder *b, ir_value x, int64_t factor, ir_value y)
{
    return widening_add(b, ir_times(b, x, factor), y);
}

/* Takes whole divisors out of x's constant term, so that indices a multiple apart share one division. */
static ir_value reduced(ir_builder *b, ir_value x, int64_t divisor, int64_t *wholes)
{
    const int64_t least = ir_at(b, x)->least;

    *wholes = least > 0 ? least / divisor : 0;
    x = ir_integer_add(b, x, constant_for(b, x, -*wholes * divisor));
    return fits_32(bounds_of(b, x)) ? ir_integer_convert(b, IR_I32, x) : x;
}

ir_value ir_div(ir_builder *b, ir_value x, int64_t divisor)
{
    int64_t wholes;

    if (divisor == 1)
        return x;
    x = reduced(b, x, divisor, &wholes);

    const ir_type type = ir_type_of(b, x);
    const int64_t most = ir_at(b, x)->most;
    const bounds range = {0, most >= IR_UNBOUNDED - 1 ? clamped(INT64_MAX / divisor) : max64(most, 0) / divisor};

    return ir_plus(b, emit_bounded(b, IR_DIV, type, x, range.most ? ir_int(b, type, divisor) : IR_NONE, range), wholes);
}

ir_value ir_rem(ir_builder *b, ir_value x, int64_t divisor)
{
    int64_t wholes;

    x = reduced(b, x, divisor, &wholes);
    if (ir_at(b, x)->most < divisor)
        return x;

    const ir_type type = ir_type_of(b, x);
    const ir_value rest = emit_bounded(b, IR_REM, type, x, ir_int(b, type, divisor), (bounds){0, divisor - 1});

    return divisor <= INT32_MAX ? ir_integer_convert(b, IR_I32, rest) : rest;
}

ir_value ir_below(ir_builder *b, ir_value x, int64_t limit)
{
    return ir_less(b, x, constant_for(b, x, limit));
}

ir_value ir_is(ir_builder *b, ir_value x, int64_t value)
{
    return ir_equal(b, x, constant_for(b, x, value));
}
