#include "cpu/run/execute.h"

#include "cpu/run/kernel_list.h"
#include "cpu/run/peeling.h"
#include "cpu/run/threads.h"

#include <stdalign.h>
#include <string.h>

typedef struct shared_node {
    const nest_node *node;
    const cursor *cursor;
} shared_node;

static void run_node(const nest_node *node, cursor *c);

static inline int64_t iterations_of(const pass *p, int index, const cursor *c)
{
    if (!p->loops[index].follows_batch)
        return p->loops[index].count;
    if (p->loops[index].batch_step)
        return divide_up(c->whole_batch, p->loops[index].batch_step);
    return index == p->tile_loop ? tile_count(p, count_in_call(c, &p->lanes)) : count_in_call(c, &p->loops[index]);
}

static inline void run_kernels(const cursor *c, const tile_op *ops, const tile_op *end)
{
    if (__builtin_expect(c->visit != NULL, 0))
        c->visit(c->context, c, ops, end);
    else
        run_ops(ops, end, &c->tile);
}

/* The last tile of a smaller batch than planned. Out of line, so that other tiles do not pay for its stack. */
__attribute__((noinline)) static void run_unplanned_tile(const pass *p, int64_t lanes, const cursor *c)
{
    kernel_list r;

    list_kernels(p, LAST_TILE, lanes, &r);
    run_kernels(c, r.ops, r.ops + r.count);
}

/* A tile of interleaved channels, of which the call has fewer than planned: each group that starts in it, alone. */
__attribute__((noinline)) static void run_fewer_channels(const pass *p, int64_t lanes, cursor *c)
{
    tile_state *tile = &c->tile;
    kernel_list r;

    list_kernels(p, LAST_TILE, c->batch, &r);
    for (int64_t lane = 0; lane < lanes; lane++) {
        if ((tile->first_lane + lane) % p->lanes.channels == 0)
            run_kernels(c, r.ops, r.ops + r.count);
        tile->area[AREA_FROM] += p->lanes.stride[FROM];
        tile->area[AREA_TO] += p->lanes.stride[TO];
    }
}

static inline void enter_pass(cursor *c, const pass *p)
{
    c->pass = p;
    c->tile.multipliers = p->multipliers;
}

/* Points the cursor at the pass's tile. */
static inline void locate_tile(const pass *p, cursor *c)
{
    tile_state *tile = &c->tile;
    ptrdiff_t from = p->endpoint[FROM].offset;
    ptrdiff_t to = p->endpoint[TO].offset;
    ptrdiff_t ahead = p->lookahead.offset;

    for (int i = 0; i < p->loop_count; i++) {
        from += c->index[i] * p->loops[i].stride[FROM];
        to += c->index[i] * p->loops[i].stride[TO];
        ahead += c->index[i] * p->loops[i].ahead_stride;
    }
    enter_pass(c, p);
    tile->area[AREA_FROM] = c->base[p->endpoint[FROM].buffer] + from;
    tile->area[AREA_TO] = c->base[p->endpoint[TO].buffer] + to;
    tile->area[AREA_AHEAD] = c->base[p->lookahead.buffer] + ahead;
}

static inline void run_tile(const pass *p, cursor *c)
{
    tile_state *tile = &c->tile;

    locate_tile(p, c);

    const kernel_list *r = p->list[ORDINARY_TILE];

    tile->first_lane = c->index[p->tile_loop] * r->lanes;

    if (p->peels && peeled_bytes(p, tile->area[AREA_TO])) {
        run_peeled_tile(c);
        return;
    }

    const int64_t left = count_in_call(c, &p->lanes) - tile->first_lane;

    if (left < r->lanes + p->vector_lanes) {
        r = p->list[LAST_TILE];
        if (left != r->lanes) {
            run_unplanned_tile(p, left, c);
            return;
        }
    }
    if (c->batch < p->lanes.channels)
        run_fewer_channels(p, r->lanes, c);
    else
        run_kernels(c, r->ops, r->ops + r->count);
}

static inline void run_iteration(const nest_node *node, cursor *c)
{
    if (!node->child)
        run_tile(node->pass, c);
    for (const nest_node *child = node->child; child; child = child->next) {
        if (child->is_one_tile) {
            c->index[child->first_loop] = 0;
            run_tile(child->pass, c);
        } else {
            run_node(child, c);
        }
    }
}

/* A pass of one tile, as it follows a loop. */
typedef struct short_pass {
    const pass *pass;
    const tile_op *ops;
    const tile_op *end;
    char *area[AREA_FIRST];
    ptrdiff_t step[AREA_FIRST];
    tile_op grouped;
} short_pass;

static void start_short_pass(short_pass *w, const pass *p, cursor *c, int innermost)
{
    const kernel_list *r = p->list[LAST_TILE];

    locate_tile(p, c);
    w->area[AREA_FROM] = c->tile.area[AREA_FROM]; /* a wider load would wait for those stores */
    w->area[AREA_TO] = c->tile.area[AREA_TO];
    w->area[AREA_AHEAD] = c->tile.area[AREA_AHEAD];
    w->pass = p;
    w->ops = r->ops;
    w->end = r->ops + r->count;
    w->step[AREA_FROM] = p->loops[innermost].stride[FROM];
    w->step[AREA_TO] = p->loops[innermost].stride[TO];
    w->step[AREA_AHEAD] = p->loops[innermost].ahead_stride;
}

/* How many iterations of the node's innermost loop one call of each of its passes' kernels does. */
static int lines_at_once(const nest_node *node)
{
    for (const nest_node *child = node->child; child; child = child->next)
        if (!child->pass->list[LAST_TILE]->takes_lines)
            return 1;
    return node->line_group;
}

/* Lines that would take turns in the line buffer each get their own part of it. */
static inline ptrdiff_t grouped_pitch(const pass *p, side s, ptrdiff_t step)
{
    return p->endpoint[s].buffer == BUFFER_LINE && step == 0 ? (ptrdiff_t)p->line_bytes : step;
}

/* Makes the pass's one kernel do `lines` lines, and prefetch for them. */
static void group_lines(short_pass *w, int64_t lines, int lines_ahead)
{
    const pass *p = w->pass;
    tile_op *op = &w->grouped;

    memcpy(op, p->list[LAST_TILE]->ops, sizeof *op);
    op->elements = lines;
    op->in.pitch = grouped_pitch(p, FROM, w->step[AREA_FROM]);
    op->out.pitch = grouped_pitch(p, TO, w->step[AREA_TO]);
    op->hint.runs *= lines;
    op->hint.pitch = w->step[op->hint.area];
    op->hint.more_lines = (int)min64(lines, lines_ahead) - 1;
    if (op->hint.area != AREA_AHEAD || p->lookahead.offset == op->hint.pitch)
        op->hint.offset += op->hint.more_lines * op->hint.pitch;
    w->ops = op;
    w->end = op + 1;
}

/* The innermost loop of a node of short lines, `iterations` times. Finding each tile anew would slow them by several
 * percent, and calling a kernel for each line would slow the shortest by half. */
static void run_short_lines(const nest_node *node, cursor *c, int64_t iterations)
{
    const int innermost = node->end_loop - 1;
    short_pass passes[SHORT_LINE_PASSES];
    short_pass *end = passes;
    const int64_t group = lines_at_once(node);
    int64_t lines = 1;

    c->index[node->end_loop] = 0;
    c->tile.first_lane = 0;
    for (const nest_node *child = node->child; child; child = child->next)
        start_short_pass(end++, child->pass, c, innermost);
    for (int64_t iteration = 0; iteration < iterations; iteration += lines, c->index[innermost] += lines) {
        const bool regroups = lines != min64(group, iterations - iteration);

        lines = min64(group, iterations - iteration);
        for (short_pass *w = passes; w < end; w++) {
            if (regroups)
                group_lines(w, lines, node->lines_ahead);
            enter_pass(c, w->pass);
            for (int s = 0; s < AREA_FIRST; s++)
                c->tile.area[s] = w->area[s] + iteration * w->step[s];
            run_kernels(c, w->ops, w->end);
        }
    }
    c->index[innermost]--;
}

/* Iterations `first` to `end` - 1 of the node's loops, counted as one. */
static void run_iterations(const nest_node *node, cursor *c, int64_t first, int64_t end)
{
    const pass *p = node->pass;
    int64_t rest = first;

    for (int i = node->end_loop - 1; i >= node->first_loop; i--) {
        c->index[i] = rest ? rest % iterations_of(p, i, c) : 0;
        rest = rest ? rest / iterations_of(p, i, c) : 0;
    }
    for (int64_t done = first;;) {
        int64_t iterations = 1;

        if (node->first_loop == 0 && p->loops->batch_step)
            c->batch = min64(p->loops->batch_step, c->whole_batch - c->index[0] * p->loops->batch_step);
        if (node->has_short_lines) {
            iterations = min64(end - done, iterations_of(p, node->end_loop - 1, c) - c->index[node->end_loop - 1]);
            run_short_lines(node, c, iterations);
        } else {
            run_iteration(node, c);
        }
        done += iterations;
        if (done == end)
            return;
        for (int i = node->end_loop - 1; ++c->index[i] == iterations_of(p, i, c); i--)
            c->index[i] = 0;
    }
}

static void use_scratch(cursor *c, char *scratch)
{
    const scratch_layout *parts = &c->plan->nest.scratch;

    c->tile.area[AREA_FIRST] = scratch;
    c->tile.area[AREA_SECOND] = scratch + parts->second_tile;
    c->tile.area[AREA_TWIDDLES] = scratch + parts->twiddles;
    c->tile.area[AREA_PRIMES] = scratch + parts->primes;
}

static void run_share(const void *context, int thread, int64_t first, int64_t end)
{
    const shared_node *shared = context;
    cursor own = *shared->cursor;

    own.turn.alone = true;
    use_scratch(&own, own.tile.area[AREA_FIRST] + (size_t)thread * whole_pages(own.plan->nest.scratch.bytes));
    for (int b = 0; b < BUFFER_COUNT; b++)
        own.base[b] += (size_t)thread * shared->node->thread_bytes[b];
    run_iterations(shared->node, &own, first, end);
}

static void run_node(const nest_node *node, cursor *c)
{
    int64_t iterations = node->follows_batch ? 1 : node->iterations;

    for (int i = node->first_loop; node->follows_batch && i < node->end_loop; i++)
        iterations *= iterations_of(node->pass, i, c);

    /* A smaller batch than planned gets fewer threads. */
    const int64_t threads = node->threads > 1 && !c->turn.alone
                                ? min64(iterations, divide_up(node->threads * iterations, node->iterations))
                                : 1;

    if (node == c->plan->nest.nodes)
        c->call_cycles = c->turn.is_trial ? INFINITY : node->iteration_cycles * (double)iterations;
    if (threads == 1) {
        run_iterations(node, c, 0, iterations);
        return;
    }

    const int64_t shared =
        iterations - (node->divides_last_round && iterations == node->iterations ? iterations % threads : 0);

    c->turn.helped |= threads_run(&(thread_job){.work = run_share,
                                                .context = &(shared_node){node, c},
                                                .items = shared,
                                                .threads = (int)threads,
                                                .cycles = node->iteration_cycles * (double)shared,
                                                .call_cycles = c->call_cycles});
    c->call_cycles = 0;
    if (shared < iterations)
        run_iterations(node, c, shared, iterations);
}

static void run_nest(cursor *c)
{
    const nest *n = &c->plan->nest;
    sharing_record *record = (sharing_record *)&n->sharing;

    c->turn = n->may_lose ? sharing_begin(record) : (sharing_turn){0};
    run_node(n->nodes, c);
    if (n->may_lose)
        sharing_end(record, c->turn, c->whole_batch);
}

static void run_trace(const call_trace *trace, cursor *c)
{
    for (const traced_tile *t = trace->tiles; t < trace->end; t++) {
        enter_pass(c, t->pass);
        for (area a = AREA_FROM; a < AREA_FIRST; a++)
            c->tile.area[a] = c->base[buffer_at(t->pass, a)] + t->offset[a];
        c->tile.first_lane = t->first_lane;
        c->batch = t->batch;
        __builtin_memcpy(c->index, t->index, sizeof t->index);
        run_ops(t->ops, t->end, &c->tile);
    }
}

void visit_tiles(const cpu_plan *plan, int64_t batch, tile_visitor *visit, void *context)
{
    cursor c = {.plan = plan, .whole_batch = batch, .batch = batch, .visit = visit, .context = context};

    for (int b = 0; b < BUFFER_COUNT; b++)
        c.base[b] = (char *)&c; /* only distances from it matter */
    run_node(plan->nest.nodes, &c);
}

/* For `items` along batch dimension `dimension`, the first of which is `offset` scalars into the output. */
static void clear_real_bins(const cursor *c, int dimension, int64_t items, int64_t offset)
{
    const real_bins *bins = c->plan->steps.real_bins;
    const ptrdiff_t bytes = (ptrdiff_t)scalar_bytes(c->plan->steps.store.type);
    char *imaginary = c->base[BUFFER_OUT] + c->imaginary[BUFFER_OUT];

    for (int64_t item = 0; item < items; item++, offset += bins->batch[dimension].out_stride) {
        if (dimension + 1 < bins->batch_rank)
            clear_real_bins(c, dimension + 1, bins->batch[dimension + 1].count, offset);
        else
            for (int64_t i = 0; i < bins->count; i++)
                memset(imaginary + (offset + bins->offset[i]) * bytes, 0, (size_t)bytes);
    }
}

static ptrdiff_t distance(const void *from, const void *to)
{
    return (ptrdiff_t)((uintptr_t)to - (uintptr_t)from);
}

static inline void start_call(const cpu_plan *plan, const void *in, void *out, char *memory, cursor *c)
{
    char *workspace = workspace_start(memory, in, out);

    c->plan = plan;
    c->visit = NULL;
    use_scratch(c, workspace);
    for (int b = 0; b < BUFFER_COUNT; b++) {
        c->base[b] = workspace + plan->nest.offset[b];
        c->imaginary[b] = plan->schedule.imaginary[b];
    }
    c->base[BUFFER_IN] = (char *)in;
    c->base[BUFFER_OUT] = out;
}

static inline void run_call(cursor *c, int64_t batch, const void *const *before, const void *const *after)
{
    c->batch = c->whole_batch = batch;
    c->factors[FROM] = before;
    c->factors[TO] = after;
    if (batch == c->plan->trace.batch)
        run_trace(&c->plan->trace, c);
    else
        run_nest(c);
    if (c->plan->steps.real_bins)
        clear_real_bins(c, 0, batch, 0);
}

void cpu_execute(const cpu_plan *plan, const device_call *call)
{
    alignas(CACHE_LINE_BYTES) char stack[STACK_WORKSPACE_BYTES + PAGE_BYTES];
    cursor c;

    /* A plan that needs no workspace still adds offsets of 0 to it, which C forbids for NULL. */
    start_call(plan, call->in[0], call->out[0], plan->nest.workspace_bytes ? call->workspace : stack, &c);
    if (call->in[1])
        c.imaginary[BUFFER_IN] = distance(call->in[0], call->in[1]);
    if (call->out[1])
        c.imaginary[BUFFER_OUT] = distance(call->out[0], call->out[1]);
    run_call(&c, call->batch, call->before, call->after);
}

brim_status cpu_execute_on_stack(const device_plan *base, const void *in, void *out, const void *const *before,
                                 const void *const *after)
{
    const cpu_plan *plan = (const cpu_plan *)base;
    alignas(CACHE_LINE_BYTES) char stack[STACK_WORKSPACE_BYTES + PAGE_BYTES];
    cursor c;

    start_call(plan, in, out, stack, &c);
    run_call(&c, plan->direct.batch, before, after);
    return BRIM_OK;
}
