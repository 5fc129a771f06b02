/* What a kernel would cost on hardware: instructions, global sectors and shared-memory wavefronts. */
#include "core/integers.h"
#include "simulator/machine.h"

enum { BANKS = 32, WAVEFRONT_BYTES = BANKS * WORD_BYTES };

/* The index after the run of threads, from `first`, that lie in one aligned group of `size`. */
static int group_end(const thread_set *threads, int first, int size)
{
    int end = first + 1;

    while (end < threads->count && threads->thread[end] / size == threads->thread[first] / size)
        end++;
    return end;
}

void count_instruction(const block *b, const step *s)
{
    const thread_set *active = &b->active[b->depth];
    simulator_counts *counts = &b->launch->counts;
    const ir_op op = s->ir.op;

    if (op == IR_CONSTANT || op == IR_PARAMETER || op == IR_NEG || op == IR_BITS || op == IR_READ)
        return; /* these become parts of other instructions */
    counts->barriers += op == IR_BARRIER || op == IR_CLUSTER_WAIT;
    for (int first = 0; first < active->count; first = group_end(active, first, GPU_WARP)) {
        counts->instructions++;
        counts->floating_instructions += op >= IR_ADD && op <= IR_FMA && ir_is_floating(s->ir.type);
    }
}

/* Stores the different values of address / unit among a group of threads, and returns how many there are. */
static int distinct_units(const block *b, const step *s, const uint16_t *thread, int count, int64_t unit,
                          int64_t *found)
{
    const int64_t *base = block_register(b, s->in[0]);
    int distinct = 0;

    for (int i = 0; i < count; i++) {
        int earlier = 0;

        found[distinct] = (base[thread[i]] + s->ir.integer) / unit;
        while (found[earlier] != found[distinct])
            earlier++;
        distinct += earlier == distinct;
    }
    return distinct;
}

static void count_sectors(const block *b, const step *s, const uint16_t *thread, int count, int64_t bytes)
{
    simulator_counts *counts = &b->launch->counts;
    int64_t found[GPU_WARP];
    const long sectors = distinct_units(b, s, thread, count, GPU_SECTOR_BYTES, found);
    const long ideal = divide_up(distinct_units(b, s, thread, count, bytes, found) * bytes, GPU_SECTOR_BYTES);

    if (s->ir.op == IR_STORE) {
        counts->store_sectors += sectors;
        counts->ideal_store_sectors += ideal;
    } else if (s->ir.access.cache == IR_CACHE_TABLE) {
        counts->table_sectors += sectors;
    } else {
        counts->load_sectors += sectors;
        counts->ideal_load_sectors += ideal;
    }
}

/* Threads that ask for one word share it; different words of one bank take a wavefront each. */
static void count_wavefronts(const block *b, const step *s, const uint16_t *thread, int count, int64_t bytes)
{
    simulator_counts *counts = &b->launch->counts;
    const int64_t unit = max64(bytes, WORD_BYTES);
    int64_t found[GPU_WARP];
    int in_bank[BANKS] = {0};
    long wavefronts = 0;
    const int distinct = distinct_units(b, s, thread, count, unit, found);

    for (int i = 0; i < distinct; i++) {
        const int64_t window = found[i] * unit / PEER_WINDOW;

        wavefronts = max64(wavefronts, ++in_bank[found[i] * unit / WORD_BYTES % BANKS]);
        counts->remote_bytes += window && window != b->rank + 1 ? bytes : 0;
    }
    counts->shared_wavefronts += wavefronts;
    counts->bank_conflicts += wavefronts - 1;
}

void count_access(const block *b, const step *s, const thread_set *threads)
{
    const int64_t bytes = (int64_t)ir_type_bytes(s->ir.access.element) * s->ir.access.count;
    const bool global = s->ir.access.space == IR_GLOBAL;
    /* Shared memory serves 8-byte accesses by half warps, and 16-byte ones by quarters. */
    const int size = global ? GPU_WARP : (int)min64(GPU_WARP, WAVEFRONT_BYTES / bytes);

    for (int first = 0, end; first < threads->count; first = end) {
        end = group_end(threads, first, size);
        (global ? count_sectors : count_wavefronts)(b, s, threads->thread + first, end - first, bytes);
    }
}
