#include "gpu/codegen/widen.h"

#include "core/integers.h"
#include "gpu/codegen/builder.h"

/* A power of two that divides the value, up to the widest access. */
static int64_t alignment_of(const ir_builder *b, ir_value value)
{
    const ir_instruction *i = ir_at(b, value);

    switch (i->op) {
    case IR_CONSTANT:
        return gcd64(abs64(i->integer), WIDEST_ACCESS_BYTES);
    case IR_PARAMETER:
        return i->integer < PARAMETER_BATCH ? WIDEST_ACCESS_BYTES : 1;
    case IR_CONVERT:
        return alignment_of(b, i->arg[0]);
    case IR_ADD:
        return min64(alignment_of(b, i->arg[0]), alignment_of(b, i->arg[1]));
    case IR_MUL:
        return min64(alignment_of(b, i->arg[0]) * alignment_of(b, i->arg[1]), WIDEST_ACCESS_BYTES);
    default:
        return 1;
    }
}

static bool touches_array(const ir_instruction *i)
{
    return (i->op == IR_LOAD || i->op == IR_STORE) && i->access.space == IR_GLOBAL && i->access.cache != IR_CACHE_TABLE;
}

/* Finds the accesses from `first` on that fill its aligned vector of `count`, in the order of their addresses. None may
 * move past an access of the other kind, a branch or a barrier. */
static bool find_vector(const ir_builder *b, ir_value first, int count, ir_value *members)
{
    const ir_instruction *model = &b->code[first];
    const int64_t scalar = (int64_t)ir_type_bytes(model->access.element);
    const int64_t bytes = scalar * count;
    const int64_t start = model->integer - (model->integer & (bytes - 1));
    int found = 0;

    if (alignment_of(b, model->arg[0]) < bytes)
        return false;
    for (ir_value v = first; v < b->count && b->code[v].op < IR_IF && found != (1 << count) - 1; v++) {
        const ir_instruction *i = &b->code[v];

        if (!touches_array(i))
            continue;
        if (i->op != model->op)
            break;
        if (i->arg[0] == model->arg[0] && i->guard == model->guard && i->access.count == 1 && i->integer >= start &&
            i->integer < start + bytes) {
            members[(i->integer - start) / scalar] = v;
            found |= 1 << (i->integer - start) / scalar;
        }
    }
    return found == (1 << count) - 1;
}

/* The earliest load takes over, or the latest store. Each load is directly followed by its part. */
static void join(ir_builder *b, const ir_value *members, int count)
{
    ir_instruction vector = b->code[members[0]];
    ir_value place = members[0];

    vector.access.count = count;
    for (int part = 1; part < count; part++)
        if ((members[part] < place) == (vector.op == IR_LOAD))
            place = members[part];
    for (int part = 0; part < count; part++) {
        ir_instruction *member = &b->code[members[part]];

        if (vector.op == IR_LOAD) {
            member[1].arg[0] = place;
            member[1].integer = part;
        } else {
            vector.arg[1 + part] = member->arg[1];
        }
        *member = (ir_instruction){0};
    }
    b->code[place] = vector;
}

void widen_accesses(ir_builder *b)
{
    ir_value members[IR_MAX_VECTOR];

    for (int count = IR_MAX_VECTOR; count > 1 && b->status == BRIM_OK; count /= 2)
        for (ir_value v = 1; v < b->count; v++)
            if (touches_array(&b->code[v]) && b->code[v].access.count == 1 && find_vector(b, v, count, members))
                join(b, members, count);
}
