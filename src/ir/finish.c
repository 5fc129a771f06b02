/* What happens to complete code: verifying it, and dropping what is dead. */
#include "core/memory.h"
#include "core/status.h"
#include "ir/emit.h"

#include <stdlib.h>

static bool is_visible(const ir_builder *b, ir_value value, ir_value region)
{
    while (region != b->code[value].region && region != IR_NONE)
        region = b->code[region].region;
    return region == b->code[value].region;
}

static bool access_is_sound(const ir_builder *b, const ir_instruction *i)
{
    const ir_access access = i->access;
    const size_t bytes = ir_type_bytes(access.element);

    if (ir_type_of(b, i->arg[0]) != (access.space == IR_GLOBAL ? IR_I64 : IR_I32))
        return false;
    if ((access.count != 1 && access.count != 2 && access.count != 4) || bytes * (size_t)access.count > 16)
        return false;
    for (int part = 0; i->op == IR_STORE && part < access.count; part++)
        if (ir_type_of(b, i->arg[1 + part]) != ir_register_type(access.element))
            return false;
    return true;
}

static bool types_agree(const ir_builder *b, const ir_instruction *i)
{
    const ir_type first = ir_type_of(b, i->arg[0]);
    const ir_type second = ir_type_of(b, i->arg[1]);

    switch (i->op) {
    case IR_CONVERT:
    case IR_PART:
        return true;
    case IR_BITS:
        return ir_type_bytes(first) == ir_type_bytes(i->type);
    case IR_LESS:
    case IR_EQUAL:
    case IR_ASSIGN:
        return first == second;
    case IR_SELECT:
        return first == IR_BOOL && second == i->type && ir_type_of(b, i->arg[2]) == i->type;
    case IR_LOAD:
    case IR_STORE:
        return access_is_sound(b, i);
    case IR_IF:
    case IR_WHILE:
        return first == IR_BOOL;
    case IR_SIGNAL:
    case IR_AWAIT:
    case IR_TICKET:
        return first == IR_I64 && second != IR_I64;
    default:
        for (int a = 0; a < ir_ops[i->op].operands; a++)
            if (ir_type_of(b, i->arg[a]) != i->type)
                return false;
        return true;
    }
}

static const char *fault_of(const ir_builder *b, const ir_instruction *i)
{
    for (int a = 0; a < IR_MAX_ARGS; a++) {
        if (i->arg[a] == IR_NONE && a < ir_ops[i->op].operands)
            return "lacks an operand";
        if (!is_visible(b, i->arg[a], i->region))
            return "uses a value from a closed region";
    }
    if (i->guard != IR_NONE && (ir_type_of(b, i->guard) != IR_BOOL || !is_visible(b, i->guard, i->region)))
        return "has a bad guard";
    return types_agree(b, i) ? NULL : "has operands of the wrong type";
}

static brim_status verify(const ir_builder *b)
{
    if (b->depth != 0)
        return FAIL(BRIM_ERROR_INTERNAL, "generated code leaves %d regions open", b->depth);
    for (ir_value v = 1; v < b->count; v++) {
        const char *fault = fault_of(b, &b->code[v]);

        if (fault)
            return FAIL(BRIM_ERROR_INTERNAL, "generated instruction %d (%s) %s", v, ir_op_name(b->code[v].op), fault);
    }
    return BRIM_OK;
}

brim_status ir_finish(ir_builder *b, const ir_value *results, int result_count)
{
    TRY(b->status);
    TRY(verify(b));

    bool *needed = host_zeroed((size_t)b->count, sizeof *needed);

    if (!needed)
        return BRIM_ERROR_MEMORY;
    for (int r = 0; r < result_count; r++)
        needed[results[r]] = true;
    for (ir_value v = b->count - 1; v > 0; v--) {
        ir_instruction *i = &b->code[v];

        if (!needed[v] && !ir_ops[i->op].effect)
            *i = (ir_instruction){0};
        for (int a = 0; a < IR_MAX_ARGS; a++)
            needed[i->arg[a]] = true;
        needed[i->guard] = true;
    }
    free(needed);
    return BRIM_OK;
}
