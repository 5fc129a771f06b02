#include "cpu/run/execute.h"

#include "cpu/plan/route.h"
#include "cpu/run/tile.h"
#include "cpu/threads.h"

#include <string.h>

typedef struct shared_node {
    const nest_node *node;
    const cursor *cursor;
} shared_node;

static void run_node(const nest_node *node, cursor *c);

static inline int64_t turns_of(const pass *p, int index, const cursor *c)
{
    const loop *l = &p->loops[index];

    if (!l->follows_batch)
        return l->count;
    return l->over_tiles ? tile_count(p, c->batch) : c->batch;
}

/* The last tile of a smaller batch than planned. Out of line, so that other tiles do not pay for its stack. */
__attribute__((noinline)) static void run_unplanned_tile(const pass *p, int64_t lanes, const frame *f)
{
    route r;

    route_tile(p, LAST_TILE, lanes, &r);
    run_moves(r.moves, r.moves + r.count, f);
}

/* Points the frame at the pass's tile. */
static inline void locate_tile(const pass *p, cursor *c)
{
    frame *f = &c->frame;
    ptrdiff_t from = p->port[FROM].offset;
    ptrdiff_t to = p->port[TO].offset;
    ptrdiff_t ahead = p->lookahead.offset;

    for (int i = 0; i < p->loop_count; i++) {
        from += c->index[i] * p->loops[i].stride[FROM];
        to += c->index[i] * p->loops[i].stride[TO];
        ahead += c->index[i] * p->lookahead.stride[i];
    }
    c->pass = p;
    f->slot[SLOT_FROM] = c->base[p->port[FROM].buffer] + from;
    f->slot[SLOT_TO] = c->base[p->port[TO].buffer] + to;
    f->slot[SLOT_AHEAD] = c->base[p->lookahead.buffer] + ahead;
}

static inline void run_tile(const pass *p, cursor *c)
{
    frame *f = &c->frame;

    locate_tile(p, c);

    const route *r = p->route[ORDINARY_TILE];

    f->first_lane = c->index[p->tile_loop] * r->lanes;

    const int64_t left = (p->lanes.follows_batch ? c->batch : p->lanes.count) - f->first_lane;

    if (left < r->lanes + p->kernels->lanes) {
        r = p->route[LAST_TILE];
        if (left != r->lanes) {
            run_unplanned_tile(p, left, f);
            return;
        }
    }
    run_moves(r->moves, r->moves + r->count, f);
}

static inline void run_turn(const nest_node *node, cursor *c)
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

/* A pass of one tile, on its way along a loop. */
typedef struct walker {
    const pass *pass;
    const move *moves;
    const move *end;
    char *slot[SLOT_FIRST];
    ptrdiff_t step[SLOT_FIRST];
    move grouped;
} walker;

static void start_walking(walker *w, const pass *p, cursor *c, int along)
{
    const route *r = p->route[LAST_TILE];

    locate_tile(p, c);
    memcpy(w->slot, c->frame.slot, sizeof w->slot);
    w->pass = p;
    w->moves = r->moves;
    w->end = r->moves + r->count;
    w->step[SLOT_FROM] = p->loops[along].stride[FROM];
    w->step[SLOT_TO] = p->loops[along].stride[TO];
    w->step[SLOT_AHEAD] = p->lookahead.stride[along];
}

/* Makes the walker's one move do `lines` lines, each with its own part of the line buffer. */
static void group_lines(walker *w, int64_t lines)
{
    const pass *p = w->pass;
    move *m = &w->grouped;

    *m = p->route[LAST_TILE]->moves[0];
    m->elements = lines;
    m->in.pitch = p->port[FROM].buffer == BUFFER_LINE ? (ptrdiff_t)p->line_bytes : w->step[SLOT_FROM];
    m->out.pitch = p->port[TO].buffer == BUFFER_LINE ? (ptrdiff_t)p->line_bytes : w->step[SLOT_TO];
    m->hint.runs *= lines;
    m->hint.pitch = w->step[SLOT_AHEAD];
    m->hint.offset += (lines - 1) * p->lookahead.offset;
    w->moves = m;
    w->end = m + 1;
}

/* `turns` turns of the innermost loop of a node of short lines. Finding each tile anew would slow them by several
 * percent, and calling a kernel for each line would slow the shortest by half. */
static void walk_lines(const nest_node *node, cursor *c, int64_t turns)
{
    const int along = node->end_loop - 1;
    walker walkers[SHORT_LINE_PASSES];
    walker *end = walkers;
    int64_t group = node->line_group;
    int64_t lines = 1;

    c->index[node->end_loop] = 0;
    c->frame.first_lane = 0;
    for (const nest_node *child = node->child; child; child = child->next) {
        start_walking(end++, child->pass, c, along);
        group = child->pass->route[LAST_TILE]->takes_lines ? group : 1;
    }
    for (int64_t turn = 0; turn < turns; turn += lines, c->index[along] += lines) {
        const bool regroups = lines != min64(group, turns - turn);

        lines = min64(group, turns - turn);
        for (walker *w = walkers; w < end; w++) {
            if (regroups)
                group_lines(w, lines);
            c->pass = w->pass;
            for (int s = 0; s < SLOT_FIRST; s++)
                c->frame.slot[s] = w->slot[s] + turn * w->step[s];
            run_moves(w->moves, w->end, &c->frame);
        }
    }
    c->index[along]--;
}

/* Turns `first` to `end` - 1 of the node's loops, counted as one. */
static void run_turns(const nest_node *node, cursor *c, int64_t first, int64_t end)
{
    const pass *p = node->pass;
    int64_t rest = first;

    for (int i = node->end_loop - 1; i >= node->first_loop; i--) {
        c->index[i] = rest ? rest % turns_of(p, i, c) : 0;
        rest = rest ? rest / turns_of(p, i, c) : 0;
    }
    for (int64_t done = first;;) {
        int64_t turns = 1;

        if (node->has_short_lines) {
            turns = min64(end - done, turns_of(p, node->end_loop - 1, c) - c->index[node->end_loop - 1]);
            walk_lines(node, c, turns);
        } else {
            run_turn(node, c);
        }
        done += turns;
        if (done == end)
            return;
        for (int i = node->end_loop - 1; ++c->index[i] == turns_of(p, i, c); i--)
            c->index[i] = 0;
    }
}

static void use_scratch(cursor *c, char *scratch)
{
    const scratch_layout *parts = &c->plan->nest.scratch;

    c->frame.slot[SLOT_FIRST] = scratch;
    c->frame.slot[SLOT_SECOND] = scratch + parts->second_tile;
    c->frame.slot[SLOT_FACTORS] = scratch + parts->factors;
    c->frame.slot[SLOT_PRIMES] = scratch + parts->primes;
}

static void run_share(const void *context, int thread, int64_t first, int64_t end)
{
    const shared_node *shared = context;
    cursor own = *shared->cursor;

    use_scratch(&own, own.frame.slot[SLOT_FIRST] + (size_t)thread * own.plan->nest.scratch.bytes);
    for (int b = 0; b < BUFFER_COUNT; b++)
        own.base[b] += (size_t)thread * shared->node->thread_bytes[b];
    run_turns(shared->node, &own, first, end);
}

static void run_node(const nest_node *node, cursor *c)
{
    int64_t turns = node->follows_batch ? 1 : node->turns;

    for (int i = node->first_loop; node->follows_batch && i < node->end_loop; i++)
        turns *= turns_of(node->pass, i, c);

    /* A smaller batch than planned gets fewer threads. */
    const int64_t threads = node->threads > 1 ? min64(turns, divide_up(node->threads * turns, node->turns)) : 1;

    if (node == c->plan->nest.nodes)
        c->call_cycles = node->turn_cycles * (double)turns;
    if (threads == 1) {
        run_turns(node, c, 0, turns);
        return;
    }
    threads_run(&(thread_job){.work = run_share,
                              .context = &(shared_node){node, c},
                              .items = turns,
                              .threads = (int)threads,
                              .cycles = node->turn_cycles * (double)turns,
                              .call_cycles = c->call_cycles});
    c->call_cycles = 0;
}

static void run_flat(const schedule *s, cursor *c)
{
    frame *f = &c->frame;

    memset(c->index, 0, FLAT_LOOPS * sizeof *c->index);
    f->first_lane = 0;
    f->slot[SLOT_AHEAD] = NULL;
    for (const pass *p = s->passes; p < s->passes + s->pass_count; p++) {
        const route *r = p->route[LAST_TILE];

        c->pass = p;
        f->slot[SLOT_FROM] = c->base[p->port[FROM].buffer] + p->port[FROM].offset;
        f->slot[SLOT_TO] = c->base[p->port[TO].buffer] + p->port[TO].offset;
        run_moves(r->moves, r->moves + r->count, f);
    }
}

/* For `items` along batch dimension `dimension`, the first of which is `offset` scalars into the output. */
static void clear_real_bins(const cursor *c, int dimension, int64_t items, int64_t offset)
{
    const real_bins *bins = c->plan->real_bins;
    const int real_bytes = c->plan->schedule.passes->kernels->real_bytes;
    char *imaginary = c->base[BUFFER_OUT] + c->imaginary[BUFFER_OUT];

    for (int64_t item = 0; item < items; item++, offset += bins->batch[dimension].out_stride) {
        if (dimension + 1 < bins->batch_rank)
            clear_real_bins(c, dimension + 1, bins->batch[dimension + 1].count, offset);
        else
            for (int64_t i = 0; i < bins->count; i++)
                put_real(real_bytes, imaginary, offset + bins->offset[i], 0);
    }
}

static ptrdiff_t distance(const void *from, const void *to)
{
    return (ptrdiff_t)((uintptr_t)to - (uintptr_t)from);
}

void cpu_execute(const cpu_plan *plan, const device_call *call)
{
    cursor c;

    c.plan = plan;
    c.batch = call->batch;
    use_scratch(&c, call->workspace);
    for (int b = 0; b < BUFFER_COUNT; b++) {
        c.base[b] = (char *)call->workspace + plan->nest.offset[b];
        c.imaginary[b] = plan->schedule.imaginary[b];
    }
    c.base[BUFFER_IN] = (char *)call->in[0];
    c.base[BUFFER_OUT] = call->out[0];
    if (call->in[1])
        c.imaginary[BUFFER_IN] = distance(call->in[0], call->in[1]);
    if (call->out[1])
        c.imaginary[BUFFER_OUT] = distance(call->out[0], call->out[1]);
    if (plan->nest.is_flat)
        run_flat(&plan->schedule, &c);
    else
        run_node(plan->nest.nodes, &c);
    if (plan->real_bins)
        clear_real_bins(&c, 0, call->batch, 0);
}
