#include "cpu/plan/nest.h"

#include "core/memory.h"
#include "cpu/plan/job.h"

#include <math.h>

enum {
    /* The least work that repays a thread, in cycles, where each keeps its data to itself. */
    SEPARATE_SHARE_CYCLES = 14000,
    /* Where the data must move between their caches: for all of the passes together, and for each on average. */
    MINGLED_SHARE_CYCLES = 140000,
    MINGLED_PASS_CYCLES = 55000,
    /* With more threads or more work than this, they gain wherever they run. */
    FEW_THREADS = 4,
    SURE_CYCLES = 4000000,
    /* With less, a plan starts on one thread, and takes more only if a trial of them gains. */
    LIKELY_MINGLED_CYCLES = 500000,
    /* Threads that keep their data to themselves lose only on halves of one core, so their first trial can wait. */
    SEPARATE_FIRST_REST = 100,
};

/* Splitting the passes inside a loop instead costs barriers and cache misses, so it must promise this much more. */
#define INNER_SPLIT_PENALTY 1.4
/* And this much more than one thread, or too few of the passes would divide. */
#define MINGLING_PENALTY 1.5
/* A second thread is tried from this many shares, since the plan stops using it wherever it loses. */
#define LEAST_TRIED_SHARES 0.6

static size_t line_bytes_inside(const nest_node *node)
{
    size_t bytes = node->child ? 0 : node->pass->line_bytes;

    for (const nest_node *child = node->child; child; child = child->next)
        bytes = max_size(bytes, line_bytes_inside(child));
    return bytes * (size_t)node->line_group;
}

/* The complex numbers that all of its tiles fill. */
static int64_t line_points(const pass *p)
{
    if (p->kind == PASS_REAL || p->kind == PASS_MIRROR)
        return p->period / 2 * p->layers.count * p->elements.count;
    if (p->kind == PASS_PACK || p->row_kernel == p->kernels->tile->spread_hartley)
        return 2 * p->lanes.count;
    return p->elements.count * p->lanes.count;
}

static int choose_line_group(const nest_node *node)
{
    const pass *p = node->pass;
    const int64_t lines = p->loops[node->end_loop - 1].count;
    /* A pass of steps by itself is slow to start, and hands nothing on that must stay in the first cache level. */
    const bool only_steps = p->kind == PASS_COPY && !node->child->next;
    const int64_t bytes = only_steps ? costs_of(p->kernels)->batch_block_bytes : costs_of(p->kernels)->line_group_bytes;

    return (int)max64(1, min64(bytes / (line_points(p) * complex_bytes(p->kernels)), lines));
}

/* Whether its iterations would overwrite each other's numbers there, if one pass did several of them at once. */
static bool shares_item_buffer(const nest_node *node)
{
    for (const nest_node *child = node->child; child; child = child->next)
        if (holds_items(child->pass->endpoint[TO].buffer) && child->pass->loops[node->end_loop - 1].stride[TO] == 0)
            return true;
    return false;
}

/* Whether all that its loops have inside is one short kernel, which can do several iterations of them in a call. The
 * later factors of a line in the line buffer are left out, since that would be made as many times larger. */
static bool groups_its_tiles(const pass *p)
{
    const int64_t bytes = line_points(p) * complex_bytes(p->kernels);
    const bool is_one_kernel =
        (p->kind == PASS_ROWS && !is_staged_anywhere(p)) || p->kind == PASS_COPY || p->kind == PASS_MIRROR
            ? has_fixed_lanes(p)
            : is_direct(p) && !p->period && p->line_bytes == 0;
    const bool same_multipliers = p->tile_loop < 1 || p->loops[p->tile_loop - 1].multipliers_stride == 0;

    return p->whole_line || (is_one_kernel && p->tile_loop == p->loop_count - 1 && tile_count(p, p->lanes.count) == 1 &&
                             same_multipliers && 2 * bytes <= costs_of(p->kernels)->line_group_bytes);
}

static nest_node *add_node(nest *n, const pass *first, const pass *end, int first_loop)
{
    nest_node *node = &n->nodes[n->node_count++];
    nest_node **link = &node->child;
    /* The counts of the loops inside a block depend on which one it is. */
    const bool counts_blocks = first_loop == 0 && first->loops->batch_step != 0;
    const bool is_alone = first + 1 == end && !counts_blocks;
    const bool is_grouped = is_alone && groups_its_tiles(first) && first_loop < first->tile_loop;
    const bool is_leaf = is_alone && !is_grouped;

    *node =
        (nest_node){.pass = first,
                    .first_loop = first_loop,
                    .end_loop = (first->whole_line && !is_leaf) || is_grouped ? first->tile_loop : first->loop_count,
                    .iterations = 1,
                    .line_group = 1,
                    .threads = 1};
    if (counts_blocks)
        node->end_loop = 1;
    for (const pass *p = first + 1; p < end; p++)
        node->end_loop = (int)min64(node->end_loop, p->joined);
    for (int i = first_loop; i < node->end_loop; i++) {
        node->iterations *= first->loops[i].count;
        node->follows_batch |= first->loops[i].follows_batch;
    }
    node->is_one_tile = is_leaf && node->iterations == 1 && node->end_loop == first_loop + 1;
    node->iteration_cycles = is_leaf ? first->tile_cycles : 0;
    for (const pass *group = first, *after; !is_leaf && group < end; group = after, link = &(*link)->next) {
        for (after = group + 1; after < end && after->joined > node->end_loop;)
            after++;
        *link = add_node(n, group, after, node->end_loop);
        node->iteration_cycles += (*link)->iteration_cycles * (double)(*link)->iterations;
    }
    node->has_short_lines = node->child && node->iterations > 1 && end - first <= SHORT_LINE_PASSES;
    for (const nest_node *child = node->child; child; child = child->next)
        node->has_short_lines &= child->is_one_tile && has_fixed_lanes(child->pass);
    if (node->has_short_lines && !shares_item_buffer(node)) {
        node->line_group = node->lines_ahead = choose_line_group(node);
        if (is_alone && first->whole_line && first->line_bytes == 0) /* no other pass waits for its lines */
            node->line_group = (int)min64(first->loops[node->end_loop - 1].count, INT32_MAX);
    }
    return node;
}

static bool transposes_channels(const nest_node *node)
{
    bool any = node->pass->kind == PASS_CHANNELS;

    for (const nest_node *child = node->child; child; child = child->next)
        any |= transposes_channels(child);
    return any;
}

/* Whether each turn of that loop writes the same part of the buffer. */
static bool refills(const nest_node *node, buffer b, int position)
{
    bool any = !node->child && node->pass->endpoint[TO].buffer == b && node->pass->loops[position].stride[TO] == 0;

    for (const nest_node *child = node->child; child; child = child->next)
        any |= refills(child, b, position);
    return any;
}

/* A node with several passes has whole lines inside it, and the root has whole items. */
static void find_thread_bytes(const nest *n, const schedule *s, nest_node *node)
{
    node->thread_bytes[BUFFER_LINE] = node->child ? whole_pages(line_bytes_inside(node)) : 0;
    node->thread_bytes[BUFFER_CHANNELS] =
        node->child && transposes_channels(node) ? whole_pages(s->bytes[BUFFER_CHANNELS]) : 0;
    for (buffer b = BUFFER_ITEM; b < BUFFER_COUNT; b++)
        if (holds_items(b) && (node == n->nodes || (node->child && refills(node, b, node->end_loop - 1))))
            node->thread_bytes[b] = whole_pages(s->bytes[b]);
}

/* How many threads one iteration repays, if they divide its passes. */
static double mingled_shares(const nest_node *node)
{
    int passes = 0;

    for (const nest_node *child = node->child; child; child = child->next)
        passes++;
    return node->iteration_cycles / fmax(MINGLED_SHARE_CYCLES, MINGLED_PASS_CYCLES * passes);
}

/* All of the passes get them or none, since one that stayed on a single thread would fetch what the others wrote. */
static int threads_inside(const nest_node *node, int most)
{
    const double repaid = mingled_shares(node);

    return (int)fmin(most, fmax(repaid, repaid >= LEAST_TRIED_SHARES ? 2 : 1));
}

static int useful_threads(const nest_node *node, int most)
{
    size_t own_bytes = 0;

    for (buffer b = BUFFER_ITEM; b < BUFFER_COUNT; b++)
        own_bytes += node->thread_bytes[b];

    const double repaid = fmin(most, node->iteration_cycles * (double)node->iterations / SEPARATE_SHARE_CYCLES);

    return (int)max64(
        1, min64(min64((int64_t)repaid, node->iterations), 1 + CPU_SPARE_BYTES / (int64_t)max_size(own_bytes, 1)));
}

static void keep_to_one_thread(nest_node *node)
{
    for (nest_node *child = node->child; child; child = child->next) {
        child->threads = 1;
        child->divides_last_round = false;
        keep_to_one_thread(child);
    }
}

/* Threads divide either the node's loops or loops inside it; or the former as far as they go evenly, and the latter
 * for the rest. Returns the cycles that the node then takes. */
static double assign_threads(const nest *n, const schedule *s, nest_node *node, int most)
{
    double inside = node->child ? 0 : INFINITY;

    for (nest_node *child = node->child; child; child = child->next)
        inside += assign_threads(n, s, child, threads_inside(node, most)) * (double)node->iterations;
    find_thread_bytes(n, s, node);

    const int threads = useful_threads(node, most);
    const int64_t left_over = node->iterations % threads;
    const double last_round = inside / (double)node->iterations * (double)left_over * INNER_SPLIT_PENALTY;
    const bool divides_last = left_over > 0 && mingled_shares(node) >= 1 && last_round < node->iteration_cycles;
    const double here = node->iteration_cycles * (double)(divide_up(node->iterations, threads) - divides_last) +
                        (divides_last ? last_round : 0);

    if (inside * (threads > 1 ? INNER_SPLIT_PENALTY : MINGLING_PENALTY) < here)
        return inside;
    if (!divides_last)
        keep_to_one_thread(node);
    node->threads = threads;
    node->divides_last_round = divides_last;
    return here;
}

static size_t buffer_bytes(const nest *n, buffer b, size_t one_copy)
{
    size_t bytes = one_copy;

    for (const nest_node *node = n->nodes; node < n->nodes + n->node_count; node++)
        if (node->threads > 1)
            bytes = max_size(bytes, node->thread_bytes[b] * (size_t)node->threads);
    return bytes;
}

static bool has_one_tile_each(const nest *n)
{
    for (const nest_node *node = n->nodes; node < n->nodes + n->node_count; node++)
        if (node->iterations > 1 || (!node->child && !has_fixed_lanes(node->pass)))
            return false;
    return true;
}

/* Too short for a second thread, and so short that borrowing a workspace would show. */
static bool is_brief(const nest *n)
{
    return nest_cycles(n) < SEPARATE_SHARE_CYCLES;
}

static bool may_lose(const nest *n)
{
    const nest_node *root = n->nodes;

    return n->threads > 1 && n->threads <= FEW_THREADS &&
           root->iteration_cycles * (double)(root->threads > 1 ? root->iterations : 1) < SURE_CYCLES;
}

brim_status nest_passes(const schedule *s, int threads, nest *n)
{
    *n = (nest){.nodes = host_zeroed(3 * (size_t)s->pass_count, sizeof(nest_node)), .scratch = lay_out_scratch(s)};
    if (!n->nodes)
        return BRIM_ERROR_MEMORY;
    add_node(n, s->passes, s->passes + s->pass_count, 0);
    assign_threads(n, s, n->nodes, (int)min64(threads, 1 + CPU_SPARE_BYTES / (int64_t)max_size(n->scratch.bytes, 1)));
    for (int i = 0; i < n->node_count; i++)
        n->threads = (int)max64(n->threads, n->nodes[i].threads);
    n->may_lose = may_lose(n);
    n->sharing.alone = n->nodes->threads == 1 && n->nodes->iteration_cycles < LIKELY_MINGLED_CYCLES;
    n->sharing.rest = n->nodes->threads == 1 ? 0 : SEPARATE_FIRST_REST;

    size_t buffers[BUFFER_COUNT] = {0};

    for (buffer b = BUFFER_ITEM; b < BUFFER_COUNT; b++)
        buffers[b] = buffer_bytes(n, b, b == BUFFER_LINE ? line_bytes_inside(n->nodes) : s->bytes[b]);

    const size_t bytes = lay_out_buffers(&n->scratch, n->threads, buffers, n->offset);

    n->is_on_stack = (has_one_tile_each(n) || is_brief(n)) && bytes <= STACK_WORKSPACE_BYTES;
    n->workspace_bytes = n->is_on_stack || bytes == 0 ? 0 : bytes + PAGE_BYTES;
    return BRIM_OK;
}
