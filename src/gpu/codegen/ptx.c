#include "gpu/codegen/ptx.h"

#include "core/memory.h"
#include "gpu/codegen/order.h"
#include "gpu/codegen/ptx_instructions.h"

#include <stdlib.h>
#include <string.h>

/* ---- Functions. One is given the kernel's parameters, and works out again whatever else it needs ---- */

static bool starts_function(const ir_builder *b, ir_value v)
{
    return b->code[v].op == IR_IF && b->code[v].integer == IR_IF_FUNCTION;
}

static ir_value end_of_region(const ir_builder *b, ir_value start)
{
    ir_value v = start;

    while (b->code[v].op != IR_END || b->code[v].region != start)
        v++;
    return v;
}

/* Marks the values that the function needs, and gives a bit for each of the kernel's parameters among them. */
static uint32_t mark_needed(const ir_builder *b, ir_value start, bool *needed)
{
    uint32_t parameters = 0;

    memset(needed, 0, (size_t)b->count * sizeof *needed);
    for (ir_value v = end_of_region(b, start); v > 0; v--) {
        const ir_instruction *i = &b->code[v];

        if (v <= start && !needed[v])
            continue;
        parameters |= i->op == IR_PARAMETER ? 1U << i->integer : 0;
        for (int a = 0; a < IR_MAX_ARGS; a++)
            needed[i->arg[a]] = true;
        needed[i->guard] = true;
    }
    return parameters;
}

static void print_list(text *out, const char *prefix, uint32_t numbers)
{
    text_append(out, "(");
    for (; numbers; numbers &= numbers - 1)
        text_append(out, "%s%d%s", prefix, __builtin_ctz(numbers), numbers & (numbers - 1) ? ", " : "");
    text_append(out, ")");
}

/* The kernel keeps next to nothing across a call, so the function need save no registers. */
static void print_function(const ptx_printer *p, const ir_value *order, ir_value start, bool *needed)
{
    const ir_value end = end_of_region(p->b, start);

    text_append(p->out, ".visible .func stage%d", start);
    print_list(p->out, ".param .b64 parameter", mark_needed(p->b, start, needed));
    text_append(p->out, " .abi_preserve 2 .abi_preserve_control 0\n");
    ptx_print_registers(p);
    for (ir_value v = 1; v < start; v++)
        if (needed[v])
            ptx_print_instruction(p, v);
    for (int place = start + 1; place < end; place++)
        ptx_print_instruction(p, order[place]);
    text_append(p->out, "ret;\n}\n");
}

static void print_call(const ptx_printer *p, ir_value start, bool *needed)
{
    const uint32_t parameters = mark_needed(p->b, start, needed);

    text_append(p->out, "{\n.reg .b64 %%value;\n");
    for (int number = 0; number < IR_MAX_PARAMETERS; number++)
        if (parameters >> number & 1)
            text_append(
                p->out,
                ".param .b64 argument%d;\nld.param.b64 %%value, [parameter%d];\nst.param.b64 [argument%d], %%value;\n",
                number, number, number);
    text_append(p->out, "call.uni stage%d, ", start);
    print_list(p->out, "argument", parameters);
    text_append(p->out, ";\n}\n");
}

/* ---- The whole ---- */

int ptx_function_count(const ir_kernel *kernel)
{
    int count = 0;

    for (ir_value v = 1; v < kernel->body.count; v++)
        count += starts_function(&kernel->body, v);
    return count;
}

static void print_entry(const ir_kernel *kernel, text *out)
{
    text_append(out, ".visible .entry %s", kernel->name);
    print_list(out, ".param .b64 parameter", (1U << kernel->parameter_count) - 1);
    text_append(out, "\n.reqntid %d\n", kernel->threads);
    if (kernel->resident_blocks > 0)
        text_append(out, ".minnctapersm %d\n", kernel->resident_blocks);
    if (kernel->cluster > 1)
        text_append(out, ".explicitcluster\n.reqnctapercluster %d\n", kernel->cluster);
}

static void print_module(const ptx_printer *p, const ir_kernel *kernel, const ir_value *order, bool *needed)
{
    const ir_builder *b = p->b;
    const char *version = ptx_function_count(kernel) ? "9.0" : p->architecture >= NEWER_TARGET ? "7.8" : "6.5";

    text_append(p->out,
                ".version %s\n.target sm_%d\n.address_size 64\n.extern .shared .align 16 .b8 shared_memory[];\n",
                version, p->architecture >= NEWER_TARGET ? NEWER_TARGET : OLDER_TARGET);
    for (ir_value v = 1; v < b->count; v++)
        if (starts_function(b, v))
            print_function(p, order, v, needed);
    print_entry(kernel, p->out);
    ptx_print_registers(p);
    for (int place = 1; place < b->count; place++) {
        if (starts_function(b, order[place])) {
            print_call(p, place, needed);
            place = end_of_region(b, place);
        } else {
            ptx_print_instruction(p, order[place]);
        }
    }
    text_append(p->out, "ret;\n}\n");
}

void ptx_print(const ir_kernel *kernel, int architecture, text *out)
{
    ir_value *order = order_instructions(kernel);
    bool *needed = host_zeroed((size_t)kernel->body.count + 1, sizeof *needed);

    if (order && needed)
        print_module(&(ptx_printer){&kernel->body, architecture, kernel->quick, out}, kernel, order, needed);
    else
        out->failed = true;
    free(order);
    free(needed);
}
