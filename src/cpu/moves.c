#include "cpu/moves.h"

#include "core/footprint.h"
#include "core/integers.h"

#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* With fewer, the loop would take longer than they do. */
enum { MOVED_TOGETHER = 4 };

ALWAYS_INLINE void move_piece(char *in_array, char *packed, size_t bytes, side s)
{
    memcpy(s == FROM ? packed : in_array, s == FROM ? in_array : packed, bytes);
}

/* Their offsets are loaded first, since a load may wait until the address of each earlier store is known. */
ALWAYS_INLINE char *move_numbers(char *const parts[2], char *packed, const int32_t *list, int count, size_t bytes,
                                 bool is_split, side s)
{
    ptrdiff_t offset[MOVED_TOGETHER];

#pragma GCC unroll 4
    for (int i = 0; i < count; i++)
        offset[i] = list[i];
#pragma GCC unroll 4
    for (int i = 0; i < count; i++, packed += bytes * (1 + is_split)) {
        move_piece(parts[0] + offset[i], packed, bytes, s);
        if (is_split)
            move_piece(parts[1] + offset[i], packed + bytes, bytes, s);
    }
    return packed;
}

/* Each offset is that of the next packed number, which moves in pieces of `bytes`. */
ALWAYS_INLINE void move_listed(const move_list *m, char *const parts[2], char *packed, ptrdiff_t items, size_t bytes,
                               bool is_split, side s)
{
    const int32_t *list = m->offsets;
    const int32_t *end = list + m->per_item * items;

    for (; end - list >= MOVED_TOGETHER; list += MOVED_TOGETHER)
        packed = move_numbers(parts, packed, list, MOVED_TOGETHER, bytes, is_split, s);
    for (; list < end; list++)
        packed = move_numbers(parts, packed, list, 1, bytes, is_split, s);
}

#define MOVE_KERNEL(name, bytes, is_split, s)                                                           \
    static void name(const move_list *m, char *array, char *imaginaries, char *packed, ptrdiff_t items) \
    {                                                                                                   \
        move_listed(m, (char *[]){array, imaginaries}, packed, items, bytes, is_split, s);              \
    }

MOVE_KERNEL(gather_4_bytes, 4, false, FROM)
MOVE_KERNEL(gather_8_bytes, 8, false, FROM)
MOVE_KERNEL(gather_16_bytes, 16, false, FROM)
MOVE_KERNEL(join_floats, 4, true, FROM)
MOVE_KERNEL(join_doubles, 8, true, FROM)
MOVE_KERNEL(scatter_4_bytes, 4, false, TO)
MOVE_KERNEL(scatter_8_bytes, 8, false, TO)
MOVE_KERNEL(scatter_16_bytes, 16, false, TO)
MOVE_KERNEL(split_floats, 4, true, TO)
MOVE_KERNEL(split_doubles, 8, true, TO)

/* By side, the array's form and precision. */
static move_kernel *const NUMBER_KERNELS[SIDE_COUNT][ELEMENT_SPLIT + 1][2] = {
    {{gather_4_bytes, gather_8_bytes}, {gather_8_bytes, gather_16_bytes}, {join_floats, join_doubles}},
    {{scatter_4_bytes, scatter_8_bytes}, {scatter_8_bytes, scatter_16_bytes}, {split_floats, split_doubles}}};

typedef struct move_writer {
    move_kernel *kernel;
    int64_t offsets; /* in the whole list */
    int rank;
    dimension dimensions[MAX_DIMENSIONS]; /* outermost first */
    int64_t vector_reals;                 /* or 0, and numbers move one at a time */
    int64_t listed;                       /* numbers */
    int32_t *next;
} move_writer;

bool moves_can_reach(const problem *p, const problem_array *array)
{
    const footprint f = footprint_of(p, array);
    const extent e = footprint_extent(&f, 0);

    return e.end - e.first - f.element_bytes <= INT32_MAX;
}

/* The last vector of a run steps back. */
static void list_run(move_writer *w, int64_t offset)
{
    const dimension run = w->dimensions[w->rank - 1];

    for (int64_t next = 0; next < run.count; next += max64(w->vector_reals, 1)) {
        const int64_t at = min64(next, run.count - w->vector_reals);

        *w->next++ = (int32_t)(offset + at * run.stride);
        if (w->vector_reals)
            *w->next++ = (int32_t)((w->listed + at) * 2 * run.stride);
    }
    w->listed += run.count;
}

static void list_from(move_writer *w, int level, int64_t offset)
{
    if (level == w->rank - 1)
        list_run(w, offset);
    for (int64_t i = 0; level < w->rank - 1 && i < w->dimensions[level].count; i++)
        list_from(w, level + 1, offset + i * w->dimensions[level].stride);
}

/* The first dimension is never merged, since a call may have fewer of its items. */
static void add_dimension(move_writer *w, dimension d)
{
    if (w->rank > 0 && d.count == 1)
        return;
    if (w->rank > 1 && w->dimensions[w->rank - 1].stride == d.count * d.stride)
        d.count *= w->dimensions[--w->rank].count;
    w->dimensions[w->rank++] = d;
}

/* All but where it writes. */
static move_writer writer_for(const problem *p, side s, const isa *widest)
{
    const problem_array *array = s == FROM ? &p->in : &p->out;
    const footprint f = footprint_of(p, array);
    const int64_t real_bytes = (int64_t)precision_bytes(p->precision);
    move_writer w = {NUMBER_KERNELS[s][array->form][p->precision], .offsets = 1};

    for (int d = 0; d < f.rank; d++) {
        add_dimension(&w, f.dimensions[d]);
        w.offsets *= f.dimensions[d].count;
    }

    const dimension run = w.dimensions[w.rank - 1];
    const kernel_set *kernels = kernels_filled_by(widest, p->precision, run.count * real_bytes);

    if (array_is_split(array) && w.rank > 1 && run.stride == real_bytes &&
        run.count * real_bytes >= vector_bytes(kernels)) {
        w.kernel = s == FROM ? kernels->tile->join_vectors : kernels->tile->split_vectors;
        w.vector_reals = 2 * (int64_t)kernels->lanes;
        w.offsets = w.offsets / run.count * 2 * divide_up(run.count, w.vector_reals);
    }
    return w;
}

int64_t count_offsets(const problem *p, side s, const isa *widest)
{
    return writer_for(p, s, widest).offsets;
}

brim_status list_moves(table_store *store, const problem *p, side s, const isa *widest, moves *result)
{
    move_writer w = writer_for(p, s, widest);

    w.next = table_new(store, w.offsets, sizeof(int32_t));
    if (!w.next)
        return BRIM_ERROR_MEMORY;
    *result = (moves){w.kernel, {w.next, .per_item = w.offsets / p->batch[0]}};
    list_from(&w, 0, 0);
    return BRIM_OK;
}
