#include "gpu/codegen/order.h"

#include "core/integers.h"
#include "core/memory.h"

#include <stdlib.h>

/* Loads from tables that are in flight: enough for the twiddles of the largest butterfly. */
enum { TABLE_LOADS_AHEAD = 12 };

typedef struct walk {
    const ir_builder *b;
    int spare_registers;
    ir_value *order;
    int count;
    bool *placed;
    ir_value end;        /* of the straight code that is being ordered */
    ir_value arithmetic; /* its floating-point instructions before this are placed */
    ir_value table;      /* likewise its loads from tables */
} walk;

static bool reads_table(const ir_instruction *i)
{
    return i->op == IR_LOAD && i->access.cache == IR_CACHE_TABLE;
}

static bool is_arithmetic(const ir_instruction *i)
{
    return i->op > IR_BLOCK && i->op < IR_LOAD && ir_is_floating(i->type);
}

/* Whether it needs no data that has yet to be loaded. */
static bool is_ready(const walk *w, ir_value v)
{
    const ir_instruction *i = &w->b->code[v];

    if (w->placed[v])
        return true;
    if (is_arithmetic(i) || i->op >= IR_VARIABLE || (i->op == IR_LOAD && !reads_table(i)))
        return false;
    for (int a = 0; a < IR_MAX_ARGS; a++)
        if (!is_ready(w, i->arg[a]))
            return false;
    return is_ready(w, i->guard);
}

static void place(walk *w, ir_value v);

static void read_ahead(walk *w, int count)
{
    for (; count > 0 && w->table < w->end; w->table++) {
        if (!reads_table(&w->b->code[w->table]) || w->placed[w->table])
            continue;
        if (!is_ready(w, w->table))
            return;
        place(w, w->table);
        count--;
    }
}

/* Places what it needs first. Arithmetic keeps the order in which it was built, which holds few values at once. */
static void place(walk *w, ir_value v)
{
    const ir_instruction *i = &w->b->code[v];

    if (w->placed[v])
        return;
    while (is_arithmetic(i) && w->arithmetic < v)
        if (is_arithmetic(&w->b->code[w->arithmetic++]))
            place(w, w->arithmetic - 1);
    for (int a = 0; a < IR_MAX_ARGS; a++)
        place(w, i->arg[a]);
    place(w, i->guard);
    w->placed[v] = true;
    w->order[w->count++] = v;
    if (i->op == IR_PART && i->integer == 0 && ir_is_floating(i->type) && reads_table(&w->b->code[i->arg[0]]))
        read_ahead(w, 1);
}

/* Whether loads from tables that follow it may go before it. */
static bool lets_tables_pass(const ir_instruction *i)
{
    return i->op == IR_IF ? i->integer == IR_IF_NEEDED : i->op < IR_END || i->op == IR_CLUSTER_WAIT;
}

/* Starts on the next stage's tables, as far as there are registers for them. */
static void read_across_barrier(walk *w, ir_value barrier)
{
    w->table = barrier + 1;
    for (w->end = w->table; w->end < w->b->count && lets_tables_pass(&w->b->code[w->end]);)
        w->end++;
    while (w->table < w->end && !reads_table(&w->b->code[w->table]))
        w->table++;
    if (w->table < w->end) {
        const ir_access access = w->b->code[w->table].access;
        const int64_t registers = divide_up(access.count * (int64_t)ir_type_bytes(access.element), sizeof(float));

        read_ahead(w, (int)min64(TABLE_LOADS_AHEAD, w->spare_registers / registers));
    }
    w->end = barrier;
}

static void order_straight_code(walk *w, ir_value start)
{
    const ir_builder *b = w->b;
    bool stored = false;

    for (w->end = start; w->end < b->count && b->code[w->end].op < IR_VARIABLE;)
        w->end++;
    w->table = w->arithmetic = start;
    for (ir_value v = start; v < w->end; v++) {
        const ir_instruction *i = &b->code[v];

        if (i->op == IR_STORE && !stored)
            read_ahead(w, TABLE_LOADS_AHEAD);
        stored |= i->op == IR_STORE;
        if (i->op == IR_STORE || (i->op == IR_LOAD && !reads_table(i)))
            place(w, v);
    }
    if (w->end < b->count && b->code[w->end].op == IR_ISSUE_LOADS) { /* no load is to wait for what uses another */
        read_across_barrier(w, w->end);
        place(w, w->end);
    }
    for (ir_value v = start; v < w->end; v++)
        place(w, v);
    if (w->end == b->count)
        return;
    if (b->code[w->end].op == IR_BARRIER || b->code[w->end].op == IR_CLUSTER_WAIT)
        read_across_barrier(w, w->end);
    place(w, w->end);
}

ir_value *order_instructions(const ir_kernel *kernel)
{
    const ir_builder *b = &kernel->body;
    walk w = {.b = b,
              .spare_registers = kernel->spare_registers,
              .count = 1,
              .placed = host_zeroed((size_t)b->count + 1, sizeof *w.placed)};

    w.order = w.placed ? host_zeroed((size_t)b->count + 1, sizeof *w.order) : NULL;
    if (w.order) {
        w.placed[IR_NONE] = true;
        while (w.end + 1 < b->count)
            order_straight_code(&w, w.end + 1);
    }
    free(w.placed);
    return w.order;
}
