#include "gpu/codegen/ptx.h"

#include "gpu/codegen/order.h"
#include "gpu/codegen/ptx_functions.h"

#include <stdlib.h>

int ptx_function_count(const ir_kernel *kernel)
{
    int count = 0;

    for (ir_value v = 1; v < kernel->body.count; v++)
        count += starts_function(&kernel->body, v);
    return count;
}

static void print_entry(const ir_kernel *kernel, text *out)
{
    text_append(out, ".visible .entry %s(", kernel->name);
    for (int number = 0; number < kernel->parameter_count; number++)
        text_append(out, "%s.param .b64 parameter%d", number ? ", " : "", number);
    text_append(out, ")\n.reqntid %d\n", kernel->threads);
    if (kernel->resident_blocks > 0)
        text_append(out, ".minnctapersm %d\n", kernel->resident_blocks);
    if (kernel->cluster > 1)
        text_append(out, ".explicitcluster\n.reqnctapercluster %d\n", kernel->cluster);
}

static void print_module(const ptx_printer *p, const ir_kernel *kernel, const ir_value *order)
{
    const ir_builder *b = p->b;
    const char *version = ptx_function_count(kernel) ? "9.0" : p->architecture >= NEWER_TARGET ? "7.8" : "6.5";

    text_append(p->out,
                ".version %s\n.target sm_%d\n.address_size 64\n.extern .shared .align 16 .b8 shared_memory[];\n",
                version, p->architecture >= NEWER_TARGET ? NEWER_TARGET : OLDER_TARGET);
    for (ir_value v = 1; v < b->count; v++)
        if (starts_function(b, v))
            ptx_print_function(p, order, v);
    print_entry(kernel, p->out);
    ptx_print_registers(p);
    for (int place = 1; place < b->count; place++) {
        if (starts_function(b, order[place]))
            place = ptx_print_call(p, place);
        else
            ptx_print_instruction(p, order[place]);
    }
    text_append(p->out, "ret;\n}\n");
}

void ptx_print(const ir_kernel *kernel, int architecture, text *out)
{
    ir_value *order = order_instructions(kernel);

    if (order)
        print_module(&(ptx_printer){&kernel->body, architecture, kernel->quick, out}, kernel, order);
    else
        out->failed = true;
    free(order);
}
