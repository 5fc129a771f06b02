/* Loads, stores and counters, and the search for races among them.
 *
 * A block takes a new tick of one clock at each barrier. Every word remembers a stamp (tick, rank, thread) of its
 * latest write and read, and an access races with a stamp that no barrier or counter has ordered before it. */
#include "simulator/machine.h"

#include <string.h>

enum { RANK_SHIFT = 11, TICK_SHIFT = 16, MANY_THREADS = (1 << RANK_SHIFT) - 1, MANY_RANKS = 31 };

static inline uint64_t stamp_of(const block *b, int rank, int thread)
{
    return b->tick << TICK_SHIFT | (uint64_t)rank << RANK_SHIFT | (uint64_t)thread;
}

static inline int rank_of(uint64_t stamp)
{
    return (int)(stamp >> RANK_SHIFT) & MANY_RANKS;
}

/* Which blocks signalled a counter is not tracked: after an IR_AWAIT, every earlier cluster counts as finished. */
static inline bool is_ordered(const block *b, int thread, uint64_t stamp)
{
    const uint64_t tick = stamp >> TICK_SHIFT;
    const int rank = rank_of(stamp);

    if (tick < b->first_tick)
        return tick < b->launch->first_tick || b->has_awaited[thread];
    if (rank == MANY_RANKS) {
        for (int peer = 0; peer < b->launch->program->shape.cluster; peer++)
            if (peer != b->rank && tick < b->seen[peer])
                return true;
        return b->waits > 0 && tick < b->arrival_tick[(b->waits - 1) % 2]; /* this block may have read it last */
    }
    return tick < b->seen[rank] || (rank == b->rank && (int)(stamp & MANY_THREADS) == thread);
}

/* One stamp stands for all the reads that a later write must follow. */
static inline void note_read(const block *b, int thread, word_history *word)
{
    if (is_ordered(b, thread, word->read))
        word->read = stamp_of(b, b->rank, thread);
    else if (word->read >> TICK_SHIFT >= b->first_tick)
        word->read = stamp_of(b, rank_of(word->read) == b->rank ? b->rank : MANY_RANKS, MANY_THREADS);
}

static inline const char *check_read(const block *b, int thread, const region *r, word_history *word)
{
    /* Shared memory starts anew with each cluster. */
    const bool unwritten = r->address ? !word->write && !r->pinned : word->write >> TICK_SHIFT < b->first_tick;

    if (unwritten)
        return "reads unwritten memory";
    if (!is_ordered(b, thread, word->write))
        return "races: it reads after a write with no barrier between";
    note_read(b, thread, word);
    return NULL;
}

static inline const char *check_write(const block *b, int thread, const region *r, word_history *word)
{
    if (!r->address && word->write >> TICK_SHIFT < b->first_tick)
        *word = (word_history){0};
    if (!is_ordered(b, thread, word->write))
        return "races: it writes after a write with no barrier between";
    if (!is_ordered(b, thread, word->read))
        return "races: it writes after a read with no barrier between";
    word->write = stamp_of(b, b->rank, thread);
    return NULL;
}

/* One thread's access. */
typedef struct place {
    region *region; /* kept from one thread to the next */
    uint64_t offset;
} place;

static const char *locate_in_cluster(block *b, uint64_t address, place *at)
{
    const uint64_t window = address / PEER_WINDOW;

    if (window > (uint64_t)b->launch->program->shape.cluster)
        return "is out of bounds: there is no such rank";

    block *owner = window ? &b->cluster[window - 1] : b;

    *at = (place){&owner->shared, address % PEER_WINDOW};
    if (owner == b)
        return NULL;
    if (owner->waits_needed <= b->arrivals)
        owner->waits_needed = b->arrivals + 1;
    return b->waits ? NULL : "reaches a peer that may not have started";
}

static inline const char *locate(block *b, ir_space space, uint64_t address, size_t bytes, place *at)
{
    if (space == IR_CLUSTER) {
        const char *fault = locate_in_cluster(b, address, at);

        if (fault)
            return fault;
    } else if (space == IR_SHARED) {
        *at = (place){&b->shared, address};
    } else {
        if (!at->region || address - at->region->address >= at->region->bytes)
            at->region = region_at(address);
        if (!at->region)
            return "is out of bounds";
        at->offset = address - at->region->address;
    }
    if (at->offset >= at->region->bytes || bytes > at->region->bytes - at->offset)
        return "is out of bounds";
    return address & (bytes - 1) ? "is misaligned" : NULL;
}

static inline void load_value(void *values, int thread, ir_type element, const void *from)
{
    int64_t *integer = (int64_t *)values + thread;

    switch (element) {
    case IR_F32:
        memcpy((float *)values + thread, from, sizeof(float));
        break;
    case IR_F16:
    case IR_BF16:
        ((float *)values)[thread] = narrow_load(element, from);
        break;
    case IR_I8:
        *integer = (int64_t)(*(const uint8_t *)from ^ 0x80) - 0x80;
        break;
    case IR_U8:
        *integer = *(const uint8_t *)from;
        break;
    case IR_I16:
        *integer = *(const int16_t *)from;
        break;
    case IR_U16:
        *integer = *(const uint16_t *)from;
        break;
    case IR_I32:
        *integer = *(const int32_t *)from;
        break;
    default:
        memcpy(integer, from, sizeof *integer);
    }
}

static inline const char *store_value(const void *values, int thread, ir_type element, size_t bytes, void *to)
{
    const int64_t *wide = (const int64_t *)values + thread;

    if (element == IR_F32)
        memcpy(to, (const float *)values + thread, sizeof(float));
    else if (ir_is_narrow_floating(element))
        narrow_store(element, ((const float *)values)[thread], to);
    else if (element != IR_F64 && *wide == POISON)
        return "stores a value that overflowed";
    else
        memcpy(to, wide, bytes);
    return NULL;
}

static inline const char *transfer(const block *b, const step *s, int thread, place at, size_t element_bytes)
{
    const ir_access access = s->ir.access;
    const bool store = s->ir.op == IR_STORE;
    const size_t end = at.offset + element_bytes * (size_t)access.count;
    const char *fault = NULL;

    if (ir_is_narrow_floating(access.element) && !at.region->by_halves && !region_halve_words(at.region))
        return "needs more memory than the host has";
    for (word_history *word = history_at(at.region, at.offset); !fault && word <= history_at(at.region, end - 1);
         word++)
        fault = store ? check_write(b, thread, at.region, word) : check_read(b, thread, at.region, word);
    if (access.cache == IR_CACHE_TABLE &&
        history_at(at.region, at.offset)->write >> TICK_SHIFT >= b->launch->first_tick)
        return "treats as a table what this launch writes";
    for (int part = 0; !fault && part < access.count; part++) {
        char *data = at.region->data + at.offset + (size_t)part * element_bytes;

        if (store)
            fault = store_value(block_register(b, s->in[1 + part]), thread, access.element, element_bytes, data);
        else
            load_value(block_register(b, s->out[part]), thread, access.element, data);
    }
    return fault;
}

static inline const char *locate_operand(block *b, const step *s, int thread, size_t bytes, place *at)
{
    const int64_t base = ((const int64_t *)block_register(b, s->in[0]))[thread];
    const ir_access access = s->ir.access;

    if (base == POISON)
        return "has an address that overflowed";
    if (access.space == IR_GLOBAL && access.cache != IR_CACHE_TABLE && !b->previous_kernel_done)
        return "may run before the previous kernel has ended";
    return locate(b, access.space, (uint64_t)base + (uint64_t)s->ir.integer, bytes, at);
}

static bool access_fault(const block *b, const step *s, int thread, const place *at, const char *fault)
{
    static const char *const SPACES[] = {"global", "shared", "cluster"};
    const int64_t address = ((const int64_t *)block_register(b, s->in[0]))[thread] + s->ir.integer;

    if (!at->region)
        return block_fault(b, s, thread, "%s (%s address %#llx)", fault, SPACES[s->ir.access.space],
                           (unsigned long long)address);
    return block_fault(b, s, thread, "%s (%s byte %lld of %zu)", fault, SPACES[s->ir.access.space],
                       (long long)at->offset, at->region->bytes);
}

bool step_access(block *b, const step *s)
{
    const size_t element_bytes = ir_type_bytes(s->ir.access.element);
    thread_set threads;
    place at = {0};

    if (!block_select(b, s, s->guard, &threads))
        return false;
    for (int part = 0; s->ir.op == IR_LOAD && threads.count < b->threads && part < s->ir.access.count; part++)
        memset(block_register(b, s->out[part]), 0, (size_t)b->threads * sizeof(int64_t));
    for (int i = 0; i < threads.count; i++) {
        const int thread = threads.thread[i];
        const char *fault = locate_operand(b, s, thread, element_bytes * (size_t)s->ir.access.count, &at);

        if (!fault)
            fault = transfer(b, s, thread, at, element_bytes);
        if (fault)
            return access_fault(b, s, thread, &at, fault);
    }
    if (b->launch->counting)
        count_access(b, s, &threads);
    return true;
}

static const char *use_counter(block *b, const step *s, int thread, place at)
{
    int32_t *counter = (int32_t *)(at.region->data + at.offset);

    if (!history_at(at.region, at.offset)->write && !at.region->pinned)
        return "reads unwritten memory";
    if (s->ir.op == IR_TICKET)
        ((int64_t *)block_register(b, s->out[0]))[thread] = *counter;
    if (s->ir.op != IR_AWAIT) {
        ++*counter;
        return NULL;
    }

    const int64_t wanted = ((const int64_t *)block_register(b, s->in[1]))[thread];

    b->has_awaited[thread] = true;
    return wanted != POISON && *counter >= wanted ? NULL : "waits for a count that earlier blocks have not reached";
}

bool step_counter(block *b, const step *s)
{
    thread_set threads;
    place at = {0};

    if (!block_select(b, s, s->guard, &threads))
        return false;
    for (int i = 0; i < threads.count; i++) {
        const char *fault = locate_operand(b, s, threads.thread[i], sizeof(int32_t), &at);

        if (!fault)
            fault = use_counter(b, s, threads.thread[i], at);
        if (fault)
            return access_fault(b, s, threads.thread[i], &at, fault);
    }
    return true;
}
