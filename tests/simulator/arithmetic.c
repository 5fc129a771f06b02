/* The steps that have no effects, each over all of a block's threads at once. */
#include "core/integers.h"
#include "simulator/machine.h"

#include <math.h>
#include <string.h>

#define EACH_THREAD(result, expression)      \
    do {                                     \
        for (int t = 0; t < b->threads; t++) \
            (result)[t] = (expression);      \
    } while (0)

static void compute_float(const block *b, const step *s)
{
    float *restrict r = block_register(b, s->out[0]);
    const float *x = block_register(b, s->in[0]);
    const float *y = block_register(b, s->in[1]);
    const float *z = block_register(b, s->in[2]);

    switch (s->ir.op) {
    case IR_ADD:
        EACH_THREAD(r, x[t] + y[t]);
        break;
    case IR_SUB:
        EACH_THREAD(r, x[t] - y[t]);
        break;
    case IR_MUL:
        EACH_THREAD(r, x[t] * y[t]);
        break;
    case IR_FMA: /* the product is exact in a double */
        EACH_THREAD(r, (float)((double)x[t] * y[t] + z[t]));
        break;
    case IR_NEG:
        EACH_THREAD(r, -x[t]);
        break;
    case IR_LOG2:
        EACH_THREAD(r, log2f(x[t]));
        break;
    default:
        EACH_THREAD(r, (s->ir.op == IR_MIN ? fminf : fmaxf)(x[t], y[t]));
    }
}

static void compute_double(const block *b, const step *s)
{
    double *restrict result = block_register(b, s->out[0]);
    const double *u = block_register(b, s->in[0]);
    const double *v = block_register(b, s->in[1]);
    const double *w = block_register(b, s->in[2]);

    switch (s->ir.op) {
    case IR_ADD:
        EACH_THREAD(result, u[t] + v[t]);
        break;
    case IR_SUB:
        EACH_THREAD(result, u[t] - v[t]);
        break;
    case IR_MUL:
        EACH_THREAD(result, u[t] * v[t]);
        break;
    case IR_FMA:
        EACH_THREAD(result, fma(u[t], v[t], w[t]));
        break;
    case IR_NEG:
        EACH_THREAD(result, -u[t]);
        break;
    default:
        EACH_THREAD(result, (s->ir.op == IR_MIN ? fmin : fmax)(u[t], v[t]));
    }
}

/* 64-bit arithmetic wraps, as it does on the GPU. */
static inline int64_t integer_result(ir_op op, int64_t x, int64_t y)
{
    switch (op) {
    case IR_ADD:
        return (int64_t)((uint64_t)x + (uint64_t)y);
    case IR_SUB:
        return (int64_t)((uint64_t)x - (uint64_t)y);
    case IR_MUL:
        return (int64_t)((uint64_t)x * (uint64_t)y);
    case IR_NEG:
        return (int64_t)(0 - (uint64_t)x);
    case IR_DIV:
        return x >= 0 && y > 0 ? x / y : POISON;
    case IR_REM:
        return x >= 0 && y > 0 ? x % y : POISON;
    case IR_MIN:
        return min64(x, y);
    case IR_MAX:
        return max64(x, y);
    case IR_LESS:
        return x < y;
    case IR_EQUAL:
        return x == y;
    case IR_NOT:
        return !x;
    case IR_PEER:
        return x >= 0 && x < PEER_WINDOW && y >= 0 && y < MAX_CLUSTER ? x + (y + 1) * PEER_WINDOW : POISON;
    default: /* IR_CONVERT */
        return x;
    }
}

static inline int64_t fitted(int64_t value, ir_type type)
{
    return type == IR_I32 && value != (int32_t)value ? POISON : value;
}

static void compute_integer(const block *b, const step *s)
{
    int64_t *restrict r = block_register(b, s->out[0]);
    const int64_t *x = block_register(b, s->in[0]);
    const int64_t *y = s->in[1] ? block_register(b, s->in[1]) : x;
    const ir_op op = s->ir.op;
    const ir_type type = s->ir.type;

    EACH_THREAD(r, x[t] == POISON || y[t] == POISON ? POISON : fitted(integer_result(op, x[t], y[t]), type));
}

/* One decisive operand hides a poisoned one, which is what makes a guard a guard. */
static void compute_logic(const block *b, const step *s)
{
    int64_t *restrict r = block_register(b, s->out[0]);
    const int64_t *x = block_register(b, s->in[0]);
    const int64_t *y = block_register(b, s->in[1]);
    const int64_t decisive = s->ir.op == IR_OR;

    EACH_THREAD(r, x[t] == decisive || y[t] == 1 - decisive ? x[t] : y[t]);
}

static double real_at(const void *values, ir_type type, int t)
{
    if (type == IR_F32)
        return ((const float *)values)[t];
    if (type == IR_F64)
        return ((const double *)values)[t];

    const int64_t integer = ((const int64_t *)values)[t];

    return integer == POISON ? NAN : (double)integer;
}

static void compare_reals(const block *b, const step *s)
{
    int64_t *r = block_register(b, s->out[0]);

    for (int t = 0; t < b->threads; t++) {
        const double x = real_at(block_register(b, s->in[0]), s->operand_type, t);
        const double y = real_at(block_register(b, s->in[1]), s->operand_type, t);

        r[t] = s->ir.op == IR_LESS ? x < y : x == y;
    }
}

static void convert_to_real(const block *b, const step *s)
{
    const void *x = block_register(b, s->in[0]);
    void *r = block_register(b, s->out[0]);

    if (s->ir.type == IR_F32)
        EACH_THREAD((float *)r, (float)real_at(x, s->operand_type, t));
    else
        EACH_THREAD((double *)r, real_at(x, s->operand_type, t));
}

static void copy_bits(const block *b, const step *s)
{
    const void *x = block_register(b, s->in[0]);
    void *r = block_register(b, s->out[0]);

    if (s->ir.type == IR_F32 && s->operand_type == IR_I32)
        EACH_THREAD((int32_t *)r, (int32_t)((const int64_t *)x)[t]);
    else if (s->ir.type == IR_I32 && s->operand_type == IR_F32)
        EACH_THREAD((int64_t *)r, ((const int32_t *)x)[t]);
    else
        memcpy(r, x, (size_t)b->threads * sizeof(int64_t));
}

static void select_values(const block *b, const step *s)
{
    const int64_t *condition = block_register(b, s->in[0]);
    const void *x = block_register(b, s->in[1]);
    const void *y = block_register(b, s->in[2]);
    void *r = block_register(b, s->out[0]);

    if (s->ir.type == IR_F32)
        EACH_THREAD((float *)r, condition[t] == POISON ? NAN : ((const float *)(condition[t] ? x : y))[t]);
    else if (s->ir.type == IR_F64)
        EACH_THREAD((double *)r, condition[t] == POISON ? NAN : ((const double *)(condition[t] ? x : y))[t]);
    else
        EACH_THREAD((int64_t *)r, condition[t] == POISON ? POISON : ((const int64_t *)(condition[t] ? x : y))[t]);
}

static void broadcast(const block *b, const step *s)
{
    union {
        int64_t wide;
        int32_t narrow;
        float single;
        double real;
    } value = {s->ir.op == IR_BLOCK ? b->index : fitted(s->ir.integer, s->ir.type)};
    void *r = block_register(b, s->out[0]);

    if (s->ir.op == IR_PARAMETER) {
        value.wide = (int64_t)b->launch->parameters[s->ir.integer];
        if (s->ir.type == IR_I32)
            value.wide = (int32_t)value.wide;
    } else if (s->ir.type == IR_F32) {
        value.single = (float)s->ir.real;
    } else if (s->ir.type == IR_F64) {
        value.real = s->ir.real;
    }
    if (s->ir.type == IR_F32)
        EACH_THREAD((int32_t *)r, value.narrow);
    else
        EACH_THREAD((int64_t *)r, value.wide);
}

static void compute_by_type(const block *b, const step *s)
{
    if (s->ir.op == IR_CONVERT && ir_is_floating(s->ir.type))
        convert_to_real(b, s);
    else if (s->ir.type == IR_F32)
        compute_float(b, s);
    else if (s->ir.type == IR_F64)
        compute_double(b, s);
    else if (ir_is_floating(s->operand_type))
        compare_reals(b, s);
    else
        compute_integer(b, s);
}

void step_compute(const block *b, const step *s)
{
    switch (s->ir.op) {
    case IR_CONSTANT:
    case IR_PARAMETER:
    case IR_BLOCK:
        broadcast(b, s);
        break;
    case IR_THREAD:
        EACH_THREAD((int64_t *)block_register(b, s->out[0]), t);
        break;
    case IR_BITS:
    case IR_VARIABLE:
    case IR_READ:
        copy_bits(b, s);
        break;
    case IR_AND:
    case IR_OR:
        compute_logic(b, s);
        break;
    case IR_SELECT:
        select_values(b, s);
        break;
    default:
        compute_by_type(b, s);
    }
}
