#include "gpu/codegen/ptx_functions.h"

#include "core/memory.h"

#include <stdlib.h>

/* A function is given the kernel's parameters and what follows from a load. It works out the rest again, so that the
 * kernel keeps next to nothing across a call. */
typedef struct earlier_value {
    bool needed;
    bool loaded;
} earlier_value;

typedef struct function {
    ir_value start, end;
    uint32_t parameters;   /* a bit for each that it reads */
    earlier_value *values; /* NULL without memory */
} function;

/* A predicate cannot be an argument. */
static bool is_passed(const ir_builder *b, const function *f, ir_value v)
{
    return v < f->start && f->values[v].needed && f->values[v].loaded && b->code[v].type != IR_BOOL;
}

static function trace_function(const ptx_printer *p, ir_value start)
{
    const ir_builder *b = p->b;
    function f = {start, start, 0, host_zeroed((size_t)b->count, sizeof *f.values)};

    while (b->code[f.end].op != IR_END || b->code[f.end].region != start)
        f.end++;
    if (!f.values) {
        p->out->failed = true;
        return f;
    }
    for (ir_value v = 1; v < start; v++) {
        f.values[v].loaded = b->code[v].op == IR_LOAD;
        for (int a = 0; a < IR_MAX_ARGS; a++)
            f.values[v].loaded |= f.values[b->code[v].arg[a]].loaded;
    }
    for (ir_value v = f.end; v > 0; v--) {
        const ir_instruction *i = &b->code[v];

        if (v <= start && (!f.values[v].needed || is_passed(b, &f, v)))
            continue;
        f.parameters |= i->op == IR_PARAMETER ? 1U << i->integer : 0;
        for (int a = 0; a < IR_MAX_ARGS; a++)
            f.values[i->arg[a]].needed = true;
        f.values[i->guard].needed = true;
    }
    return f;
}

static void print_arguments(const ptx_printer *p, const function *f, const char *parameter, const char *value)
{
    const char *separator = "";

    text_append(p->out, "(");
    for (uint32_t left = f->parameters; left; left &= left - 1, separator = ", ")
        text_append(p->out, "%s%s%d", separator, parameter, __builtin_ctz(left));
    for (ir_value v = 1; v < f->start; v++) {
        if (is_passed(p->b, f, v)) {
            text_append(p->out, "%s%s%d", separator, value, v);
            separator = ", ";
        }
    }
    text_append(p->out, ")");
}

void ptx_print_function(const ptx_printer *p, const ir_value *order, ir_value start)
{
    const function f = trace_function(p, start);

    if (!f.values)
        return;
    text_append(p->out, ".visible .func part%d", start);
    print_arguments(p, &f, ".param .b64 parameter", ".param .b64 value");
    text_append(p->out, " .abi_preserve 2 .abi_preserve_control 0\n");
    ptx_print_registers(p);
    for (ir_value v = 1; v < start; v++) {
        if (is_passed(p->b, &f, v))
            ptx_print_receiving(p, v);
        else if (f.values[v].needed)
            ptx_print_instruction(p, v);
    }
    for (ir_value place = start + 1; place < f.end; place++)
        ptx_print_instruction(p, order[place]);
    text_append(p->out, "ret;\n}\n");
    free(f.values);
}

ir_value ptx_print_call(const ptx_printer *p, ir_value start)
{
    const function f = trace_function(p, start);

    if (!f.values)
        return f.end;
    text_append(p->out, "{\n.reg .b64 %%value;\n");
    for (int number = 0; number < IR_MAX_PARAMETERS; number++)
        if (f.parameters >> number & 1)
            text_append(
                p->out,
                ".param .b64 argument%d;\nld.param.b64 %%value, [parameter%d];\nst.param.b64 [argument%d], %%value;\n",
                number, number, number);
    for (ir_value v = 1; v < start; v++)
        if (is_passed(p->b, &f, v))
            ptx_print_passing(p, v);
    text_append(p->out, "call.uni part%d, ", start);
    print_arguments(p, &f, "argument", "value");
    text_append(p->out, ";\n}\n");
    free(f.values);
    return f.end;
}
