/* Runs a launch: clusters from the last to the first, as nothing may count on their order, and the blocks of one
 * cluster in turns between its barriers. */
#include "simulator/machine.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static uint64_t clock_ticks = 1;

bool block_fault(const block *b, const step *s, int thread, const char *format, ...)
{
    launch *l = b->launch;
    va_list arguments;

    if (l->fault[0])
        return false;

    const int length = snprintf(l->fault, sizeof l->fault, "%s, block %lld, thread %d: %s v%d ", l->program->shape.name,
                                (long long)b->index, thread, ir_op_name(s->ir.op), s->number);

    va_start(arguments, format);
    (void)vsnprintf(l->fault + length, sizeof l->fault - (size_t)length, format, arguments);
    va_end(arguments);
    return false;
}

bool block_select(const block *b, const step *s, int condition, thread_set *chosen)
{
    const thread_set *active = &b->active[b->depth];
    const int64_t *holds = block_register(b, condition);
    const int candidates = active->count;
    int count = 0;

    for (int i = 0; i < candidates; i++) {
        const uint16_t thread = active->thread[i];

        if (condition && holds[thread] == POISON)
            return block_fault(b, s, thread, "depends on a value that overflowed");
        chosen->thread[count] = thread;
        count += !condition || holds[thread];
    }
    chosen->count = count;
    return true;
}

/* ---- Control ---- */

static void assign(const block *b, const step *s)
{
    const thread_set *active = &b->active[b->depth];
    const size_t bytes = s->operand_type == IR_F32 ? sizeof(float) : sizeof(int64_t);
    char *variable = block_register(b, s->in[0]);
    const char *value = block_register(b, s->in[1]);

    for (int i = 0; i < active->count; i++)
        memcpy(variable + active->thread[i] * bytes, value + active->thread[i] * bytes, bytes);
}

static bool branch(block *b, const step *s)
{
    const step *steps = b->launch->program->steps;
    const int depth = b->depth + (s->ir.op != IR_WHILE);

    if (!block_select(b, s, s->in[0], &b->active[depth]))
        return false;
    b->depth = depth;
    if (b->active[depth].count == 0) {
        b->next_step = (s->ir.op == IR_WHILE ? steps[s->partner].partner : s->partner) + 1;
        b->depth--;
    }
    return true;
}

static void end_region(block *b, const step *s)
{
    if (b->launch->program->steps[s->partner].ir.op == IR_LOOP)
        b->next_step = s->partner + 1;
    else
        b->depth--;
}

/* ---- Barriers ---- */

static void learn_awaits(block *b, const block *from)
{
    if (memchr(from->has_awaited, true, (size_t)b->threads))
        memset(b->has_awaited, true, (size_t)b->threads);
}

static bool cluster_has_arrived(const block *b)
{
    for (int rank = 0; rank < b->launch->program->shape.cluster; rank++)
        if (b->cluster[rank].arrivals < b->arrivals)
            return false;
    return true;
}

static void pass_cluster_barrier(block *b)
{
    for (int rank = 0; rank < b->launch->program->shape.cluster; rank++) {
        const uint64_t arrival = b->cluster[rank].arrival_tick[b->waits % 2];

        if (arrival > b->seen[rank])
            b->seen[rank] = arrival;
        learn_awaits(b, &b->cluster[rank]);
    }
    b->waits++;
}

static bool synchronize(block *b, const step *s)
{
    const thread_set *active = &b->active[b->depth];

    if (active->count < b->threads)
        return block_fault(b, s, active->thread[0], "is reached by only %d of %d threads", active->count, b->threads);
    if (s->ir.op != IR_BARRIER && b->arrivals - b->waits != (s->ir.op == IR_CLUSTER_WAIT))
        return block_fault(b, s, 0, "is out of order: arrivals and waits must alternate");
    b->tick = ++clock_ticks;
    if (s->ir.op == IR_BARRIER) {
        b->seen[b->rank] = b->tick;
        learn_awaits(b, b);
    } else if (s->ir.op == IR_CLUSTER_ARRIVE) {
        b->arrival_tick[b->arrivals++ % 2] = b->tick;
    } else {
        pass_cluster_barrier(b);
    }
    return true;
}

/* ---- Blocks ---- */

static bool run_step(block *b, const step *s)
{
    switch (s->ir.op) {
    case IR_LOAD:
    case IR_STORE:
        return step_access(b, s);
    case IR_SIGNAL:
    case IR_AWAIT:
    case IR_TICKET:
        return step_counter(b, s);
    case IR_IF:
    case IR_LOOP:
    case IR_WHILE:
        return branch(b, s);
    case IR_BARRIER:
    case IR_CLUSTER_ARRIVE:
    case IR_CLUSTER_WAIT:
        return synchronize(b, s);
    case IR_END:
        end_region(b, s);
        break;
    case IR_ASSIGN:
        assign(b, s);
        break;
    case IR_AWAIT_PREVIOUS_KERNEL:
        b->previous_kernel_done = true;
        break;
    case IR_ADMIT_NEXT_KERNEL:
    case IR_ISSUE_LOADS:
        break;
    default:
        step_compute(b, s);
    }
    return true;
}

/* Runs until the block ends, faults or must wait for its peers. Returns whether it got anywhere. */
static bool run_block(block *b)
{
    const program *p = b->launch->program;
    bool advanced = false;

    while (b->next_step < p->count) {
        const step *s = &p->steps[b->next_step];

        if (s->ir.op == IR_CLUSTER_WAIT && !cluster_has_arrived(b))
            break;
        if (b->launch->counting)
            count_instruction(b, s);
        b->next_step++;
        if (!run_step(b, s))
            return false;
        advanced = true;
    }
    return advanced;
}

static void start_block(block *b, int64_t index, uint64_t first_tick)
{
    b->index = index;
    b->next_step = b->depth = b->arrivals = b->waits = b->waits_needed = 0;
    b->first_tick = b->tick = first_tick;
    b->previous_kernel_done = !b->launch->early;
    memset(b->seen, 0, sizeof b->seen);
    memset(b->has_awaited, false, (size_t)b->threads);
}

static void check_ending(const block *b)
{
    const program *p = b->launch->program;

    if (b->next_step < p->count)
        block_fault(b, &p->steps[b->next_step], 0, "waits for a peer that never arrives");
    else if (b->waits < b->waits_needed)
        block_fault(b, &p->steps[p->count - 1], 0, "ends a block whose shared memory a peer may still be using");
}

static void run_cluster(launch *l, block *cluster, int64_t first_index)
{
    const int size = l->program->shape.cluster;
    const uint64_t first_tick = ++clock_ticks;

    for (int rank = 0; rank < size; rank++)
        start_block(&cluster[rank], first_index + rank, first_tick);
    for (bool advanced = true; advanced;) {
        advanced = false;
        for (int rank = 0; rank < size && !l->fault[0]; rank++)
            advanced |= run_block(&cluster[rank]);
    }
    for (int rank = 0; rank < size; rank++)
        check_ending(&cluster[rank]);
}

static bool equip_block(block *b, launch *l, block *cluster)
{
    const ir_kernel *shape = &l->program->shape;

    b->launch = l;
    b->cluster = cluster;
    b->rank = (int)(b - cluster);
    b->threads = shape->threads;
    b->registers = calloc((size_t)l->program->registers * (size_t)shape->threads, sizeof *b->registers);
    b->shared = (region){.bytes = shape->shared_bytes,
                         .data = malloc(shape->shared_bytes + 1),
                         .history = calloc(shape->shared_bytes / WORD_BYTES + 1, sizeof(word_history))};
    b->active[0].count = shape->threads;
    for (int thread = 0; thread < shape->threads; thread++)
        b->active[0].thread[thread] = (uint16_t)thread;
    return b->registers && b->shared.data && b->shared.history;
}

bool launch_run(launch *l)
{
    const int size = l->program->shape.cluster;
    block *cluster = calloc((size_t)size, sizeof *cluster);
    bool equipped = cluster != NULL;

    l->first_tick = ++clock_ticks;
    for (int rank = 0; rank < size && equipped; rank++)
        equipped = equip_block(&cluster[rank], l, cluster);
    for (int64_t first = l->blocks - size; first >= 0 && equipped && !l->fault[0]; first -= size)
        run_cluster(l, cluster, first);
    for (int rank = 0; rank < size && cluster; rank++) {
        free(cluster[rank].registers);
        free(cluster[rank].shared.data);
        free(cluster[rank].shared.history);
    }
    free(cluster);
    return equipped;
}
